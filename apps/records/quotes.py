"""Finds a memory's words in turns: where it was said, where it was said again, and the assistant's echo."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from apps.core.sentences import Span, sentences
from apps.core.terms import search_terms, term_number
from apps.core.text import REMOVED
from apps.records.citations import REFLECTION
from apps.records.models import Citation, Layer, Memory, Turn
from apps.records.passages import all_phrases, overlap, phrases
from apps.records.search_data import TERM_TYPE

ECHO_WITHIN = 2  # turns after the source
_TOGETHER = timedelta(days=1)
_SHARE_OF_A_REPEAT = 0.75
# Not in the turn: extraction writes dates out.
_DATE = re.compile(r"(?:the week(?:end)? of )?\d{4}-\d\d-\d\d")
_TYPE_OF_LINE = re.compile(r"^[A-Z][a-z ]{2,16}(?: \([^)]{1,150}\))?: ")
_PERSONAL = re.compile(r"\b(?:I|im|my|we|our|you|your|user)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|dont|quit|left|stopped)\b|n['’]t\b", re.IGNORECASE)
_FILLERS = frozenset(search_terms("now currently still actually always usually recently please called named"))
_COMMON = frozenset(
    search_terms(
        """like love prefer enjoy hate dislike live work use name favourite favorite want need go get got
        make take play keep never longer new year old every day time let one two good thing lot move"""
    )
)


def terms_of(text: str) -> frozenset[str]:
    return frozenset(search_terms(text)) - _FILLERS


def telling(terms: frozenset[str]) -> frozenset[str]:
    """Those that say what a statement is about: "tea" in "I like tea"."""
    return terms - _COMMON or terms


def denies(text: str) -> bool:
    return bool(_DENIAL.search(text))


class Wording:
    def __init__(self, statement: str) -> None:
        self.terms = terms_of(_DATE.sub(" ", statement))
        self.telling = telling(self.terms)
        self._denies = denies(statement)

    def may_be_in(self, stored_terms: bytes) -> bool:
        """A quick look, before a text is read."""
        return any(number in stored_terms for number in self._numbers)

    def repeats(self, text: str) -> list[Span]:
        """The phrases that make the same statement, in whatever order and person."""
        found = []
        for start, end in sentences(text):
            shared = self.terms & terms_of(text[start:end])
            whole = len(shared) >= _SHARE_OF_A_REPEAT * len(self.terms) or len(shared & self.telling) >= max(
                2, len(self.telling)
            )
            # One word in common is a repeat only in a statement about somebody.
            about = len(self.terms) > 1 or (text[end - 1] != "?" and _PERSONAL.search(text, start, end))
            if shared and whole and about:
                parts = self._covering(text, list(phrases(text, (start, end))))
                if parts and self._denies == any(denies(text[slice(*part)]) for part in parts):
                    found += parts
        return found

    def closest(self, text: str) -> list[Span]:
        """In a text known to be the source: the fewest phrases that hold the words they share."""
        return self._covering(text, all_phrases(text))

    def mentions(self, text: str) -> list[Span]:
        return [part for part in all_phrases(text) if self.telling & terms_of(text[slice(*part)])]

    def _covering(self, text: str, parts: Sequence[Span]) -> list[Span]:
        held = {part: terms_of(text[slice(*part)]) & self.terms for part in parts}
        missing, chosen = set(self.telling), []
        for part in sorted(held, key=lambda part: -len(held[part])):
            if held[part] & missing or held[part] == self.terms != set():
                chosen.append(part)
                missing -= held[part]
        return chosen

    @cached_property
    def _numbers(self) -> list[bytes]:
        return [np.array(term_number(term), TERM_TYPE).tobytes() for term in self.telling]


class Ended(NamedTuple):
    """A memory that is gone or out of use. The fields are columns of its table."""

    id: UUID
    subject_id: UUID
    layer: str
    content: str
    gist: bytes
    source_id: str
    created_at: datetime
    expires_at: datetime

    @classmethod
    def of(cls, memory: Memory) -> Ended:
        return cls(*(getattr(memory, name) for name in cls._fields))


ENDED_COLUMNS = ", ".join(f"memory.{name}" for name in Ended._fields)


@dataclass(frozen=True)
class Tracer:
    """Traces memories through some of one subject's turns, which have their `terms` loaded."""

    turns: Sequence[Turn]
    citations: Sequence[Citation]
    layers_in_use: dict[UUID, str]  # for the usable memories among those that cite
    shared_ids: Collection[str]  # the turn ids that several conversations use

    def words_of(self, memory: Ended, *, repeats: bool) -> dict[UUID, list[Span]]:
        """By turn. Words that another memory rests on are left, unless they are this fact's own source."""
        if memory.source_id == REFLECTION:
            return {}
        is_fact = memory.layer == Layer.MEMORIES
        wording = Wording(memory.content if is_fact else _TYPE_OF_LINE.sub("", memory.content))
        found: dict[UUID, list[Span]] = defaultdict(list)
        own = self._by_memory.get(memory.id, [])
        for turn_id, citations in grouped(own, "turn_id").items():
            found[turn_id] += [(citation.start, citation.end) for citation in citations]
        certain = {turn_id: list(spans) for turn_id, spans in found.items()} if is_fact else {}
        for turn in self._by_outside_id.get(memory.source_id, []) if is_fact and not own else []:
            found[turn.id] += wording.closest(turn.content) or self._in_other_words(memory, turn)
        mentioning = (
            [turn for turn in self.turns if wording.may_be_in(bytes(turn.terms))] if repeats or found else []
        )
        for turn in mentioning if repeats else []:
            found[turn.id] += wording.repeats(turn.content)
        said = {(turn.conversation, turn.position) for turn in self._with_words(found) if turn.role == "user"}
        for turn in mentioning if is_fact else []:
            earlier = {(turn.conversation, turn.position - back) for back in range(1, ECHO_WITHIN + 1)}
            if turn.role != "user" and earlier & said:
                found[turn.id] += wording.mentions(turn.content)
        return {
            turn.id: [*certain.get(turn.id, []), *self._unshared(turn, found[turn.id], memory)]
            for turn in self._with_words(found)
        }

    def _in_other_words(self, memory: Ended, turn: Turn) -> list[Span]:
        """All of a turn that shares no word with its memory, if no other turn can have been meant and the
        words have not been removed already."""
        meant = (
            turn.outside_id not in self.shared_ids and abs(turn.created_at - memory.created_at) < _TOGETHER
        )
        return all_phrases(turn.content) if meant and REMOVED not in turn.content else []

    def _with_words(self, found: dict[UUID, list[Span]]) -> list[Turn]:
        return [self._by_id[turn_id] for turn_id, spans in found.items() if spans and turn_id in self._by_id]

    def _unshared(self, turn: Turn, spans: Iterable[Span], memory: Ended) -> list[Span]:
        # A summary line does not keep a fact's words: it falls with them.
        keeping = (Layer.MEMORIES, memory.layer)
        kept = [
            (citation.start, citation.end)
            for citation in self._by_turn.get(turn.id, [])
            if citation.memory_id != memory.id and self.layers_in_use.get(citation.memory_id) in keeping
        ]
        return [span for span in spans if not any(overlap(span, other) for other in kept)]

    @cached_property
    def _by_id(self) -> dict[UUID, Turn]:
        return {turn.id: turn for turn in self.turns}

    @cached_property
    def _by_outside_id(self) -> dict[str, list[Turn]]:
        return grouped(self.turns, "outside_id")

    @cached_property
    def _by_memory(self) -> dict[UUID, list[Citation]]:
        return grouped(self.citations, "memory_id")

    @cached_property
    def _by_turn(self) -> dict[UUID, list[Citation]]:
        return grouped(self.citations, "turn_id")


def grouped[Row](rows: Iterable[Row], attribute: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(getattr(row, attribute), []).append(row)
    return groups
