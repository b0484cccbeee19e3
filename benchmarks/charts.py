"""The charts in docs/benchmarks.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "fixed", "font.size": 9})
COLOURS = ("#4f4bd3", "#0f8b8d", "#c77700", "#8a8f9c")


def draw_bars(path: Path, groups: Mapping[str, Mapping[str, float]], unit: str) -> None:
    figure = Figure(figsize=(8, 1.15 * len(groups) + 0.5), layout="constrained")
    panels = figure.subplots(len(groups), 1, sharex=True, squeeze=False)[:, 0]
    for axes, (title, values) in zip(panels, groups.items(), strict=True):
        axes.bar_label(axes.barh(list(values), list(values.values()), color=COLOURS), fmt="%.1f", padding=3)
        axes.set_title(title, loc="left", fontweight="bold", fontsize=9)
        axes.invert_yaxis()
        axes.margins(x=0.08)
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel(unit)
    figure.savefig(path, metadata={"Date": None})


def draw_lines(
    path: Path, places: Sequence[int], lines: Mapping[str, Sequence[float]], across: str, up: str
) -> None:
    figure = Figure(figsize=(8, 3), layout="constrained")
    axes = figure.subplots()
    for (label, values), colour in zip(lines.items(), COLOURS[::2], strict=True):
        axes.plot(places, values, label=label, color=colour)
    axes.set(xlabel=across, ylabel=up, xlim=0, ylim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})
