"""Seals events into the chain in batches, so that writing an event takes no lock."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max
from django.utils import timezone

from apps.audit.chain import checkpoints, seals
from apps.audit.chain.models import Seal
from apps.audit.models import Event
from apps.core import sql
from apps.core.scope import system_scope

MOST_IN_A_SEAL = 20_000
PATIENCE_SECONDS = 5.0
_CHAIN_LOCK = 0x6175646974
# Leaves room for whatever another node had seen of a discarded tail, and this one had not.
_ROOM_AFTER_A_RESTORE = 1_000_000_000

LAST_ID_GIVEN = "coalesce(pg_sequence_last_value(pg_get_serial_sequence('audit_event', 'id')), 0)"
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND relation = 'audit_event'::regclass AND mode = 'RowExclusiveLock' AND granted
      AND pid IS DISTINCT FROM pg_backend_pid()
"""


class SealStatus(NamedTuple):
    sealed_at: datetime | None
    upto: int
    waiting_since: datetime | None  # the time of the tenant's first event that has no seal yet

    @property
    def is_late(self) -> bool:
        return bool(self.waiting_since and (timezone.now() - self.waiting_since).total_seconds() > 60)


def seal_events() -> int:
    """Seals all that has been committed, and counts it. Safe to run twice at once."""
    with system_scope():
        settled = _settled_id()
    total = 0
    while True:
        with chain_head() as head:
            after = head.upto if head else 0
            waiting = Event.objects.filter(id__gt=after, id__lte=settled).order_by("id")[:MOST_IN_A_SEAL]
            if (upto := waiting.aggregate(last=Max("id"))["last"]) is None:
                return total
            total += add_seal(head, upto).events


def seal_restore(last_event_known: int) -> None:
    """Signs that the chain goes on from a backup. No seal's number or event's id is ever used twice."""
    with chain_head() as head:
        highest = max(last_event_known, checkpoints.last().upto, sql.row(f"SELECT {LAST_ID_GIVEN}")[0])
        upto = highest + _ROOM_AFTER_A_RESTORE
        sql.run("SELECT setval(pg_get_serial_sequence('audit_event', 'id'), %s::bigint)", [upto])
        add_seal(head, upto, restored=True)


def seal_status(tenant_id: UUID) -> SealStatus:
    """Call it in the tenant's scope."""
    head = seals.latest()
    upto = head.upto if head else 0
    waiting = Event.objects.filter(tenant_id=tenant_id, id__gt=upto).order_by("id")
    return SealStatus(head.at if head else None, upto, waiting.values_list("at", flat=True).first())


@contextmanager
def chain_head() -> Iterator[Seal | None]:
    """A transaction in which nobody else extends the chain."""
    with system_scope():
        sql.run("SELECT pg_advisory_xact_lock(%s::bigint)", [_CHAIN_LOCK])
        yield seals.latest()


def add_seal(head: Seal | None, upto: int, *, restored: bool = False, trimming: Seal | None = None) -> Seal:
    seal = Seal(at=timezone.now(), upto=upto, restored=restored)
    seal.follows, seal.previous, seal.after = (
        (head.number, seals.hash_of(head), head.upto) if head else (0, "", 0)
    )
    if trimming:
        seal.trimmed_seal, seal.trimmed_event = trimming.number, trimming.upto
    else:
        seal.trimmed_seal, seal.trimmed_event = (head.trimmed_seal, head.trimmed_event) if head else (0, 0)
    # If the tail has been cut, its checkpoints keep their numbers and go on showing that.
    seal.number = max(seal.follows, checkpoints.last().number) + (_ROOM_AFTER_A_RESTORE if restored else 1)
    seal.events, seal.digest = seals.summarise(seal.after, upto)
    seals.sign(seal)
    seal.save(force_insert=True)
    return seal


def _settled_id() -> int:
    """An id up to which no event can still appear, or 0 while a slow transaction may hold one.

    A transaction locks the table before it draws an id. So whoever has drawn one of the ids given out so
    far has either ended, or is among the present holders of that lock.
    """
    given = int(sql.row(f"SELECT {LAST_ID_GIVEN}")[0])
    deadline = time.monotonic() + PATIENCE_SECONDS
    writers = set(sql.rows(_WRITERS))
    while writers:
        if time.monotonic() > deadline:
            return 0
        time.sleep(0.02)
        writers &= set(sql.rows(_WRITERS))
    return given
