"""Puts absolute dates in place of relative phrases, in forms that `periods_in` reads back."""

from datetime import datetime, timedelta

from apps.core.dates.context import Context
from apps.core.dates.days import name_of
from apps.core.dates.finding import Found, context_of, phrases_in
from apps.core.dates.words import LOOSE_LEADS, TIME_LEADS

_PREPOSITIONS = TIME_LEADS | LOOSE_LEADS | {"on", "at", "over", "within", "than", "about", "between"}
_VERBS_OF_A_DATE = ("'s", "is", "was", "will", "has")
_FIRST_YEAR = 1900  # bare numbers below it are not read as years


def with_absolute_dates(text: str, now: datetime) -> str:
    """Turns "I moved yesterday" into "I moved on 2023-05-23". Quoted words stay as they were said."""
    context = context_of(text, now)
    phrases = phrases_in(context)
    pieces: list[str] = []
    done = quotes = 0
    for found in phrases:
        before = text[done : found.start]
        quotes += sum(map(before.count, '"“”'))
        keep = quotes % 2 or not _is_settled(found, context, alone=len(phrases) == 1)
        pieces += [before, text[found.start : found.end] if keep else _absolute(found, context)]
        done = found.end
    return "".join([*pieces, text[done:]])


def _is_settled(found: Found, context: Context, *, alone: bool) -> bool:
    """A guess is good enough to rank by, but not to store.

    So a bare month or weekday is kept if its sentence points neither back nor forward ("plays on Friday"),
    or if it may lean on another date ("moved in 2019 and left in May").
    """
    start, end, reading = found
    if not reading.relative or reading.days.start.year < _FIRST_YEAR:
        return False
    return not reading.guessed or (
        alone and context.looks_back(start, end) != context.looks_forward(start, end)
    )


def _absolute(found: Found, context: Context) -> str:
    start, end, reading = found
    lead = context.word_before(start)
    preposition, name = reading.wording or name_of(reading.days)
    bare = lead in _PREPOSITIONS or context.word_after(end) in _VERBS_OF_A_DATE
    if not name:
        first, last = reading.days.start, reading.days.end - timedelta(1)
        words = f"the days from {first} to {last}" if bare else f"between {first} and {last}"
    elif bare:
        words = f"the year {name}" if name.isdigit() and lead not in TIME_LEADS else name
    else:
        words = f"{preposition} {name}".lstrip()
    opens_sentence = context.text[start].isupper() and (not lead or lead[-1] in ".!?")
    return words[0].upper() + words[1:] if opens_sentence else words
