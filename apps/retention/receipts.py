"""Signed receipts for deletions and erasures."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from typing_extensions import TypedDict

from apps.accounts.actors import Actor, Can
from apps.accounts.subjects import keyed_digest
from apps.core import signing, sql
from apps.core.errors import Forbidden, NotFound
from apps.core.scope import tenant_scope
from apps.retention.aftermath import Pending, pending_steps
from apps.retention.models import Receipt

FORMAT = "memory-console-receipt/1"
_UNSIGNED = ("pending", "signature")


class Remark(TypedDict):
    code: str
    detail: str


class ReceiptDocument(TypedDict):
    format: str
    id: str
    tenant: str
    kind: str
    reference: str | None
    requested_by: str
    requested_at: str
    completed_at: str
    counts: dict[str, int]
    beyond_reach: list[Remark]
    pending: list[Pending]
    signature: signing.Signature


def issue_receipt(
    actor: Actor,
    kind: Receipt.Kind,
    counts: Mapping[str, int],
    reference: str = "",
    requested_at: datetime | None = None,
) -> Receipt:
    """Call it in the transaction that deletes."""
    now = timezone.now()
    receipt = Receipt(
        tenant_id=actor.tenant_id,
        kind=kind.value,
        actor_kind=actor.kind.value,
        requested_at=requested_at or now,
        completed_at=now,
        counts=dict(counts),
        beyond_reach=_beyond_reach(),
    )
    receipt.signature = signing.sign(_statement(receipt))
    if reference:
        receipt.reference, receipt.reference_digest = reference, _reference_digest(actor, reference)
        receipt.signature_with_reference = signing.sign(_statement(receipt))
    sql.insert([receipt])
    return receipt


def receipt_document(receipt: Receipt) -> ReceiptDocument:
    """The receipt as JSON values. The signature covers everything but `pending`, which is today's state."""
    with tenant_scope(receipt.tenant_id):
        pending = pending_steps(receipt)
    signature = receipt.signature_with_reference if receipt.reference else receipt.signature
    document: Any = {**_statement(receipt), "pending": pending, "signature": signature}
    return document  # type: ignore[no-any-return]


def is_genuine(document: Mapping[str, object], keys: Collection[str] | None = None) -> bool:
    statement = {name: value for name, value in document.items() if name not in _UNSIGNED}
    return statement.get("format") == FORMAT and signing.verify(statement, document.get("signature"), keys)


def find_receipts(actor: Actor, reference: str = "") -> QuerySet[Receipt]:
    """The latest first. Evaluate it in the tenant's scope."""
    actor.require(Can.ERASE)
    if actor.subject_id:
        raise Forbidden(_("A credential for one subject may not read receipts."))
    found = Receipt.objects.filter(tenant=actor.tenant_id).order_by("-completed_at")
    return found.filter(reference_digest=_reference_digest(actor, reference)) if reference else found


def read_receipt(actor: Actor, receipt_id: UUID, reference: str = "") -> Receipt:
    """Given the reference of its request, the receipt carries that again."""
    with tenant_scope(actor.tenant_id):
        receipt = find_receipts(actor, reference).filter(id=receipt_id).first()
    if receipt is None:
        raise NotFound(_("There is no such receipt."))
    receipt.reference = reference
    return receipt


def _statement(receipt: Receipt) -> dict[str, object]:
    return {
        "format": FORMAT,
        "id": str(receipt.id),
        "tenant": str(receipt.tenant_id),
        "kind": receipt.kind,
        "reference": receipt.reference or None,
        "requested_by": receipt.actor_kind,
        "requested_at": _written(receipt.requested_at),
        "completed_at": _written(receipt.completed_at),
        "counts": receipt.counts,
        "beyond_reach": receipt.beyond_reach,
    }


def _written(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _reference_digest(actor: Actor, reference: str) -> bytes:
    return keyed_digest(actor.tenant, "reference", reference)


def _beyond_reach() -> list[Remark]:
    """Stored in English, as it is signed; pages translate it."""
    remarks = {
        "app": gettext_noop("The app's own copies, such as its chat history, prompts and logs."),
        "exports": gettext_noop("Exports that were downloaded earlier."),
    }
    if settings.LLM_URL or settings.EMBEDDING_URL:
        remarks["model_endpoint"] = gettext_noop("Whatever the provider of the model endpoint has kept.")
    if not settings.EMBEDDED_DATABASE:
        remarks["database_host"] = gettext_noop("The database host's replicas, snapshots and log archives.")
    return [{"code": code, "detail": detail} for code, detail in remarks.items()]
