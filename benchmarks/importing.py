"""Peak memory and speed of `import_memories`, at a tenth of the rows and at all of them.

Run with `python -m benchmarks.importing`. The rows are invented; subjects take turns, as in a table sorted by
date, and one row in twenty is refused. Each import goes into a new installation, beside its `serve`.
Only the command's own memory is counted.
"""

import argparse
import csv
import os
import subprocess
import time
from itertools import cycle, islice, product
from pathlib import Path

from benchmarks.tables import print_table
from tests.support.server import running_server

REFUSED_EVERY = 20

_LIKES = ("Likes", "Collects", "Paints", "Repairs", "Sells")
_COLOURS = "red green blue yellow grey black white orange purple brown".split()
_THINGS = "mugs chairs lamps kites rugs pens bikes hats scarves boats".split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--each", type=int, default=100, help="rows for each subject, up to 500")
    options = parser.parse_args()
    results = [_measure(rows, options.each) for rows in (options.rows // 10, options.rows)]
    print_table("Import", ["Rows", "Peak memory, MB", "Rows a second, start-up included", "Outcome"], results)


def _write(path: Path, rows: int, each: int) -> None:
    subjects = max(1, rows // each)
    sentences = [" ".join(words) for words in product(_LIKES, _COLOURS, _THINGS)]
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["subject", "content", "category", "observed_at"])
        for number, subject in enumerate(islice(cycle(range(subjects)), rows)):
            turn = number // subjects
            content = sentences[(turn + subject) % len(sentences)]
            if turn % REFUSED_EVERY == 0:
                content = f"My password is invented-{number}"
            table.writerow([f"person-{subject}", content, "interest", "2026-01-15"])


def _measure(rows: int, each: int) -> list[str]:
    with running_server() as server:
        path, report = server.folder / "memories.csv", server.folder / "report.txt"
        _write(path, rows, each)
        server.create_key("benchmark")
        command = [*server.program, "import_memories", str(path), "--tenant", "benchmark"]
        started = time.perf_counter()
        with report.open("w") as output:
            process = subprocess.Popen(command, env=server.environment, stdout=output)
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            raise SystemExit("The import failed.")
        outcome = next(line for line in report.read_text().splitlines() if line.startswith("Done"))
    peak = usage.ru_maxrss / 2**10
    return [f"{rows:,}", f"{peak:,.0f}", f"{rows / seconds:,.0f}", outcome.removeprefix("Done: ")]


if __name__ == "__main__":
    main()
