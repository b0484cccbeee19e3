"""Finds a step's due rows and handles them a batch at a time. Only the rows' own state says what is left to
do, so a crash loses nothing and two sweeps never handle one row twice."""

import struct
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from itertools import islice
from uuid import UUID

from django.utils import timezone

from apps.accounts.actors import Actor
from apps.core import sql
from apps.retention.sweep.steps import Step

BATCH = 2000
READ_AHEAD = 500_000
STRETCH = 20_000  # rows, whose pages fit in the embedded server's buffers
MOST_COUNTED = 100_000
_ID_AND_OWNER = struct.Struct("16s16s")


def tenants_with_work(step: Step, now: datetime) -> list[UUID]:
    statement = (
        f"SELECT tenant.id FROM accounts_tenant AS tenant, LATERAL (SELECT FROM {step.table} AS due"
        f" WHERE {step.condition('tenant.id')} ORDER BY {step.column} LIMIT 1) AS first"
    )
    return [tenant_id for (tenant_id,) in sql.rows(statement, {"cutoff": now - step.after})]


def count_due(step: Step, tenant_id: UUID, by: datetime) -> int:
    """Stops at `MOST_COUNTED`."""
    due = f"SELECT FROM {step.table} AS due WHERE {step.condition()} LIMIT {MOST_COUNTED}"
    parameters = {"tenant": tenant_id, "cutoff": by - step.after}
    return int(sql.row(f"SELECT count(*) FROM ({due}) AS counted", parameters)[0])


def longest_wait(step: Step, tenant_id: UUID, now: datetime) -> timedelta:
    cutoff = now - step.after
    oldest = f"SELECT {step.column} FROM {step.table} AS due WHERE {step.condition()} ORDER BY 1 LIMIT 1"
    found = sql.row(oldest, {"tenant": tenant_id, "cutoff": cutoff})
    return cutoff - found[0] if found else timedelta()


class Batches:
    """One step's due rows in one tenant. It reads ahead, and works through the table a stretch at a time:
    a page that is visited again after a checkpoint is written to the WAL in full again. Within a stretch it
    goes by subject, so that a batch locks few of them."""

    def __init__(self, actor: Actor, step: Step) -> None:
        self._actor = actor
        self._step = step
        self._ahead: Iterator[tuple[UUID, UUID]] = iter(())

    def handle_next(self) -> int | None:
        """How many rows it handled, or None if none is due. Call it in a transaction of its own."""
        step = self._step
        parameters = {"tenant": self._actor.tenant_id, "cutoff": timezone.now() - step.after}
        due = f"FROM {step.table} AS due WHERE {step.condition()} ORDER BY {step.column}"
        if not step.owner:
            # No subject's lock guards these rows. They take their own, so that two sweeps share them out.
            found = sql.rows(f"SELECT id {due} LIMIT {BATCH} FOR UPDATE SKIP LOCKED", parameters)
            return self._handle([row_id for (row_id,) in found]) if found else None
        if not (batch := list(islice(self._ahead, BATCH))):
            self._ahead = _read_ahead(step.owner, due, parameters)
            batch = list(islice(self._ahead, BATCH))
        if not batch:
            return None
        locked = _lock_some({owner for _, owner in batch})
        # Until its subject was locked, a row could be renewed, decided, deleted or swept by another.
        (still_due,) = sql.row(
            f"SELECT array_agg(id) FILTER (WHERE {step.condition()})"
            f" FROM {step.table} AS due WHERE id = ANY(%(ids)s)",
            parameters | {"ids": [row_id for row_id, owner in batch if owner in locked]},
        )
        return self._handle(still_due) if still_due else 0

    def _handle(self, ids: list[UUID]) -> int:
        if self._step.handle is None:
            return sql.run(f"DELETE FROM {self._step.table} WHERE id = ANY(%s)", [ids])
        if not (handled := self._step.handle(self._actor, ids)):
            raise RuntimeError(f"The sweep's step {self._step.name} cannot handle rows that are due.")
        return handled


def _read_ahead(owner: str, due: str, parameters: Mapping[str, object]) -> Iterator[tuple[UUID, UUID]]:
    """The ids of rows and of their subjects. They wait packed, since objects take seven times the memory."""
    (packed,) = sql.row(
        f"""
        SELECT string_agg(pair, '' ORDER BY place / {STRETCH}, owner) FROM (
            SELECT uuid_send(id) || uuid_send(owner) AS pair, owner,
                row_number() OVER (ORDER BY ctid) AS place
            FROM (SELECT ctid, id, {owner} AS owner {due} LIMIT {READ_AHEAD}) AS oldest
        ) AS placed
        """,
        parameters,
    )
    for row_id, subject_id in _ID_AND_OWNER.iter_unpack(packed or b""):
        yield UUID(bytes=row_id), UUID(bytes=subject_id)


def _lock_some(subject_ids: Collection[UUID]) -> set[UUID]:
    """Takes those that are free. It waits only while it holds none, so it cannot be part of a deadlock."""
    lock = "SELECT id FROM accounts_subject WHERE id = ANY(%s) FOR NO KEY UPDATE"
    locked = sql.rows(f"{lock} SKIP LOCKED", [list(subject_ids)]) or sql.rows(lock, [[min(subject_ids)]])
    return {subject_id for (subject_id,) in locked}
