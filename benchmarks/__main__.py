"""Runs every benchmark, one after another. Each can also be run alone, as `python -m benchmarks.NAME`."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", required=True, help="folder with the public data sets")
parser.add_argument("--charts", help="folder to draw the charts in")
options = parser.parse_args()

data, charts = ["--data", options.data], ["--charts", options.charts] if options.charts else []
for name, *arguments in (
    ["side_by_side", *data, *charts],
    ["screening"],
    ["conflicts"],
    ["extraction"],
    ["context", *data, *charts],
    ["interfaces", *data],
    ["pages"],
    ["retention"],
    ["dashboard"],
    ["importing"],
):
    print(f"\n## benchmarks.{name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
