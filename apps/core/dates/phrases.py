"""What a simple date phrase is: a pattern, and a reader that turns its match into days."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from apps.core.dates.context import Context
from apps.core.dates.days import (
    SEASONS,
    Days,
    months_from,
    shifted,
    unit_at,
)
from apps.core.dates.words import (
    MONTH_NUMBERS,
    amount_range,
)


@dataclass(frozen=True)
class Reading:
    days: Days
    relative: bool = False
    doubtful: bool = False  # a date only inside a longer phrase: "June", but "early June"
    guessed: bool = False  # the text leaves open which year or week is meant
    # A preposition and an absolute form, where naming the days would lose or add something.
    wording: tuple[str, str] | None = None


Match = re.Match[str]
type Reader = Callable[[Match, Context], Reading | None]


class Phrases(list[tuple[str, re.Pattern[str], Reader]]):
    def add(self, needs: str, pattern: str) -> Callable[[Reader], Reader]:
        """Registers a reader, which is tried only on texts with a word of the kind that it `needs`."""
        spaced = pattern.replace(" ?", r"\s?").replace(" ", r"\s{1,3}")
        whole = re.compile(rf"(?<![\w/#@$€£])(?:{spaced})(?![\w@]|[/.:][0-9])")

        def register(reader: Reader) -> Reader:
            self.append((needs, whole, reader))
            return reader

        return register


def nearest(in_year: Callable[[int], Days], today: date, direction: int, *, current: bool = True) -> Days:
    """The nearest occurrence in a direction; the one under way counts only if `current`."""
    for step in range(-1, 9):  # 29 February can be eight years away
        try:
            days = in_year(today.year + direction * step)
        except ValueError:
            continue
        beyond = days.start > today if direction > 0 else days.end <= today
        if beyond or (current and days.start <= today < days.end):
            return days
    raise ValueError("no such date")


def direction_of(match: Match, context: Context) -> int:
    return 1 if context.looks_forward(*match.span()) else -1


def named_months(name: str, year: int) -> Days:
    if name in MONTH_NUMBERS:
        return months_from(year, MONTH_NUMBERS[name])
    return months_from(year, SEASONS[name] if name in SEASONS else 3 * int(name[1]) - 2, 3)


def days_away(origin: date, amount: str, unit: str, direction: int) -> Days:
    ends = [unit_at(origin, unit, direction * count) for count in amount_range(amount)]
    return Days(min(ends).start, max(ends).end)


def window(origin: date, amount: str, unit: str, direction: int) -> Days:
    """All days from `origin` to one so many units away."""
    far = shifted(origin, unit, direction * amount_range(amount)[1])
    return Days(min(far, origin), max(far, origin) + timedelta(1))
