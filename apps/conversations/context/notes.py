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
from apps.records.models import Layer, Turn

RECALLED = 12
PASSAGES = 6
QUOTES = 3
QUOTES_CONSIDERED = 20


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


def quotes(
    actor: Actor, subject: Subject, conversation: str, question: Question, query: Query, shown: set[str]
) -> list[Item]:
    """The subject's earlier words in this conversation that share words with the question."""
    asked = question.model_copy(update={"layers": [Layer.TURNS], "limit": QUOTES_CONSIDERED})
    found = [
        item
        for item in search(actor, subject, asked, query).items
        if item.source["kind"] == "user" and item.content not in shown and "words" in item.why
    ]
    here = Turn.objects.filter(id__in=[item.id for item in found], conversation=conversation)
    wanted = set(here.values_list("id", flat=True))
    return [item for item in found if item.id in wanted][:QUOTES]
