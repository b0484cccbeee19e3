"""Gathers what is remembered that belongs in one prompt."""

from dataclasses import dataclass, field

from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.conversations.summaries import summary_of
from apps.recall.items import memory_items
from apps.recall.live_state import overrule
from apps.recall.query import Query
from apps.recall.questions import Findings, Item, Question
from apps.recall.search import search
from apps.recall.standing import standing_items
from apps.records.models import Layer

RECALLED = 12
PASSAGES = 6


@dataclass(slots=True)
class Notes:
    """Each list has the most important first."""

    findings: Findings = field(default_factory=Findings)
    standing: list[Item] = field(default_factory=list)
    recalled: list[Item] = field(default_factory=list)
    passages: list[Item] = field(default_factory=list)


def gather(actor: Actor, subject: Subject | None, question: Question, query: Query) -> Notes:
    def find(limit: int, *layers: Layer) -> Findings:
        return search(actor, subject, question.model_copy(update={"layers": layers, "limit": limit}), query)

    own, documents = find(RECALLED, Layer.MEMORIES, Layer.SUMMARIES), find(PASSAGES, Layer.DOCUMENTS)
    notes = Notes(own, recalled=list(own.items), passages=documents.items)
    if subject:
        notes.standing = standing_items(subject, question)
        overrule(subject, notes.standing, question.state or {})
        ranked = {item.id for item in own.items}
        own.items += [
            item for item in notes.standing if item.live_value is not None and item.id not in ranked
        ]
    own.absorb(documents)
    return notes


def summary_items(subject: Subject, conversation: str, scope: str | None) -> list[Item]:
    """The latest first."""
    ids = [line.id for line in reversed(summary_of(subject, conversation)) if line.scope in ("", scope)]
    items = memory_items(ids, timezone.now(), past=False) if ids else {}
    return [items[each] for each in ids if each in items]
