"""Writes audit events, in the transaction of the change that they describe."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from apps.audit.models import Event
from apps.core import sql


class Acting(Protocol):
    @property
    def tenant_id(self) -> UUID: ...
    @property
    def kind(self) -> str: ...
    @property
    def id(self) -> UUID | None: ...


def event(
    actor: Acting,
    action: str,
    subject_id: UUID | None = None,
    object_id: UUID | None = None,
    **details: object,
) -> Event:
    """An event for `store`. Details are ids, codes and numbers, never anybody's words."""
    return Event(
        tenant_id=actor.tenant_id,
        action=action,
        actor_kind=actor.kind,
        actor_id=actor.id,
        subject_id=subject_id,
        object_id=object_id,
        details=details,
    )


def store(events: Sequence[Event], along_with: Iterable[Model] = ()) -> None:
    """Inserts the events, and in the same statement any new rows that belong with them."""
    sql.insert([*along_with, *events])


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
    inserted = sql.rows(
        f"""
        {f"WITH changed AS ({changes})" if changes else ""}
        INSERT INTO audit_event (at, tenant_id, action, actor_kind, actor_id, subject_id, object_id, details)
        SELECT %(event_at)s, %(event_tenant)s, %(event_action)s, %(event_kind)s, %(event_actor)s::uuid, *
        FROM ({statement}) AS described RETURNING object_id
        """,
        {
            **parameters,
            "event_at": timezone.now(),
            "event_tenant": actor.tenant_id,
            "event_action": action,
            "event_kind": str(actor.kind),
            "event_actor": actor.id,
        },
    )
    return [object_id for (object_id,) in inserted]
