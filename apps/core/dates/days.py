"""Calendar arithmetic. Weeks start on Monday; seasons are whole months of the northern hemisphere.

A date that does not exist raises ValueError or OverflowError.
"""

from datetime import date, timedelta
from typing import NamedTuple

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The first month of each. A winter carries the year of its January, so it starts in month 0.
SEASONS = {"winter": 0, "spring": 3, "summer": 6, "autumn": 9, "fall": 9}
SATURDAY = 5
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Days(NamedTuple):
    start: date
    end: date  # exclusive

    @property
    def length(self) -> int:
        return (self.end - self.start).days


def days_from(start: date, count: int = 1) -> Days:
    return Days(start, start + timedelta(count))


def months_from(year: int, month: int, count: int = 1) -> Days:
    """`month` may lie outside 1 to 12, and then runs into other years."""
    first = year * 12 + month - 1
    after = first + count
    return Days(date(first // 12, first % 12 + 1, 1), date(after // 12, after % 12 + 1, 1))


def unit_at(day: date, unit: str, offset: int = 0) -> Days:
    """The whole day, week, weekend, month, quarter or year that lies `offset` of them from `day`."""
    if unit == "day":
        return days_from(day + timedelta(offset))
    if size := _MONTHS_IN.get(unit):
        return months_from(day.year, day.month - (day.month - 1) % size + offset * size, size)
    monday = day + timedelta(7 * offset - day.weekday())
    return days_from(monday, 7) if unit == "week" else days_from(monday + timedelta(SATURDAY), 2)


def shifted(day: date, unit: str, offset: int) -> date:
    """The same day `offset` units away, or the last day of a month that is too short."""
    if size := _MONTHS_IN.get(unit):
        month = months_from(day.year, day.month + offset * size)
        return month.start + timedelta(min(day.day, month.length) - 1)
    return day + timedelta(offset if unit == "day" else 7 * offset)


def weekday_from(day: date, weekday: int, direction: int) -> date:
    """The nearest such weekday after `day` (direction 1) or before it (-1), never `day` itself."""
    return day + timedelta(direction * ((direction * (weekday - day.weekday())) % 7 or 7))


def name_of(days: Days) -> tuple[str, str]:
    """The preposition that a period takes and its name, which is empty if it has none."""
    start = days.start
    if days.length == 1:
        return "on", str(start)
    if days.length == 2 and days == unit_at(start, "weekend"):
        return "on", f"the weekend of {start}"
    if days.length == 7 and start.weekday() == 0:
        return "in", f"the week of {start}"
    if start.day == days.end.day == 1:
        months = round(days.length / 30.44)
        if months == 1:
            return "in", f"{MONTHS[start.month - 1].title()} {start.year}"
        if months == 12 and start.month == 1:
            return "in", str(start.year)
        if months == 3 and start.month % 3 == 1:
            return "in", f"Q{start.month // 3 + 1} {start.year}"
        for season, month in SEASONS.items():
            if months == 3 and start.month % 12 == month and days == months_from(days.end.year, month, 3):
                return "in", f"{season} {days.end.year}"
    return "in", ""
