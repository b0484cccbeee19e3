"""Finds a subject's memories without revealing whether others exist. Call inside the subject's scope."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Aggregate, BinaryField, Q, QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor, ActorKind
from apps.accounts.models import Subject
from apps.accounts.subjects import not_found
from apps.core import sql
from apps.records.models import SEARCH_DATA, Conflict, Memory, Status


def memories_of(subject: Subject) -> QuerySet[Memory]:
    """Those that have neither expired nor been revoked, whether or not a sweep has run."""
    return Memory.objects.filter(subject=subject, expires_at__gt=timezone.now()).exclude(
        status=Status.REVOKED
    )


def usable_memories_of(subject: Subject) -> QuerySet[Memory]:
    """Those that an assistant may be told."""
    active = memories_of(subject).filter(status=Status.ACTIVE).exclude(category__in=subject.paused_categories)
    return active if subject.memory_enabled else active.none()


def packed_ids(subject: Subject, condition: Q) -> bytes:
    """The ids of memories that meet a condition, 16 bytes each: thousands of UUID objects are slow."""
    packed = Aggregate(
        "id", template="string_agg(uuid_send(%(expressions)s), '')", output_field=BinaryField()
    )
    return bytes(Memory.objects.filter(condition, subject=subject).aggregate(ids=packed)["ids"] or b"")


def get_memories(subject: Subject | None, memory_ids: Collection[UUID]) -> list[Memory]:
    """All of them, in any status, or NotFound."""
    found = Memory.objects.filter(subject=subject, id__in=memory_ids) if subject else Memory.objects.none()
    if len(found) != len(set(memory_ids)):
        raise not_found()
    return list(found)


def get_memory(subject: Subject | None, memory_id: UUID) -> Memory:
    return get_memories(subject, [memory_id])[0]


def require_reach(actor: Actor, subject: Subject, memory_ids: Collection[UUID]) -> None:
    """A subject token may change what is in use, and held guesses. Whatever else the subject keeps, it cannot
    see, and so must not be able to reword or delete."""
    if actor.kind is ActorKind.SUBJECT_TOKEN:
        guesses = memories_of(subject).filter(status=Status.PENDING, confirmed=False)
        if (usable_memories_of(subject) | guesses).filter(id__in=memory_ids).count() != len(set(memory_ids)):
            raise not_found()


def past_of_paused(subject: Subject) -> bytes:
    """The packed ids of what paused memories said before, which may be the very same words."""
    paused = Q(status=Status.PAUSED) | Q(stays_paused=True)
    versions = earlier_versions(Memory.objects.filter(paused, subject=subject).values_list("id", flat=True))
    return b"".join(version.id.bytes for version in versions)


def earlier_versions(memory_ids: Iterable[UUID]) -> list[Memory]:
    """Everything that these memories replaced, directly or not, the latest first. It may have expired."""
    return sql.select(
        Memory,
        """WHERE id = ANY(ARRAY(
            WITH RECURSIVE earlier AS (
                SELECT id FROM records_memory WHERE superseded_by = ANY(%s)
                UNION SELECT older.id FROM records_memory AS older JOIN earlier ON superseded_by = earlier.id
            ) SELECT id FROM earlier
        )) ORDER BY ended_at DESC, id DESC""",
        [list(memory_ids)],
        without=SEARCH_DATA,
    )


def history_of(memory: Memory) -> list[Memory]:
    now = timezone.now()
    versions = earlier_versions([memory.id])
    return [
        version for version in versions if version.status == Status.SUPERSEDED and version.expires_at > now
    ]


def latest_version(memory: Memory) -> Memory:
    while memory.superseded_by and (successor := Memory.objects.filter(id=memory.superseded_by).first()):
        memory = successor
    return memory


def open_conflicts(subject: Subject) -> QuerySet[Conflict]:
    now = timezone.now()
    unexpired = Q(older__expires_at__gt=now, newer__expires_at__gt=now)
    deferred = [f"{side}__{name}" for side in ("older", "newer") for name in SEARCH_DATA]
    return (
        Conflict.objects.filter(unexpired, subject=subject).select_related("older", "newer").defer(*deferred)
    )
