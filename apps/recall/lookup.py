"""Reads memories by id, key or status, with no ranking."""

from uuid import UUID

from django.db.models import Q, QuerySet

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, not_found, reading_subject
from apps.audit import events
from apps.audit.models import Request
from apps.core.paging import page_of
from apps.records.access import get_memory, history_of, memories_of, usable_memories_of
from apps.records.models import Layer, Memory, Status


def list_memories(
    actor: Actor,
    who: Who,
    *,
    key: str | None = None,
    scope: str | None = None,
    source_id: str | None = None,
    status: Status = Status.ACTIVE,
    after: UUID | None = None,
    limit: int = 100,
) -> tuple[list[Memory], UUID | None]:
    """A page of memories, the oldest first, and the `after` of the next page."""
    actor.require(Can.READ)
    with reading_subject(actor, who) as subject:
        if subject is None:
            return [], None
        memories = listable(actor, subject, status, by_key=key is not None)
        wanted = {"key": key, "scope": scope, "source_id": source_id, "id__gt": after}
        memories = memories.filter(**{name: value for name, value in wanted.items() if value is not None})
        page, last = page_of(memories.order_by("id"), limit, lambda memory: memory.id)
        _log(actor, subject, page, used=key is not None)
    return page, last


def memories_where(
    actor: Actor, who: Who, condition: Q | None, offset: int, limit: int
) -> tuple[int, list[Memory]]:
    """How many usable facts meet the condition, and a page of them."""
    actor.require(Can.READ)
    with reading_subject(actor, who) as subject:
        if subject is None:
            return 0, []
        memories = usable_memories_of(subject).filter(condition or Q(), layer=Layer.MEMORIES).order_by("id")
        page = list(memories[offset : offset + limit])
        _log(actor, subject, page, used=False)
        return memories.count(), page


def read_memory(actor: Actor, who: Who, memory_id: UUID) -> tuple[Memory, list[Memory]]:
    """The memory and its earlier versions, the latest first."""
    actor.require(Can.READ)
    with reading_subject(actor, who) as subject:
        memory = get_memory(subject, memory_id)
        assert subject is not None
        near_a_model = actor.kind is ActorKind.SUBJECT_TOKEN
        if near_a_model and not usable_memories_of(subject).filter(id=memory_id).exists():
            raise not_found()
        _log(actor, subject, [memory], used=False)
        return memory, [] if near_a_model else history_of(memory)


def listable(actor: Actor, subject: Subject, status: Status, *, by_key: bool = False) -> QuerySet[Memory]:
    """A model, and a look-up by key, get only what may be used. An app's plain list shows all that's kept."""
    if actor.kind is ActorKind.SUBJECT_TOKEN or (by_key and status == Status.ACTIVE):
        return usable_memories_of(subject).filter(status=status)
    if status == Status.REVOKED:
        return Memory.objects.filter(subject=subject, status=status)
    return memories_of(subject).filter(status=status)


def _log(actor: Actor, subject: Subject, memories: list[Memory], *, used: bool) -> None:
    event = events.event(actor, "memories.read", subject.id, returned=len(memories))
    if not used and actor.kind is not ActorKind.SUBJECT_TOKEN:
        events.store([event])
        return
    request = Request(
        tenant_id=actor.tenant_id,
        subject_id=subject.id,
        api_key_id=actor.api_key_id,
        kind=Request.Kind.LOOKUP,
        returned=[memory.id for memory in memories],
    )
    event.object_id = request.id
    events.store([event], [request])
