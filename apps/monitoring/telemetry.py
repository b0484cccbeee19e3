"""What only the app knows about a request, added to that request's row."""

from typing import Annotated, Any
from uuid import UUID

from django.utils import timezone
from pydantic import Field, StrictBool

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.subjects import lock_subject, reading_subject
from apps.audit.events import event, store
from apps.audit.models import Request
from apps.core.errors import Forbidden, Invalid, NotFound
from apps.core.inputs import Input
from apps.core.scope import tenant_scope
from apps.monitoring.figures.rollup import note_late_change
from apps.records.models import LIVE, Memory

Ids = Annotated[list[UUID], Field(max_length=1_000)]
Count = Annotated[int, Field(ge=0, le=100_000, strict=True)]
Amount = Annotated[float, Field(ge=0, le=1e9, strict=True)]

# A model may say what it used and what looks wrong. It may not mark its own work, or set the tenant's costs.
_OPEN_TO_TOKENS = {"used", "outdated"}


class Report(Input):
    """A field that is left out keeps its earlier value."""

    request_id: UUID = Field(description="From /recall or /context.")
    used: Ids | None = Field(None, description="The returned items that the answer drew on.")
    outdated: Ids | None = Field(None, description="Returned items that were out of date. These add up.")
    citations: Count | None = None
    uncited_claims: Count | None = None
    cache_hit: StrictBool | None = None
    latency_ms: Amount | None = None
    cost: Amount | None = Field(None, description="In one currency of the app's choice.")
    task_success: StrictBool | None = None


def report(actor: Actor, news: Report) -> dict[str, Any]:
    """Gives all that has been reported for the request so far."""
    fields = news.model_dump(mode="json", exclude_none=True, exclude={"request_id"})
    _require_rights(actor, fields)
    with tenant_scope(actor.tenant_id):
        request = _own_request(actor, news.request_id)
        for name, ids in (("used", news.used), ("outdated", news.outdated)):
            if not set(ids or ()) <= set(request.returned):
                raise Invalid(name, "Name only items that this request returned")
        if news.outdated and request.subject_id:
            _flag_outdated(actor, request, news.outdated)
        # The row's lock comes after the subject's.
        row = Request.objects.filter(id=request.id)
        earlier = row.select_for_update().values_list("report", flat=True).first() or {}
        merged = earlier | fields
        if outdated := sorted({*earlier.get("outdated", ()), *merged.pop("outdated", ())}):
            merged["outdated"] = outdated
        if merged != earlier:
            row.update(report=merged)
            note_late_change(request)
    return merged


def _require_rights(actor: Actor, fields: dict[str, Any]) -> None:
    actor.require_any(Can.READ, Can.WRITE)
    if fields.get("outdated"):
        actor.require_any(Can.WRITE, Can.CLAIM)  # whoever may send live state can flag a memory already
    if actor.kind is ActorKind.SUBJECT_TOKEN and fields.keys() - _OPEN_TO_TOKENS:
        raise Forbidden("A subject token may report only `used` and `outdated`.")


def _own_request(actor: Actor, request_id: UUID) -> Request:
    found = Request.objects.filter(id=request_id, kind__in=[Request.Kind.RECALL, Request.Kind.CONTEXT])
    if actor.subject_id:
        found = found.filter(subject_id=actor.subject_id)
    if request := found.only("at", "tenant_id", "subject_id", "returned").first():
        return request
    raise NotFound("There is no such request. It may have been trimmed from the log.")


def _flag_outdated(actor: Actor, request: Request, ids: list[UUID]) -> None:
    """Leaves alone a memory that has been corrected or confirmed since the request."""
    with reading_subject(actor, request.subject_id) as subject:
        if subject is None or not lock_subject(subject):
            return
        memories = Memory.objects.filter(
            id__in=ids, status__in=LIVE, outdated_at=None, renewed_at__lte=request.at
        )
        flagged = list(memories.values_list("id", flat=True))
        memories.update(outdated_at=timezone.now())
        store([event(actor, "memory.outdated", subject.id, each, request=request.id) for each in flagged])
