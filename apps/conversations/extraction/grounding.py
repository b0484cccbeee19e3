"""Checks a rewording against the words that it claims to come from."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from apps.conversations.extraction.patterns import NAMED
from apps.core.dates import periods_in, with_absolute_dates
from apps.core.sentences import Span
from apps.records.passages import all_phrases
from apps.records.quotes import denies, telling, terms_of

SHARE_SUPPORTED = 0.5
_NUMBER = re.compile(r"(\d+(?:[.,:]\d+)*)(k\b)?|[a-z]+")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_WEEKDAY = re.compile(r"\b(?:mon|tues|wednes|thurs|fri|satur|sun)day")
_NAME = re.compile(rf"(?<=[\w,] ){NAMED}")


class Quote(NamedTuple):
    words: str
    said_at: datetime


def located(quote: str, text: str) -> Span | None:
    """Where the quote stands in the text, whatever its case, spacing and final stop."""
    words = quote.replace("’", "'").strip(' ".!,').split()
    found = re.search(r"\s+".join(map(re.escape, words)), text.replace("’", "'"), re.IGNORECASE)
    return found.span() if found and words else None


def invented_detail(claim: str, quotes: Sequence[Quote]) -> str | None:
    """The code for a date, number or name that the claim has and its sources lack."""
    periods = {(each.start, each.end) for quote in quotes for each in periods_in(*quote)}
    if any((each.start, each.end) not in periods for each in periods_in(claim, quotes[-1].said_at)):
        return "changed_date"
    rest = _undated(claim, quotes[-1].said_at)
    source = ". ".join(f"{quote.words}. {with_absolute_dates(*quote)}" for quote in quotes)
    if not set(_WEEKDAY.findall(rest.lower())) <= set(_WEEKDAY.findall(source.lower())):
        return "changed_date"
    if not _numbers(rest) <= _numbers(source):
        return "changed_number"
    return None if terms_of(" ".join(_NAME.findall(rest))) <= terms_of(source) else "unsupported"


def distortion(claim: str, quotes: Sequence[Quote]) -> str | None:
    """The code of the first way in which the claim departs from its sources."""
    if detail := invented_detail(claim, quotes):
        return detail
    terms = telling(terms_of(_undated(claim, quotes[-1].said_at)))
    phrases = [quote.words[slice(*span)] for quote in quotes for span in all_phrases(quote.words)]
    if len(terms & terms_of(" ".join(phrases))) < SHARE_SUPPORTED * len(terms):
        return "unsupported"
    bearing = [phrase for phrase in phrases if terms & terms_of(phrase)]
    return "changed_negation" if bearing and denies(claim) != any(map(denies, bearing)) else None


def _undated(text: str, at: datetime) -> str:
    for period in reversed(periods_in(text, at)):
        text = f"{text[: period.span[0]]} {text[period.span[1] :]}"
    return text


def _numbers(text: str) -> set[str]:
    found = (
        digits.replace(",", "") + ("000" if thousands else "") if digits else _DIGITS.get(whole, "")
        for whole, digits, thousands in (each.group(0, 1, 2) for each in _NUMBER.finditer(text.lower()))
    )
    return set(found) - {""}
