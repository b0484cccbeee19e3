"""State changes of a subject's memories, written together with their audit events."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.audit import events
from apps.audit.models import Event
from apps.core import sql
from apps.records.deletion import remove_derived, remove_words_of
from apps.records.forgetting import resting_on, traceable_among
from apps.records.models import LIVE, Conflict, EndReason, Memory, Status
from apps.records.quotes import Ended
from apps.records.search_data import SEARCH_FIELDS

_FIXED = ("id", "tenant_id", "subject_id", "revision", *SEARCH_FIELDS)
_STATE_FIELDS = tuple(field.attname for field in Memory._meta.concrete_fields if field.attname not in _FIXED)


class Changes:
    """Gathers changes in memory while the subject is locked, so that a batch takes a few statements."""

    def __init__(self, actor: Actor, subject: Subject) -> None:
        self.actor = actor
        self.subject = subject
        self.now = timezone.now()
        self._new: list[Model] = []
        self._changed: dict[UUID, Memory] = {}
        self._reworded: list[Memory] = []
        self._conflicts: list[Conflict] = []
        self._settled: set[UUID] = set()
        self._events: list[Event] = []

    def add(self, row: Model) -> None:
        self._new.append(row)

    def changed(self, memory: Memory) -> None:
        if not memory._state.adding:
            self._changed[memory.id] = memory

    def reworded(self, memory: Memory) -> None:
        self._reworded.append(memory)
        self.changed(memory)

    def note(self, action: str, object_id: UUID | None = None, **details: object) -> None:
        self._events.append(events.event(self.actor, action, self.subject.id, object_id, **details))

    def supersede(self, old: Memory, successor: Memory) -> None:
        self.retire(old, successor)
        self.note("memory.replaced", old.id, by=successor.id)

    def retire(self, old: Memory, successor: Memory) -> None:
        """Makes `old` part of its successor's history."""
        # What was paused must not come back through a question about the past.
        old.valid_until = successor.observed_at if old.status == Status.ACTIVE else old.observed_at
        old.status, old.awaiting, old.answer_by = Status.SUPERSEDED, "", None
        old.superseded_by, old.ended_at = successor.id, self.now
        self.changed(old)
        self.settle_conflicts(old)

    def raise_conflict(self, first: Memory, second: Memory) -> None:
        older, newer = sorted([first, second], key=lambda memory: memory.observed_at)
        conflict = Conflict(
            tenant_id=older.tenant_id, subject=self.subject, older_id=older.id, newer_id=newer.id
        )
        self._conflicts.append(conflict)
        self.note("memory.conflicted", newer.id, other=older.id)

    def settle_conflicts(self, memory: Memory) -> None:
        self._conflicts = [
            each for each in self._conflicts if memory.id not in (each.older_id, each.newer_id)
        ]
        if not memory._state.adding:
            self._settled.add(memory.id)

    def write(self) -> None:
        edited = [memory.id for memory in self._reworded]
        before = list(Memory.objects.filter(id__in=edited)) if edited else []
        if self._settled:
            _drop_conflicts(self._settled)
        # Those that give up a key go first, or the constraint on live keys would see two values.
        changed = self._changed.values()
        sql.update([memory for memory in changed if memory.status not in LIVE], _STATE_FIELDS)
        sql.update([memory for memory in changed if memory.status in LIVE], _STATE_FIELDS)
        sql.update(self._reworded, SEARCH_FIELDS)
        events.store(self._events, [*self._new, *self._conflicts])
        self._follow_through(before)

    def _follow_through(self, before_edits: Sequence[Memory]) -> None:
        """What was corrected leaves its turns, and nothing derived stands on a fact that is out of use."""
        gists = {memory.id: bytes(memory.gist) for memory in self._reworded}
        remove_words_of(
            self.actor, [Ended.of(old) for old in before_edits if bytes(old.gist) != gists[old.id]]
        )
        touched = [*self._changed.values(), *(row for row in self._new if isinstance(row, Memory))]
        unused = [memory for memory in touched if memory.status != Status.ACTIVE or memory.id in gists]
        remove_derived(self.actor, resting_on([Ended.of(memory) for memory in unused]))


def revoke_memories(actor: Actor, memory_ids: Collection[UUID], reason: EndReason) -> list[UUID]:
    """Takes memories out of use until they are purged. The caller holds their subjects' locks.

    Gives the ids of those that had not been revoked already.
    """
    # The grace period runs from the expiry, however late the sweep notices it.
    ended = "least(memory.expires_at, %(now)s)"
    revoked_ids = events.record_each(
        actor,
        "memory.expired" if reason is EndReason.EXPIRED else "memory.revoked",
        "SELECT subject_id, id, jsonb_build_object('category', category, 'reason', end_reason) FROM changed",
        {"ids": list(memory_ids), "reason": reason.value, "now": timezone.now(), "tenant": actor.tenant_id},
        changes=f"""
        UPDATE records_memory AS memory
        SET status = 'revoked', awaiting = '', answer_by = NULL, end_reason = %(reason)s, ended_at = {ended},
            purge_at = {ended} + make_interval(days => category.grace_days),
            embedding = NULL, embedded_by = 0, terms = ''
        FROM policy_category AS category
        WHERE memory.id = ANY(%(ids)s) AND memory.status <> 'revoked'
          AND category.tenant_id = %(tenant)s AND category.slug = memory.category
        RETURNING memory.id, memory.subject_id, memory.category, memory.end_reason
        """,
    )
    _drop_conflicts(revoked_ids)
    remove_words_of(actor, traceable_among(revoked_ids))
    return revoked_ids


def _drop_conflicts(memory_ids: Collection[UUID]) -> None:
    statement = "DELETE FROM records_conflict WHERE older_id = ANY(%(ids)s) OR newer_id = ANY(%(ids)s)"
    sql.run(statement, {"ids": list(memory_ids)})
