"""Opens the transaction in which row-level security lets some rows be seen. Outside one, none are.

Querysets are lazy: evaluate them, and render the templates that use them, before the block ends.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.db import connection, transaction
from django.db.models import Model

from apps.core import sql

EVERY_TENANT = "*"

# A condition that opens the system scope for one statement outside any transaction, in a single round trip.
# PostgreSQL tests it once, before it reads any row; were it to do otherwise, the statement would find none.
ACROSS_TENANTS = f"(SELECT set_config('memory.tenant', '{EVERY_TENANT}', true)) IS NOT NULL"

_current: ContextVar[tuple[str, str] | None] = ContextVar("scope", default=None)


def subject_scope(tenant_id: UUID, subject_id: UUID) -> AbstractContextManager[None]:
    """One subject's rows, and the tenant's rows that are about nobody (policy, documents)."""
    return _scope((tenant_id.hex, subject_id.hex))


def tenant_scope(tenant_id: UUID) -> AbstractContextManager[None]:
    """Every row of one tenant: for staff, and for finding a subject."""
    return _scope((tenant_id.hex, ""))


def system_scope() -> AbstractContextManager[None]:
    """Every row: for finding a credential, and for scheduled jobs."""
    return _scope((EVERY_TENANT, ""))


def select_and_narrow[Row: Model](subjects: type[Row], rest: str, parameters: sql.Parameters) -> Row | None:
    """Finds one subject, and in the same round trip turns the open block into that subject's scope."""
    found = sql.select(subjects, rest, parameters, also="set_config('memory.subject', id::text, true)")
    if not found:
        return None
    tenant, _ = _current.get() or ("", "")
    _current.set((tenant, found[0].pk.hex))
    return found[0]


@contextmanager
def _scope(wanted: tuple[str, str]) -> Iterator[None]:
    # What runs on a commit is still inside the block, but no longer in its transaction.
    outer = _current.get() if connection.in_atomic_block else None
    token = _current.set(wanted)
    try:
        # An inner block is a savepoint, and rolling back to it also brings the outer scope back.
        with transaction.atomic():
            if wanted != outer:
                _apply(wanted)
            yield
            if _current.get() != outer and connection.savepoint_ids:
                _apply(outer or ("", ""))
    finally:
        _current.reset(token)


def _apply(scope: tuple[str, str]) -> None:
    # Both values are UUIDs or constants.
    sql.command("SET LOCAL memory.tenant = '{}'; SET LOCAL memory.subject = '{}'".format(*scope))
