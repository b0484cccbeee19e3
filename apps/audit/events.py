"""Writes audit events, in the transaction of the change that they describe.

Webhooks and the ledger are derived from them here, and nowhere else.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from apps.audit import ledger
from apps.audit.models import Event
from apps.audit.outbox import queuing
from apps.core import sql


class Acting(Protocol):
    @property
    def tenant_id(self) -> UUID: ...
    @property
    def kind(self) -> str: ...
    @property
    def id(self) -> UUID | None: ...
    @property
    def has_webhooks(self) -> bool: ...


class _Server(NamedTuple):
    tenant_id: UUID = UUID(int=0)
    kind: str = "system"
    id: UUID | None = None
    has_webhooks: bool = False


SERVER = _Server()  # for what concerns no one tenant, in the system scope


def event(
    actor: Acting,
    action: str,
    subject_id: UUID | None = None,
    object_id: UUID | None = None,
    **details: object,
) -> Event:
    """An event for `store`. Details are ids, codes and numbers, never anybody's words."""
    made = sql.new(
        Event,
        tenant_id=actor.tenant_id,
        action=action,
        actor_kind=actor.kind,
        actor_id=actor.id,
        subject_id=subject_id,
        object_id=object_id,
        details=details,
    )
    made.announced = _is_announced(actor, action)
    return made


def store(events: Sequence[Event], along_with: Iterable[Model] = ()) -> None:
    """Inserts one tenant's events, and in the same statement any new rows that belong with them."""
    rows = [*along_with, *events]
    if announced := [each for each in events if each.announced]:
        rows += queuing.deliveries_for(announced)
    sql.insert(rows)
    if times := [each.at for each in events if each.action in ledger.ACTIONS]:
        ledger.copy_after_commit(events[0].tenant_id, min(times), max(times))


def record(
    actor: Acting,
    action: str,
    subject_id: UUID | None = None,
    object_id: UUID | None = None,
    **details: object,
) -> None:
    store([event(actor, action, subject_id, object_id, **details)])


def record_each(
    actor: Acting, action: str, statement: str, parameters: Mapping[str, object], changes: str = ""
) -> list[UUID]:
    """An event for each row of a query that gives a subject's id, an object's id and details, in that order.

    `changes` is an UPDATE whose returned rows the query reads as `changed`. Gives the objects' ids.
    """
    now, announced = timezone.now(), _is_announced(actor, action)
    inserted = sql.rows(
        f"""
        {f"WITH changed AS ({changes})" if changes else ""}
        INSERT INTO audit_event (at, tenant_id, action, actor_kind, actor_id, subject_id, object_id, details)
        SELECT %(event_at)s, %(event_tenant)s, %(event_action)s, %(event_kind)s, %(event_actor)s::uuid, *
        FROM ({statement}) AS described RETURNING object_id {", subject_id, details" if announced else ""}
        """,
        {
            **parameters,
            "event_at": now,
            "event_tenant": actor.tenant_id,
            "event_action": action,
            "event_kind": str(actor.kind),
            "event_actor": actor.id,
        },
    )
    if inserted and announced:
        sql.insert(
            queuing.deliveries_for([event(actor, action, row[1], row[0], **row[2]) for row in inserted])
        )
    if inserted and action in ledger.ACTIONS:
        ledger.copy_after_commit(actor.tenant_id, now, now)
    return [row[0] for row in inserted]


def _is_announced(actor: Acting, action: str) -> bool:
    return actor.has_webhooks and action in queuing.ACTIONS
