"""Geometry for server-drawn SVG charts. Positions are percentages of the plot, from its top left."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import groupby

from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.functional import Promise

type Label = str | Promise

COLOURS = 7
BAR_SHARE = 0.72
MISSING = "–"


@dataclass(frozen=True)
class Series:
    """One value, zero or more, for each time; None leaves a gap. `tone` is success, warning or danger."""

    label: Label
    values: Sequence[float | None]
    tone: str = ""


@dataclass(frozen=True)
class Tick:
    position: str
    label: str
    anchor: str = "middle"


@dataclass(frozen=True)
class Drawing:
    label: Label
    css_class: str
    path: str = ""
    dots: list[tuple[str, str]] = field(default_factory=list)
    bars: list[tuple[str, str, str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[str]
    tooltip: str
    x: str
    width: str


@dataclass(frozen=True)
class BudgetPart:
    label: Label
    amount: str
    css_class: str
    x: str
    width: str


@dataclass(frozen=True)
class Chart:
    """Lines, or stacked bars, over evenly spaced times. With the unit "%", values run from 0 to 100."""

    title: Label
    times: Sequence[date]
    series: Sequence[Series]
    unit: Label = ""
    stacked: bool = False

    def __post_init__(self) -> None:
        if any(len(series.values) != len(self.times) for series in self.series):
            raise ValueError("Each series needs one value for each time.")

    @property
    def is_empty(self) -> bool:
        return all(value is None for series in self.series for value in series.values)

    @property
    def value_ticks(self) -> list[Tick]:
        return [Tick(_percent(self._y(value)), _short(value) + self._suffix) for value in self._scale]

    @property
    def time_ticks(self) -> list[Tick]:
        """The first, middle and last time: as many as fit on a phone."""
        last = len(self.times) - 1
        anchors = {last // 2: "middle"}
        if last > 6:
            anchors |= {0: "start", last: "end"}
        else:
            anchors |= {0: "middle", last: "middle"}
        return [Tick(_percent(self._x(i)), self._time_labels[i], anchors[i]) for i in sorted(anchors)]

    @cached_property
    def drawings(self) -> list[Drawing]:
        draw = self._bars if self.stacked else self._line
        return [draw(number, series) for number, series in enumerate(self.series)]

    @cached_property
    def rows(self) -> list[Row]:
        rows = []
        for index, label in enumerate(self._time_labels):
            values = [series.values[index] for series in self.series]
            cells = [MISSING if value is None else format_number(value) + self._suffix for value in values]
            lines = [f"{series.label}: {cell}" for series, cell in zip(self.series, cells, strict=True)]
            x, width = _percent(index * self._slot), _percent(self._slot)
            rows.append(Row(label, cells, "\n".join([label, *lines]), x, width))
        return rows

    def _line(self, number: int, series: Series) -> Drawing:
        points = [None if v is None else (self._x(i), self._y(v)) for i, v in enumerate(series.values)]
        runs = [[point for point in run if point] for present, run in groupby(points, bool) if present]
        path = "".join("M" + "L".join(f"{x:.2f} {y:.2f}" for x, y in run) for run in runs if len(run) > 1)
        dots = [(_percent(x), _percent(y)) for run in runs if len(run) == 1 for x, y in run]
        return Drawing(series.label, _css_class(number, series.tone), path=path, dots=dots)

    def _bars(self, number: int, series: Series) -> Drawing:
        width = self._slot * BAR_SHARE
        bars = []
        for index, value in enumerate(series.values):
            if value:
                top = self._y(sum(each.values[index] or 0 for each in self.series[: number + 1]))
                x, height = self._x(index) - width / 2, 100 - self._y(value)
                bars.append((_percent(x), _percent(top), _percent(width), _percent(height)))
        return Drawing(series.label, _css_class(number, series.tone), bars=bars)

    @cached_property
    def _scale(self) -> list[float]:
        """Round values from zero up to the highest point, in at most five steps."""
        columns = [[v or 0 for v in column] for column in zip(*(s.values for s in self.series), strict=True)]
        highest = max(sum(column) if self.stacked else max(column) for column in columns) or 1
        magnitude = 10.0 ** math.floor(math.log10(highest / 5))
        # Rounding keeps shares that add up to 100.00000001 from gaining a step.
        step = next(m * magnitude for m in (1, 2, 5, 10) if round(highest / (m * magnitude), 6) <= 5)
        if all(value == int(value) for column in columns for value in column):
            step = max(step, 1)
        return [step * count for count in range(math.ceil(round(highest / step, 6)) + 1)]

    @cached_property
    def _time_labels(self) -> list[str]:
        if len(self.times) > 1 and self.times[1] - self.times[0] < timedelta(hours=23):
            pattern = "j M, H:i"
        else:
            pattern = "j M"
        local = [timezone.localtime(time) if isinstance(time, datetime) else time for time in self.times]
        return [date_format(time, pattern) for time in local]

    @property
    def _suffix(self) -> str:
        return "%" if self.unit == "%" else ""

    @property
    def _slot(self) -> float:
        return 100 / len(self.times)

    def _x(self, index: int) -> float:
        return (index + 0.5) * self._slot

    def _y(self, value: float) -> float:
        return 100 - 100 * float(value) / self._scale[-1]


def budget_parts(amounts: Sequence[tuple[Label, float]], total: float) -> list[BudgetPart]:
    """Lay amounts side by side in a bar that is `total` long, or longer if they overrun it."""
    length = max(total, sum(amount for _, amount in amounts)) or 1
    parts = []
    start = 0.0
    for number, (label, amount) in enumerate(amounts):
        width = 100 * amount / length
        parts.append(
            BudgetPart(label, format_number(amount), _css_class(number), _percent(start), _percent(width))
        )
        start += width
    return parts


def format_number(value: float) -> str:
    """Grouped thousands, and decimals only up to three significant digits."""
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    digits = f"{value:.{decimals}f}"
    return number_format(digits.rstrip("0").rstrip(".") if decimals else digits, force_grouping=True)


def _short(value: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return format_number(value / size) + letter
    return format_number(value)


def _percent(value: float) -> str:
    return f"{value:.2f}%"


def _css_class(number: int, tone: str = "") -> str:
    return f"series-{number % COLOURS + 1} {tone}".strip()
