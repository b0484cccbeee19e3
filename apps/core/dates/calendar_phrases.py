"""Phrases that name a place in the calendar: "8 May", "summer 2022", "in 2019"."""

from datetime import date, timedelta

from apps.core.dates.context import Context
from apps.core.dates.days import (
    MONTHS,
    Days,
    days_from,
    months_from,
)
from apps.core.dates.phrases import Match, Phrases, Reading, direction_of, named_months, nearest
from apps.core.dates.words import (
    FOLLOWS_A_DATE,
    LOOSE_LEADS,
    MEASURES,
    MONTH,
    MONTH_NUMBERS,
    NAMES,
    OFFSETS,
    SEASON,
    TIME_LEADS,
    VERBS,
    WEEKDAY,
)

PHRASES = Phrases()

_DAY = r"[0-3]?[0-9](?:st|nd|rd|th)?"
_DAYS = rf"(?P<day>{_DAY})(?:(?: ?[-–] ?| to | and )(?P<last>{_DAY}))?"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])[0-9]{2})(?![0-9])"
_OF_YEAR = rf"(?:(?:, ?| of | )(?:{_YEAR}|(?P<which>last|this|next) year))"


def _stated_year(match: Match, context: Context) -> int | None:
    if match["which"]:
        return context.today.year + OFFSETS[match["which"]]
    return int(match["year"]) if match["year"] else None


def _counts_something(match: Match, context: Context) -> bool:
    word = context.word_after(match.end())
    return word.lower() in MEASURES or (word.islower() and word.endswith("s") and word not in FOLLOWS_A_DATE)


@PHRASES.add("digit", r"([0-9]{4})([-/])([01]?[0-9])\2([0-3]?[0-9])(?:t[0-9:.]{5,18}z?)?(?!-[0-9])")
def _iso_date(match: Match, context: Context) -> Reading | None:
    if context.before(match.start()).endswith("-"):
        return None
    return Reading(days_from(date(int(match[1]), int(match[3]), int(match[4]))))


@PHRASES.add("digit", rf"(?<![.-])([0-3]?[0-9])([-/.])([0-3]?[0-9])\2{_YEAR}")
def _numeric_date(match: Match, context: Context) -> Reading:
    month, day = sorted((int(match[1]), int(match[3])))
    if month != day <= 12:
        raise ValueError("day and month could be either way round")
    return Reading(days_from(date(int(match["year"]), month, day)))


@PHRASES.add(
    "month", rf"(?:(?:{WEEKDAY}),? )?(?:the )?(?<![:.]){_DAYS} (?:of )?(?P<month>{MONTH}){_OF_YEAR}?"
)
@PHRASES.add("month", rf"(?:(?:{WEEKDAY}),? )?(?P<month>{MONTH})\.? (?:the )?{_DAYS}{_OF_YEAR}?")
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
    return Reading(nearest(in_year, context.today, direction_of(match, context)), guessed=True)


@PHRASES.add("month", rf"(?:{_YEAR}|(?P<which>last|this|next) year),? in (?P<name>{MONTH})")
@PHRASES.add("month", rf"(?P<name>{MONTH})\.?{_OF_YEAR}")
@PHRASES.add("unit", rf"(?:the )?(?P<name>{SEASON}|q[1-4]){_OF_YEAR}")
def _part_of_year(match: Match, context: Context) -> Reading | None:
    name = match["name"]
    verb = name in VERBS and context.text[match.start("name")].islower()
    if verb and context.word_before(match.start()) not in TIME_LEADS and _counts_something(match, context):
        return None
    year = _stated_year(match, context) or context.today.year
    return Reading(named_months(name, year), relative=bool(match["which"]))


@PHRASES.add("month", rf"(?:the month of )?(?P<name>{MONTH})")
@PHRASES.add("unit", r"(?P<name>q[1-4])")
def _bare_month(match: Match, context: Context) -> Reading | None:
    name, lead, after = match["name"], context.word_before(match.start()), context.word_after(match.end())
    surname = after.istitle() and after != "I" and (name in NAMES or lead not in TIME_LEADS)
    verb = (
        name in VERBS
        and context.text[match.start("name")].islower()
        and (
            after in ("be", "have", "not")
            or (after != "" and lead not in TIME_LEADS and after not in ("and", "to"))
        )
    )
    if after == "'s" or surname or verb or context.recurs(*match.span()):
        return None
    if name in NAMES or name not in MONTHS:
        # "A gift from April" and "written by June" are about people.
        planned = (
            lead in ("by", "for", "before", "to") and name != "jan" and context.speaks_of_plans(*match.span())
        )
        sure = lead in TIME_LEADS or planned or match.start("name") > match.start()
    else:
        sure = lead in TIME_LEADS or (lead in LOOSE_LEADS and (name != "march" or lead != "to"))
    days = nearest(lambda year: named_months(name, year), context.today, direction_of(match, context))
    return Reading(days, relative=True, doubtful=not sure, guessed=True)


@PHRASES.add("digit", r"(?P<named>the year )?(?P<year>(?:19|20)[0-9]{2})(?!-[0-9]{1,2}\b|,[0-9])")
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


@PHRASES.add("digit", r"(?:the )?((?:19|20)[0-9]0)['’]?s")
def _decade(match: Match, context: Context) -> Reading:
    sure = match[0].startswith("the") and context.word_before(match.start()) in TIME_LEADS | LOOSE_LEADS
    return Reading(months_from(int(match[1]), 1, 120), doubtful=not sure)
