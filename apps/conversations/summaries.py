"""Typed summaries of conversations."""

from apps.accounts.models import Subject
from apps.records.access import usable_memories_of
from apps.records.models import Layer, Memory

MAX_LINES = 60


def summary_of(subject: Subject, conversation: str) -> list[Memory]:
    """The latest usable lines, the oldest first, typed by `metadata["type"]`. Call it inside a scope."""
    lines = usable_memories_of(subject).filter(layer=Layer.SUMMARIES, source_id=conversation)
    return list(lines.order_by("-observed_at", "-id")[:MAX_LINES])[::-1]
