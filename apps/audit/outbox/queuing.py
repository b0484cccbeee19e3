"""Turns audit events into webhook deliveries, in the transaction that writes them."""

import hmac
from collections.abc import Iterator, Sequence
from uuid import UUID

from django.utils.translation import gettext_lazy as _

from apps.audit.models import Event
from apps.audit.outbox.models import Delivery, Endpoint
from apps.core import sql

ERASED = "subject.erased"
TYPES = {
    "memory.saved": _("A memory came into use"),
    "memory.held": _("A write was held for a reviewer or the subject"),
    "case.decided": _("Reviewers approved or rejected a held write"),
    "memory.replaced": _("A memory was replaced by another"),
    "memory.expired": _("A memory expired"),
    "memory.revoked": _("A memory was rejected, withdrawn or taken out of use"),
    "memory.deleted": _("A memory was deleted on request"),
    ERASED: _("A subject was erased"),
}
_DECISIONS = {"case.approved": "approved", "case.rejected": "rejected"}
ACTIONS = frozenset({*TYPES, *_DECISIONS} - {ERASED, "case.decided"})
# Listed, so that a detail which an event gains later does not leave the server unnoticed.
_SENT = ("category", "source", "awaiting", "reasons", "reason", "case", "memory", "by", "ground", "receipt")


def subject_digest(endpoint: Endpoint, name: str) -> str | None:
    """Lets the receiver, which knows its own ids, tell which one is meant."""
    return hmac.digest(endpoint.subject_key.encode(), name.encode(), "sha256").hex() if name else None


def deliveries_for(events: Sequence[Event]) -> Iterator[Delivery]:
    endpoints = _listening(events[0].tenant_id)
    for event in events:
        data = {name: event.details[name] for name in _SENT if name in event.details}
        if decision := _DECISIONS.get(event.action):
            kind, data = "case.decided", data | {"case": event.object_id, "decision": decision}
        else:
            kind, data = event.action, data | {"memory": event.object_id}
        for endpoint in endpoints:
            if kind in endpoint.types:
                yield Delivery(
                    tenant_id=event.tenant_id,
                    endpoint_id=endpoint.id,
                    type=kind,
                    at=event.at,
                    subject_id=event.subject_id,
                    receipt_id=data.get("receipt"),
                    data=data,
                )


def announce_erasure(tenant_id: UUID, name: str, receipt_id: UUID, reference: str) -> None:
    """Unlike other events, an erasure must take its digests now, while the app's id is still known."""
    sql.insert(
        Delivery(
            tenant_id=tenant_id,
            endpoint_id=endpoint.id,
            type=ERASED,
            receipt_id=receipt_id,
            data={
                "receipt": receipt_id,
                "subject": subject_digest(endpoint, name),
                "reference": subject_digest(endpoint, reference),
            },
        )
        for endpoint in _listening(tenant_id)
        if ERASED in endpoint.types
    )


def _listening(tenant_id: UUID) -> list[Endpoint]:
    """A paused endpoint still gathers its events."""
    return sql.select(Endpoint, "WHERE tenant_id = %s AND NOT removed", [tenant_id])
