"""Finds simple phrases, then builds the longer ones on them: parts, offsets and ranges."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from string import punctuation
from typing import NamedTuple

from apps.core.dates import calendar_phrases, relative_phrases
from apps.core.dates.context import Context
from apps.core.dates.days import SATURDAY, WEEKDAYS, Days, days_from, name_of, shifted, unit_at, weekday_from
from apps.core.dates.phrases import Reading, days_away, window
from apps.core.dates.words import AMOUNT, KINDS, UNIT, WEEKDAY

_PHRASES = calendar_phrases.PHRASES + relative_phrases.PHRASES
_ONLY_WORDS = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_KINDS = {word.encode(): kind for word, kind in KINDS.items()}
_FOUR_DIGITS = re.compile("[0-9]{4}")
_ORDINALS = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3}
_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_PART = re.compile(
    rf"\b(?:the )?(?:(?P<nth>{'|'.join(_ORDINALS)}|last|final) (?P<piece>weekend|week|half|quarter|{WEEKDAY})"
    r" (?:of|in) |(?P<third>early|mid|late|(?:beginning|start|middle|end)(?= of))(?: of | in | |-))$"
)
_OFFSET = re.compile(
    rf"\b(?:(?P<the>the) )?(?:(?P<amount>{AMOUNT}) |last )?(?P<unit>{UNIT}|{WEEKDAY})s?"
    r" (?P<way>before|after|of|up to|starting) $"
)
_RANGE_START = re.compile(r"\b(between|from) $")
_RANGE_LINKS = {"between": ("and",), "from": ("to", "until", "till", "through", "-", "–")}


@dataclass(frozen=True)
class Period:
    start: date
    end: date  # exclusive
    span: tuple[int, int]  # where in the text
    relative: bool


class Found(NamedTuple):
    start: int
    end: int
    reading: Reading


def periods_in(text: str, now: datetime) -> list[Period]:
    """The periods that a text names, in its order. Relative ones count from `now`, in its own zone."""
    context = context_of(text, now)
    return [
        Period(*reading.days, (start, end), reading.relative) for start, end, reading in phrases_in(context)
    ]


def context_of(text: str, now: datetime) -> Context:
    # İ is the one letter that grows when lowered.
    return Context(text, text.replace("İ", "I").lower(), now.date())


def phrases_in(context: Context) -> list[Found]:
    phrases: list[Found] = []
    for simple in _simple_phrases(context):
        with suppress(ValueError, OverflowError):
            found = _with_lead(simple, context)
            while phrases and phrases[-1].end > found.start:
                phrases.pop()
            if phrases and (joined := _as_range(phrases[-1], found, context)):
                phrases[-1] = joined
            else:
                phrases.append(found)
    return [found for found in phrases if not found.reading.doubtful]


def _simple_phrases(context: Context) -> Iterator[Found]:
    words = context.lower.encode("ascii", "replace").translate(_ONLY_WORDS).split()
    kinds = {_KINDS[word] for word in _KINDS.keys() & words}
    if _FOUR_DIGITS.search(context.lower):
        kinds.add("digit")
    if not kinds or kinds == {"pointer"}:
        return
    matches = [
        (match, reader)
        for needs, pattern, reader in _PHRASES
        if needs in kinds
        for match in pattern.finditer(context.lower)
    ]
    taken = 0
    for match, reader in sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() < taken:
            continue
        try:
            reading = reader(match, context)
        except ValueError, OverflowError:
            taken = match.end()  # "31 February 2023" is not February 2023 either
            continue
        if reading:
            taken = match.end()
            yield Found(*match.span(), reading)


def _with_lead(found: Found, context: Context) -> Found:
    """Takes in "the first week of" before a month or year, or "the Friday before" before a day."""
    before, days = context.before(found.start), found.reading.days
    if days.length >= 28 and (lead := _PART.search(before)):
        days = _part(days, lead)
    elif days.length == 1 and (lead := _OFFSET.search(before)) and (moved := _offset(days.start, lead)):
        days = moved
    else:
        return found
    wording = None
    if third := lead.groupdict().get("third"):
        # "Early May" has no exact bounds, so it is stored as "early May 2023".
        name = name_of(found.reading.days)[1]
        wording = ("in" if third in ("early", "mid", "late") else "at", lead[0] + name) if name else None
    reading = replace(found.reading, days=days, doubtful=False, wording=wording)
    return Found(found.start - len(lead[0]), found.end, reading)


def _part(whole: Days, lead: re.Match[str]) -> Days:
    piece, nth = lead["piece"], _ORDINALS.get(lead["nth"], -1)
    if lead["third"]:
        return _share(whole, _THIRDS[lead["third"]], 3)
    if piece in ("half", "quarter"):
        count = 2 if piece == "half" else 4
        return _share(whole, nth % count, count)
    week = days_from(whole.end - timedelta(7) if nth < 0 else whole.start + timedelta(7 * nth), 7)
    if piece == "week":
        return week
    weekday = SATURDAY if piece == "weekend" else WEEKDAYS.index(piece)
    return days_from(weekday_from(week.end, weekday, -1), 2 if piece == "weekend" else 1)


def _share(whole: Days, index: int, count: int) -> Days:
    """One of `count` equal parts, in whole months where they divide evenly."""
    months = round(whole.length / 30.44)
    unit, size = ("day", whole.length) if months % count else ("month", months)
    return Days(*(shifted(whole.start, unit, size * edge // count) for edge in (index, index + 1)))


def _offset(day: date, lead: re.Match[str]) -> Days | None:
    unit, way, amount = lead["unit"], lead["way"], lead["amount"] or "one"
    direction = -1 if way in ("before", "up to") else 1
    if unit in WEEKDAYS:
        beside = way in ("before", "after")
        return days_from(weekday_from(day, WEEKDAYS.index(unit), direction)) if beside else None
    if way == "of":
        return unit_at(day, unit) if unit in ("week", "weekend") and not lead["amount"] else None
    if way in ("before", "after"):
        if unit == "weekend" and direction > 0 and day.weekday() < SATURDAY:
            return unit_at(day, unit)
        return days_away(day, amount, unit, direction)
    if not lead["the"]:
        return None
    return window(day, amount, unit, direction)


def _as_range(left: Found, right: Found, context: Context) -> Found | None:
    opening = _RANGE_START.search(context.before(left.start))
    link = context.lower[left.end : right.start].strip()
    if link not in (_RANGE_LINKS[opening[1]] if opening else ("-", "–")):
        return None
    first, last = left.reading, right.reading
    if not opening and first.doubtful and (last.doubtful or not first.guessed):
        return None
    start, end = first.days.start, last.days.end
    # An end that names no year takes it from the other.
    if first.guessed and not last.guessed:
        start = shifted(start, "year", end.year - start.year)
        start = start if start < end else shifted(start, "year", -1)
    elif last.guessed:
        final = shifted(end - timedelta(1), "year", start.year - last.days.start.year)
        end = (final if start <= final else shifted(final, "year", 1)) + timedelta(1)
    if start >= end:
        return None
    relative = last.relative or (first.relative and not first.guessed)
    reading = Reading(Days(start, end), relative=relative, guessed=first.guessed and last.guessed)
    return Found(left.start - (len(opening[0]) if opening else 0), right.end, reading)
