"""How memories and the gate's answers look in JSON."""

from datetime import datetime
from typing import Any
from uuid import UUID

from typing_extensions import TypedDict

from apps.gate.proposals import Answer, Outcome
from apps.records.models import Memory


class SourceShape(TypedDict):
    kind: str
    id: str


class MemoryShape(TypedDict):
    id: UUID
    content: str
    category: str
    key: str | None
    scope: str | None
    status: str
    source: SourceShape
    confirmed: bool
    confidence: float
    importance: float
    metadata: dict[str, Any]
    observed_at: datetime
    created_at: datetime
    expires_at: datetime
    superseded_by: UUID | None


class GateAnswer(TypedDict):
    outcome: Outcome
    memory: MemoryShape | None
    reasons: list[str]
    message: str
    superseded: list[UUID]
    conflicts: list[UUID]


def memory_shape(memory: Memory) -> MemoryShape:
    return {
        "id": memory.id,
        "content": memory.content,
        "category": memory.category,
        "key": memory.key or None,
        "scope": memory.scope or None,
        "status": memory.status,
        "source": {"kind": memory.source_kind, "id": memory.source_id},
        "confirmed": memory.confirmed,
        "confidence": memory.confidence,
        "importance": memory.importance,
        "metadata": memory.metadata,
        "observed_at": memory.observed_at,
        "created_at": memory.created_at,
        "expires_at": memory.expires_at,
        "superseded_by": memory.superseded_by,
    }


def gate_answer(answer: Answer) -> GateAnswer:
    return {
        "outcome": answer.outcome,
        "memory": memory_shape(answer.memory) if answer.memory else None,
        "reasons": answer.reasons,
        "message": answer.message,
        "superseded": answer.superseded,
        "conflicts": answer.conflicts,
    }
