"""Drives our server and the peers in one run, and prints the tables that the docs quote."""

import argparse
import os
import platform
from pathlib import Path

from benchmarks import quality, speed
from benchmarks.charts import draw_bars
from benchmarks.field import PEERS, field
from benchmarks.tables import p50

PARTS = ("speed", "million", "recall", "abstention", "languages")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="folder with the public data sets")
    parser.add_argument("--environments", type=Path, default=Path(".peers"), help="the peers' environments")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--charts", type=Path, help="folder to draw the chart in")
    options = parser.parse_args()

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with field(options.environments.resolve(), options.peers) as systems:
        if "speed" in options.parts:
            times = speed.speed(systems, options.data, million="million" in options.parts)
            if options.charts:
                single = {title: each for title, each in times.items() if title.startswith(("Recall", "One"))}
                medians = {
                    title: {name: p50(taken) for name, taken in each.items()}
                    for title, each in single.items()
                }
                draw_bars(options.charts / "speed.svg", medians, "Milliseconds, p50; shorter is better")
            speed.memory_use(systems)
        if "recall" in options.parts:
            quality.recall_at_ten(systems, options.data)
        if "abstention" in options.parts:
            quality.abstention(systems, options.data)
    if "languages" in options.parts:
        quality.other_languages()


if __name__ == "__main__":
    main()
