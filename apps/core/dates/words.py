"""The English words that dates are made of, and those that show a word is not a date."""

from apps.core.dates.days import MONTHS, SEASONS, WEEKDAYS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(MONTHS, 1) for spelling in (name, name[:3])
} | {"sept": 9}
OFFSETS = {
    "yesterday": -1, "last": -1, "past": -1, "today": 0, "this": 0, "tomorrow": 1, "next": 1, "coming": 1,
}  # fmt: skip
_UNITS = ("day", "weekend", "week", "month", "quarter", "year")
_NUMBERS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
)  # fmt: skip
_AMOUNTS = {"a": (1, 1), "couple": (2, 3), "few": (2, 5), "several": (3, 7)} | {
    word: (number, number) for number, word in enumerate(_NUMBERS, 1)
}

MONTH = "|".join(sorted(MONTH_NUMBERS, key=len, reverse=True))
WEEKDAY = "|".join(WEEKDAYS)
SEASON = "|".join(SEASONS)
UNIT = "|".join(_UNITS)
AMOUNT = "[0-9]{1,3}|(?:a )?couple(?: of)?|(?:a )?few|several|a|" + "|".join(_NUMBERS)

NAMES = _words("april may june august jan mar")
VERBS = _words("may march mar fall spring")
# Before a month or year, the first kind all but proves a date; the second only allows one.
TIME_LEADS = _words("in during since until till throughout")
LOOSE_LEADS = _words("by from before after for of around through to")
FOLLOWS_A_DATE = _words(
    """i we you he she they it my our his her their its the a an this and or but so when while because as if
    that at in on to for with from by after before until about again too also instead
    is was has had will did does 's according morning
    afternoon evening night"""
)
ROUGHLY = _words("about around over under than almost nearly roughly approximately least just only some")
MEASURES = _words("% $ € £ people feet ms px kb mb gb mib kg km m ft mhz rpm usd eur gbp bit byte x percent")

# The kind of each word that can be the heart of a date. A text without one, or a digit, has no date.
KINDS = (
    dict.fromkeys(MONTH_NUMBERS, "month")
    | dict.fromkeys(WEEKDAYS, "weekday")
    | dict.fromkeys([*_UNITS, *(f"{unit}s" for unit in _UNITS), *SEASONS, "q1", "q2", "q3", "q4"], "unit")
    | dict.fromkeys(_words("yesterday today tomorrow tonight morning afternoon evening night"), "day")
    | dict.fromkeys(_words("last this next past coming"), "pointer")
)


def amount_range(amount: str) -> tuple[int, int]:
    """The least and the most that an AMOUNT can mean."""
    if amount.isdigit():
        return int(amount), int(amount)
    return _AMOUNTS[next((word for word in amount.split() if word not in ("a", "of")), "a")]
