"""Places in a turn's text, and how words are taken out of it."""

import re
from collections.abc import Iterable, Iterator

from apps.core.sentences import Span, sentences
from apps.core.text import REMOVED

_PHRASE_END = re.compile(
    r"[,;:()、](?!\d)| [-–—] |—|\[removed\]"
    r"| (?=(?:and|but|so|because|since|although|though|while|who|which|plus) )",
    re.IGNORECASE,
)
_LINK = re.compile(r"(?:(?:and|but|so|because|although|though|while|plus)\s+)*", re.IGNORECASE)
_WORD = re.compile(r"\w")


def phrases(text: str, within: Span) -> Iterator[Span]:
    """The smallest parts of a sentence that can hold a fact, without the words that link them."""
    start, stop = within
    gaps = [gap.span() for gap in _PHRASE_END.finditer(text, start, stop)]
    for end, following in [*gaps, (stop, stop)]:
        start, end = trimmed(text, (start, end))
        if link := _LINK.match(text, start, end):
            start = link.end()
        if _WORD.search(text, start, end):
            yield start, end
        start = following


def all_phrases(text: str) -> list[Span]:
    return [phrase for sentence in sentences(text) for phrase in phrases(text, sentence)]


def trimmed(text: str, span: Span) -> Span:
    start, end = span
    words = text[start:end]
    start = end - len(words.lstrip())
    return start, max(start, end - len(words) + len(words.rstrip(" \t\r\n.!,;")))


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def merged(text: str, spans: Iterable[Span]) -> list[Span]:
    """In order, with those that no word separates made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not _WORD.search(text, joined[-1][1], start):
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def without(text: str, spans: Iterable[Span]) -> str:
    kept, done = [], 0
    for start, end in merged(text, spans):
        kept.append(text[done:start])
        done = end
    return REMOVED.join([*kept, text[done:]])


def moved(text: str, span: Span, removed: Iterable[Span]) -> Span:
    """Where a span of the text lies in `without(text, removed)`. If it lost words, it takes in their mask."""
    start, end = span
    for first, last in reversed(merged(text, removed)):
        growth = len(REMOVED) - (last - first)
        start = start + growth if start >= last else min(start, first)
        end = max(end, last) + growth if end > first else end
    return start, end


def says_something(text: str) -> bool:
    """False if masking has left no words."""
    if REMOVED not in text:
        return bool(text.strip())
    return bool(all_phrases(text))
