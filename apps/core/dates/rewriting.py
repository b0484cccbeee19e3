"""Puts absolute dates in place of relative phrases, in forms that `periods_in` reads back."""

from datetime import datetime, timedelta

from apps.core.dates.context import Context
from apps.core.dates.days import MONTHS, SEASONS, Days, months_from, unit_at
from apps.core.dates.finding import Found, context_of, phrases_in
from apps.core.dates.words import LOOSE_LEADS, TIME_LEADS

_PREPOSITIONS = TIME_LEADS | LOOSE_LEADS | {"on", "at", "over", "within", "than", "about", "between"}
_VERBS_OF_A_DATE = ("'s", "is", "was", "will", "has")


def with_absolute_dates(text: str, now: datetime) -> str:
    """ "I moved yesterday" becomes "I moved on 2023-05-23".

    A bare month or weekday is kept when its sentence points neither back nor forward ("plays on Friday"):
    a guess is good enough to rank by, but not to store.
    """
    context = context_of(text, now)
    pieces: list[str] = []
    done = 0
    for found in phrases_in(context):
        start, end, reading = found
        settled = not reading.guessed or context.looks_back(start, end) != context.looks_forward(start, end)
        if reading.relative and settled:
            pieces += [text[done:start], _absolute(found, context)]
            done = end
    return "".join([*pieces, text[done:]])


def _absolute(found: Found, context: Context) -> str:
    start, end, reading = found
    lead = context.word_before(start)
    preposition, name = _named(reading.days)
    if reading.wording:
        name = reading.wording
        preposition = "" if not name.startswith(("the ", "early", "mid", "late")) else preposition
        preposition = "in" if preposition == "between" else preposition
    if preposition == "between":
        last = reading.days.end - timedelta(1)
        words = f"between {reading.days.start} and {last}"
        if lead in _PREPOSITIONS:
            words = f"the days from {reading.days.start} to {last}"
    elif lead in _PREPOSITIONS or context.word_after(end) in _VERBS_OF_A_DATE:
        words = f"the year {name}" if name.isdigit() and lead not in TIME_LEADS else name
    else:
        words = f"{preposition} {name}".lstrip()
    opens_sentence = context.text[start].isupper() and (not lead or lead[-1] in ".!?")
    return words[0].upper() + words[1:] if opens_sentence else words


def _named(days: Days) -> tuple[str, str]:
    """The preposition that a period takes, and its name."""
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
    return "between", ""
