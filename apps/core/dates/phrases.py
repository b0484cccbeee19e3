"""The simple date phrases: one pattern and one reader for each kind."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from apps.core.dates.context import Context
from apps.core.dates.days import (
    MONTHS,
    SEASONS,
    WEEKDAYS,
    Days,
    days_from,
    months_from,
    shifted,
    unit_at,
    weekday_from,
)
from apps.core.dates.words import (
    AMOUNT,
    FOLLOWS_A_DATE,
    LOOSE_LEADS,
    MEASURES,
    MONTH,
    MONTH_NUMBERS,
    NAMES,
    OFFSETS,
    TIME_LEADS,
    UNIT,
    VERBS,
    WEEKDAY,
    amount_range,
)


@dataclass(frozen=True)
class Reading:
    days: Days
    relative: bool = False
    doubtful: bool = False  # a date only inside a longer phrase: "June", but "early June"
    guessed: bool = False  # the text leaves open which year or week is meant
    wording: str = ""  # an absolute form, where naming the days would lose or add something


Match = re.Match[str]
Reader = Callable[[Match, Context], Reading | None]
PHRASES: list[tuple[str, re.Pattern[str], Reader]] = []

_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_DAY})(?:(?: ?[-–] ?| to | and )(?P<last>{_DAY}))?"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])[0-9]{2})(?![0-9])"
_OF_YEAR = rf"(?:(?:, ?| of | )(?:{_YEAR}|(?P<which>last|this|next) year))"
_SEASON = "|".join(SEASONS)


def _phrase(needs: str, pattern: str) -> Callable[[Reader], Reader]:
    """Registers a reader, which is tried only on texts with a word of the kind that it `needs`."""

    def register(reader: Reader) -> Reader:
        spaced = pattern.replace(" ?", r"\s?").replace(" ", r"\s{1,3}")
        PHRASES.append((needs, re.compile(rf"(?<![\w/#@$€£])(?:{spaced})(?![\w@]|[/.:][0-9])"), reader))
        return reader

    return register


def _stated_year(match: Match, context: Context) -> int | None:
    if match["which"]:
        return context.today.year + OFFSETS[match["which"]]
    return int(match["year"]) if match["year"] else None


def _nearest(in_year: Callable[[int], Days], today: date, direction: int, *, current: bool = True) -> Days:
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


def _direction(match: Match, context: Context) -> int:
    return 1 if context.looks_forward(*match.span()) else -1


def _counts_something(match: Match, context: Context) -> bool:
    word = context.word_after(match.end())
    return word.lower() in MEASURES or (word.islower() and word.endswith("s") and word not in FOLLOWS_A_DATE)


@_phrase("digit", r"([0-9]{4})([-/])([01]?[0-9])\2([0-3]?[0-9])(?:t[0-9:.]{5,18}z?)?(?!-[0-9])")
def _iso_date(match: Match, context: Context) -> Reading | None:
    if context.before(match.start()).endswith("-"):
        return None
    return Reading(days_from(date(int(match[1]), int(match[3]), int(match[4]))))


@_phrase("digit", rf"(?<![.-])([0-3]?[0-9])([-/.])([0-3]?[0-9])\2{_YEAR}")
def _numeric_date(match: Match, context: Context) -> Reading:
    month, day = sorted((int(match[1]), int(match[3])))
    if month != day <= 12:
        raise ValueError("day and month could be either way round")
    return Reading(days_from(date(int(match["year"]), month, day)))


@_phrase("month", rf"(?:(?:{WEEKDAY}),? )?(?:the )?(?<![:.]){_DAYS} (?:of )?(?P<month>{MONTH}){_OF_YEAR}?")
@_phrase("month", rf"(?:(?:{WEEKDAY}),? )?(?P<month>{MONTH})\.? (?:the )?{_DAYS}{_OF_YEAR}?")
def _day_of_month(match: Match, context: Context) -> Reading | None:
    month = MONTH_NUMBERS[match["month"]]
    first, last = (int(day.rstrip("stndrh")) for day in (match["day"], match["last"] or match["day"]))

    def in_year(year: int) -> Days:
        return Days(date(year, month, first), date(year, month, max(first, last)) + timedelta(1))

    if year := _stated_year(match, context):
        return Reading(in_year(year), relative=bool(match["which"]))
    after = context.word_after(match.end()).lower()
    led = context.word_before(match.start()) in TIME_LEADS | {"on"}
    if match["month"] in VERBS and context.text[match.start("month")].islower() and after and not led:
        return None
    if match["day"].isdigit() and match.start("day") > match.start("month"):
        on = context.word_before(match.start()) == "on"
        if after and after not in FOLLOWS_A_DATE and not on:
            return None
    return Reading(_nearest(in_year, context.today, _direction(match, context)), guessed=True)


@_phrase("month", rf"(?P<name>{MONTH})\.?{_OF_YEAR}")
@_phrase("unit", rf"(?:the )?(?P<name>{_SEASON}|q[1-4]){_OF_YEAR}")
def _part_of_year(match: Match, context: Context) -> Reading | None:
    name = match["name"]
    verb = name in VERBS and context.text[match.start("name")].islower()
    if verb and context.word_before(match.start()) not in TIME_LEADS and _counts_something(match, context):
        return None
    year = _stated_year(match, context) or context.today.year
    return Reading(_named_months(name, year), relative=bool(match["which"]))


def _named_months(name: str, year: int) -> Days:
    if name in MONTH_NUMBERS:
        return months_from(year, MONTH_NUMBERS[name])
    return months_from(year, SEASONS[name] if name in SEASONS else 3 * int(name[1]) - 2, 3)


@_phrase("month", rf"(?:the month of )?(?P<name>{MONTH})")
@_phrase("unit", r"(?P<name>q[1-4])")
def _bare_month(match: Match, context: Context) -> Reading | None:
    name, lead, after = match["name"], context.word_before(match.start()), context.word_after(match.end())
    surname = after.istitle() and after != "I" and (name in NAMES or lead not in TIME_LEADS)
    verb = name in VERBS and context.text[match.start("name")].islower() and after in ("be", "have", "not")
    if after == "'s" or surname or verb or context.recurs(*match.span()):
        return None
    forward = context.looks_forward(match.start(), match.end())
    if name in NAMES or name not in MONTHS:
        # "A gift from April" and "written by June" are about people.
        planned = lead in ("by", "for", "before", "to") and forward and name != "jan"
        sure = lead in TIME_LEADS or planned or match.start("name") > match.start()
    else:
        sure = lead in TIME_LEADS or (lead in LOOSE_LEADS and (name != "march" or lead != "to"))
    days = _nearest(lambda year: _named_months(name, year), context.today, 1 if forward else -1)
    return Reading(days, relative=True, doubtful=not sure, guessed=True)


@_phrase("digit", r"(?P<named>the year )?(?P<year>(?:19|20)[0-9]{2})(?!-[0-9]{1,2}\b|,[0-9])")
def _year(match: Match, context: Context) -> Reading | None:
    year, lead = int(match["year"]), context.word_before(match.start())
    if not match["named"] and _counts_something(match, context):
        return None
    ahead = year - context.today.year
    # Round numbers after a loose word are mostly amounts: "a budget of 2000".
    loose = lead in LOOSE_LEADS - {"to"} and year % 50 != 0 and ahead <= 15 and (lead != "by" or ahead >= 0)
    plain_end = context.word_after(match.end()).lower() in FOLLOWS_A_DATE - {"by"} | {""}
    sure = bool(match["named"]) or lead in TIME_LEADS or (loose and plain_end)
    return Reading(months_from(year, 1, 12), doubtful=not sure)


@_phrase("digit", r"(?:the )?((?:19|20)[0-9]0)['’]?s")
def _decade(match: Match, context: Context) -> Reading:
    sure = match[0].startswith("the") and context.word_before(match.start()) in TIME_LEADS | LOOSE_LEADS
    return Reading(months_from(int(match[1]), 1, 120), doubtful=not sure)


@_phrase(
    "day",
    r"(?:earlier |later )?(?:(?P<day>yesterday|today|tomorrow)(?: (?P<part>morning|afternoon|evening|night))?"
    r"|this (?P<now>morning|afternoon|evening)|(?P<night>tonight|last night))",
)
def _named_day(match: Match, context: Context) -> Reading | None:
    lead = context.word_before(match.start())
    in_title = match.start() > 0 and context.text[match.start()].isupper() and lead[-1:].isalpha()
    if in_title and not context.text[match.start() : match.end()].isupper():
        return None
    if lead in ("the", "our", "my", "his", "her", "their", "no"):
        return None
    offset = -1 if match["night"] == "last night" else OFFSETS[match["day"] or "today"]
    days = unit_at(context.today, "day", offset)
    part = match["part"] or match["now"] or (match["night"] and "night")
    return Reading(days, relative=True, wording=f"the {part} of {days.start}" if part else "")


@_phrase(
    "pointer",
    r"(?:earlier |later )?(?P<which>last|next|this past|this coming|this) "
    rf"(?P<name>{UNIT}|{WEEKDAY}|{MONTH}|{_SEASON})(?! of\b)",
)
def _pointed_at(match: Match, context: Context) -> Reading | None:
    name, today = match["name"], context.today
    offset = OFFSETS[match["which"].split()[-1]]
    if name == "day" or context.word_before(match.start()) in (
        "the",
        "my",
        "our",
        "his",
        "her",
        "their",
        "a",
    ):
        return None
    if name in WEEKDAYS:
        weekday = WEEKDAYS.index(name)
        direction = offset or (-1 if context.looks_back(*match.span()) else 1)
        same = not offset and weekday == today.weekday()
        return Reading(days_from(today if same else weekday_from(today, weekday, direction)), relative=True)
    if name not in MONTH_NUMBERS and name not in SEASONS:
        if name == "weekend" and not offset and today.weekday() < 5 and context.looks_back(*match.span()):
            offset = 0 if context.looks_forward(*match.span()) else -1
        return Reading(unit_at(today, name, offset), relative=True)
    if offset:
        days = _nearest(lambda year: _named_months(name, year), today, offset, current=False)
    elif name in ("may", "march") and context.text[match.start("name")].islower():
        return None
    elif name == "winter" or context.looks_forward(*match.span()):
        back = context.looks_back(*match.span()) and not context.looks_forward(*match.span())
        days = _nearest(lambda year: _named_months(name, year), today, -1 if back else 1)
    else:
        days = _named_months(name, today.year)
    return Reading(days, relative=True)


@_phrase("weekday", rf"(?P<name>{WEEKDAY})(?:,? (?:of )?(?P<which>last|this|next) week)?")
def _weekday(match: Match, context: Context) -> Reading | None:
    weekday, today = WEEKDAYS.index(match["name"]), context.today
    if match["which"]:
        monday = unit_at(today, "week", OFFSETS[match["which"]]).start
        return Reading(days_from(monday + timedelta(weekday)), relative=True)
    lead, after = context.word_before(match.start()), context.word_after(match.end())
    if after in ("mornings", "afternoons", "evenings", "nights") or context.recurs(*match.span()):
        return None
    stands_alone = not after or after.lower() in FOLLOWS_A_DATE
    led = lead in ("on", "since", "until", "till") and (stands_alone or not after.istitle())
    if not led and not (stands_alone and lead in ("by", "due", "before", "after", "for")):
        return None
    day = weekday_from(today, weekday, _direction(match, context))
    return Reading(days_from(day), relative=True, guessed=True)


@_phrase("unit", rf"(?<![.,-])(?P<amount>{AMOUNT}) (?P<unit>{UNIT})s? (?P<way>ago|from now)")
@_phrase("unit", rf"(?P<way>in) (?P<amount>{AMOUNT}) (?P<unit>{UNIT})s?(?:['’]s? time)?")
def _distance(match: Match, context: Context) -> Reading | None:
    if match["way"] == "in" and not context.looks_forward(*match.span()):
        return None  # "built it in two weeks" is a duration
    if context.word_before(match.start()) in ("half", "hundred", "thousand", "twenty", "thirty", "to", "or"):
        return None  # only the end of a longer amount
    direction = -1 if match["way"] == "ago" else 1
    days = days_away(context.today, match["amount"], match["unit"], direction)
    least, most = amount_range(match["amount"])
    vague = f"{match['amount']} {match['unit']}s {'before' if direction < 0 else 'after'} {context.today}"
    return Reading(days, relative=True, wording=vague if least != most else "")


def days_away(origin: date, amount: str, unit: str, direction: int) -> Days:
    ends = [unit_at(origin, unit, direction * count) for count in amount_range(amount)]
    return Days(min(ends).start, max(ends).end)


@_phrase(
    "pointer",
    rf"the (?P<which>last|past|next|coming) (?:(?P<amount>{AMOUNT}) )?(?P<unit>{UNIT})s?"
    r"(?! (?:of|before|after)\b)",
)
def _window(match: Match, context: Context) -> Reading | None:
    unit, today, direction = match["unit"], context.today, OFFSETS[match["which"]]
    led = context.word_before(match.start()) in TIME_LEADS | {"over", "for", "within", "from"}
    if unit == "weekend" or not led or (direction > 0 and context.looks_back(*match.span())):
        return None
    far = shifted(today, unit, direction * amount_range(match["amount"] or "one")[1])
    words = f"the {match['amount']} {unit}s" if match["amount"] else f"the {unit}"
    wording = f"{words} {'up to' if direction < 0 else 'starting'} {today}"
    return Reading(Days(min(far, today), max(far, today) + timedelta(1)), relative=True, wording=wording)
