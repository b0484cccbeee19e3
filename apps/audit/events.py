"""Writes audit events, in the transaction of the change that they describe."""

from collections.abc import Iterable, Sequence
from typing import Protocol
from uuid import UUID

from django.db.models import Model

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
