"""Phrases that count from today: "yesterday", "last Friday", "two months ago"."""

from datetime import date, timedelta

from apps.core.dates.context import Context
from apps.core.dates.days import (
    SEASONS,
    WEEKDAYS,
    days_from,
    shifted,
    unit_at,
    weekday_from,
)
from apps.core.dates.phrases import (
    Match,
    Phrases,
    Reading,
    days_away,
    direction_of,
    named_months,
    nearest,
    window,
)
from apps.core.dates.words import (
    AMOUNT,
    FOLLOWS_A_DATE,
    MONTH,
    MONTH_NUMBERS,
    OFFSETS,
    ROUGHLY,
    SEASON,
    TIME_LEADS,
    UNIT,
    WEEKDAY,
    amount_range,
)

PHRASES = Phrases()

_PART_OF_DAY = r"(?: (?P<part>morning|afternoon|evening|night))?"
_BEFORE_A_NOUN = frozenset("the my our his her their".split())


def _day(day: date, part: str | None, *, guessed: bool = False) -> Reading:
    wording = ("on", f"the {part} of {day}") if part else None
    return Reading(days_from(day), relative=True, guessed=guessed, wording=wording)


@PHRASES.add(
    "day",
    rf"(?:earlier |later )?(?:(?P<day>yesterday|today|tomorrow){_PART_OF_DAY}"
    r"|this (?P<now>morning|afternoon|evening)|(?P<night>tonight|last night))",
)
def _named_day(match: Match, context: Context) -> Reading | None:
    lead = context.word_before(match.start())
    in_title = match.start() > 0 and context.text[match.start()].isupper() and lead[-1:].isalpha()
    if in_title and not context.text[match.start() : match.end()].isupper():
        return None
    if lead in _BEFORE_A_NOUN | {"no"}:
        return None
    offset = -1 if match["night"] == "last night" else OFFSETS[match["day"] or "today"]
    days = unit_at(context.today, "day", offset)
    part = match["part"] or match["now"] or (match["night"] and "night")
    return _day(days.start, part)


@PHRASES.add(
    "pointer",
    r"(?:earlier |later )?(?P<which>last|next|this past|this coming|this) "
    rf"(?P<name>{UNIT}|{WEEKDAY}|{MONTH}|{SEASON})(?! of\b){_PART_OF_DAY}",
)
def _pointed_at(match: Match, context: Context) -> Reading | None:
    name, today = match["name"], context.today
    offset = OFFSETS[match["which"].split()[-1]]
    if name == "day" or context.word_before(match.start()) in _BEFORE_A_NOUN | {"a"}:
        return None
    if name in WEEKDAYS:
        weekday = WEEKDAYS.index(name)
        direction = offset or (-1 if context.looks_back(*match.span()) else 1)
        same = not offset and weekday == today.weekday()
        return _day(today if same else weekday_from(today, weekday, direction), match["part"])
    if name not in MONTH_NUMBERS and name not in SEASONS:
        if name == "weekend" and not offset and today.weekday() < 5 and context.looks_back(*match.span()):
            offset = 0 if context.looks_forward(*match.span()) else -1
        return Reading(unit_at(today, name, offset), relative=True)
    if offset:
        days = nearest(lambda year: named_months(name, year), today, offset, current=False)
    elif name in ("may", "march") and context.text[match.start("name")].islower():
        return None
    elif name == "winter" or context.looks_forward(*match.span()):
        back = context.looks_back(*match.span()) and not context.looks_forward(*match.span())
        days = nearest(lambda year: named_months(name, year), today, -1 if back else 1)
    else:
        days = named_months(name, today.year)
    return Reading(days, relative=True)


@PHRASES.add("weekday", rf"(?P<which>last|this|next) week,? on (?P<name>{WEEKDAY}){_PART_OF_DAY}")
@PHRASES.add("weekday", rf"(?P<name>{WEEKDAY}){_PART_OF_DAY}(?:,? (?:of )?(?P<which>last|this|next) week)?")
def _weekday(match: Match, context: Context) -> Reading | None:
    weekday, today = WEEKDAYS.index(match["name"]), context.today
    if match["which"]:
        monday = unit_at(today, "week", OFFSETS[match["which"]]).start
        return _day(monday + timedelta(weekday), match["part"])
    lead, after = context.word_before(match.start()), context.word_after(match.end())
    led = lead in ("on", "since", "until", "till", "by", "due", "before", "after", "for")
    describes_a_noun = after and after.lower() not in FOLLOWS_A_DATE  # "Sunday roast", "Friday mornings"
    if not led or describes_a_noun or context.recurs(*match.span()):
        return None
    return _day(weekday_from(today, weekday, direction_of(match, context)), match["part"], guessed=True)


@PHRASES.add("unit", rf"(?<![.,-])(?P<amount>{AMOUNT}) (?P<unit>{UNIT})s? (?P<way>ago today|ago|from now)")
@PHRASES.add("unit", rf"(?P<way>in) (?P<amount>{AMOUNT}) (?P<unit>{UNIT})s?(?:['’]s? time)?")
def _distance(match: Match, context: Context) -> Reading | None:
    if match["way"] == "in" and not context.looks_forward(*match.span()):
        return None  # "built it in two weeks" is a duration
    if context.word_before(match.start()) in ("half", "hundred", "thousand", "twenty", "thirty", "to", "or"):
        return None  # only the end of a longer amount
    amount, unit, today = match["amount"], match["unit"], context.today
    direction = -1 if match["way"].startswith("ago") else 1
    least, most = amount_range(amount)
    if match["way"].endswith("today"):
        return _day(shifted(today, unit, direction * least), None)
    words = f"{amount} {unit}{'s' * (most != 1)} {'before' if direction < 0 else 'after'} {today}"
    vague = least != most or context.word_before(match.start()) in ROUGHLY
    return Reading(
        days_away(today, amount, unit, direction), relative=True, wording=("", words) if vague else None
    )


@PHRASES.add(
    "pointer",
    rf"the (?P<which>last|past|next|coming) (?:(?P<amount>{AMOUNT}) )?(?P<unit>{UNIT})s?"
    r"(?! (?:of|before|after)\b)",
)
def _window(match: Match, context: Context) -> Reading | None:
    unit, today, direction = match["unit"], context.today, OFFSETS[match["which"]]
    led = context.word_before(match.start()) in TIME_LEADS | {"over", "for", "within", "from"}
    if unit == "weekend" or not led or (direction > 0 and context.looks_back(*match.span())):
        return None

    words = f"the {match['amount']} {unit}s" if match["amount"] else f"the {unit}"
    wording = f"{words} {'up to' if direction < 0 else 'starting'} {today}"
    days = window(today, match["amount"] or "one", unit, direction)
    return Reading(days, relative=True, wording=("in", wording))
