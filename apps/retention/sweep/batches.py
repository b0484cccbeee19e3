"""Finds a step's due rows and handles them a batch at a time. Only the rows' own state says what is left to
do, so a crash loses nothing and two sweeps never handle one row twice."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from apps.accounts.actors import Actor
from apps.core import sql
from apps.retention.sweep.steps import Step

BATCH = 1000
MOST_COUNTED = 100_000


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


def handle_batch(actor: Actor, step: Step, now: datetime) -> int | None:
    """How many rows it handled, or None if none is due. Call it in a transaction of its own."""
    parameters = {"tenant": actor.tenant_id, "cutoff": now - step.after}
    # Rows that no subject's lock guards take their own, so that two sweeps share them out.
    found = sql.rows(
        f"SELECT id, {step.owner or 'NULL'} FROM {step.table} AS due WHERE {step.condition()}"
        f" ORDER BY {step.column} LIMIT {BATCH} {'' if step.owner else 'FOR UPDATE SKIP LOCKED'}",
        parameters,
    )
    if not found:
        return None
    ids = [row_id for row_id, _ in found]
    if step.owner:
        locked = _lock_some({owner for _, owner in found})
        # Until its subject was locked, a row could be renewed, decided, deleted or swept by another.
        still_due = sql.rows(
            f"SELECT id, {step.condition()} FROM {step.table} AS due WHERE id = ANY(%(ids)s)",
            parameters | {"ids": [row_id for row_id, owner in found if owner in locked]},
        )
        ids = [row_id for row_id, is_due in still_due if is_due]
    if not ids:
        return 0
    if step.handle is None:
        return sql.run(f"DELETE FROM {step.table} WHERE id = ANY(%s)", [ids]).rowcount
    if not (handled := step.handle(actor, ids)):
        raise RuntimeError(f"The sweep's step {step.name} cannot handle rows that are due.")
    return handled


def _lock_some(subject_ids: Collection[UUID]) -> set[UUID]:
    """Takes those that are free. It waits only while it holds none, so it cannot be part of a deadlock."""
    lock = "SELECT id FROM accounts_subject WHERE id = ANY(%s) FOR NO KEY UPDATE"
    locked = sql.rows(f"{lock} SKIP LOCKED", [list(subject_ids)]) or sql.rows(lock, [[min(subject_ids)]])
    return {subject_id for (subject_id,) in locked}
