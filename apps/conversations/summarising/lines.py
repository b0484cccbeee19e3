"""A line of a typed summary, and the check that it passes before it is proposed."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from typing import Any
from uuid import UUID

from apps.conversations.extraction.grounding import distortion
from apps.conversations.extraction.patterns import spelled_out
from apps.conversations.said import Passage
from apps.conversations.summarising import cues
from apps.core.dates import periods_in
from apps.core.sentences import sentences
from apps.records.quotes import terms_of

THE_USER = "the user"


class LineType(StrEnum):
    DECISION = "decision"
    QUESTION = "question"
    ANSWER = "answer"
    ACTION = "action"
    CONSTRAINT = "constraint"
    UNCERTAIN = "uncertain"


_LABELS = {LineType.QUESTION: "Open question", LineType.UNCERTAIN: "Not settled"}


@dataclass(frozen=True, repr=False)
class Line:
    type: LineType
    text: str
    sources: tuple[Passage, ...]  # in the order said
    owner: str = ""
    due: date | None = None
    replaces: UUID | None = None  # as an LLM sees it

    @property
    def content(self) -> str:
        """Says what it is even where its metadata is not shown."""
        details = ", ".join(filter(None, [self.owner, f"due {self.due}" if self.due else ""]))
        label = _LABELS.get(self.type, self.type.capitalize())
        return f"{label} ({details}): {self.text}" if details else f"{label}: {self.text}"

    @property
    def metadata(self) -> dict[str, Any]:
        turns = list(dict.fromkeys(source.said.turn.outside_id for source in self.sources))
        action = {"owner": self.owner, "due": self.due and str(self.due)} if self.owner else {}
        return {"type": self.type.value, **action, "turns": turns}


def due_dates(passage: Passage) -> list[date]:
    """The last day of each period that the passage names."""
    return [period.end - timedelta(1) for period in periods_in(*passage.quote)]


def fault_of(line: Line) -> str | None:
    """The code of what is wrong with a line, held against the turns that it cites."""
    if not any(source.said.by_user for source in line.sources):
        return "not_from_user"
    if fault := distortion(line.text, [source.quote for source in line.sources]):
        return fault
    if line.due and all(line.due not in due_dates(source) for source in line.sources):
        return "changed_date"
    if (line.type is LineType.ACTION or line.owner) and not any(
        _names(each, line.owner) for each in line.sources
    ):
        return "missing_owner"
    if line.type is LineType.DECISION:
        return None if _decided(line) else "not_decided"
    if line.type in (LineType.QUESTION, LineType.UNCERTAIN):
        return None
    # A quote may have been cut short of the "maybe" before it.
    firm = all(each.said.by_user and not cues.TENTATIVE.search(_sentence_of(each)) for each in line.sources)
    return None if firm or _approved(line) else "not_decided"


def _names(source: Passage, owner: str) -> bool:
    speaks_for_self = source.said.by_user and cues.FIRST_PERSON.search(source.words)
    if speaks_for_self and owner.casefold() in (THE_USER, source.said.turn.speaker.casefold() or THE_USER):
        return True
    return bool(terms_of(owner)) and terms_of(owner) <= terms_of(source.words)


def _decided(line: Line) -> bool:
    subject = terms_of(line.text)
    return _approved(line) or any(
        source.said.by_user and cues.decides(_sentence_of(source)) and subject & terms_of(source.words)
        for source in line.sources
    )


def _approved(line: Line) -> bool:
    """The user's yes counts for the turn just before it."""
    last = line.sources[-1].said
    follows = any(source.said is last.before for source in line.sources)
    return last.by_user and follows and cues.approval_in(last.words) is not None


def _sentence_of(source: Passage) -> str:
    first, last = source.span
    around = [span for span in sentences(source.said.words) if span[0] < last and first < span[1]]
    return spelled_out(source.said.words[around[0][0] : around[-1][1]]) if around else ""
