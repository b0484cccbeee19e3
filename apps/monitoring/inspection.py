"""Reads the request log for admins. Call these in the tenant's scope."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.staff_looks import continue_look
from apps.audit.models import Request
from apps.core.errors import NotFound
from apps.documents.models import Chunk, Document
from apps.records.models import Layer, Memory, Turn

PAGE = 50
SEARCHED_FOR_A_PAGE = 20_000  # the filters have no index, so a search has to stop somewhere

FILTERS = {
    "recalls": Q(kind__in=[Request.Kind.RECALL, Request.Kind.CONTEXT]),
    "stale": Q(stale__gt=0) | Q(report__has_key="outdated"),
    "abstained": Q(abstained=True),
    "failed": Q(report__task_success=False),
    "writes": Q(kind=Request.Kind.WRITE),
    "denied": Q(kind=Request.Kind.DENIED),
}


class Listing(NamedTuple):
    requests: list[Request]
    before: datetime | None  # where the next page starts


@dataclass
class Candidate:
    """What a recall weighed, as it is stored now. A subject's `text` needs a reason to look."""

    id: UUID
    score: float | None = None
    layer: str = ""
    signals: dict[str, float] = field(default_factory=dict)
    kept_out: str = ""  # the reason code, if it was not sent
    used: bool = False
    outdated: bool = False
    memory: Memory | None = None
    document: Document | None = None
    text: str = ""
    stored: bool = False


@dataclass(frozen=True)
class Inspection:
    request: Request
    subject_exists: bool
    may_read: bool
    ranked: list[Candidate]
    near_misses: list[Candidate]

    @property
    def filtered_out(self) -> int:
        return sum(self.request.trace.get("filtered", {}).values())

    @property
    def memories(self) -> list[Candidate]:
        return [each for each in self.ranked if each.memory]


def recent_requests(actor: Actor, only: str = "", before: datetime | None = None) -> Listing:
    actor.require(Can.MANAGE)
    rows = Request.objects.filter(tenant_id=actor.tenant_id).order_by("-at")
    if before:
        rows = rows.filter(at__lte=before)
    floor = rows.values_list("at", flat=True)[SEARCHED_FOR_A_PAGE:].first() if only else None
    if floor:
        rows = rows.filter(at__gt=floor)
    found = list(rows.filter(FILTERS.get(only, Q())).defer("trace")[: PAGE + 1])
    return Listing(found[:PAGE], found[PAGE].at if len(found) > PAGE else floor)


def get_request(actor: Actor, request_id: UUID) -> Request:
    actor.require(Can.MANAGE)
    if request := Request.objects.filter(tenant_id=actor.tenant_id, id=request_id).first():
        return request
    raise NotFound(_("There is no such request. It may have been trimmed from the log."))


def readable_subjects(actor: Actor, subject_ids: Collection[UUID | None]) -> set[UUID]:
    """Those for whom this admin's reason to look still holds."""
    return {each for each in set(subject_ids) if each and continue_look(actor, each)}


def inspect(actor: Actor, request_id: UUID) -> Inspection:
    request = get_request(actor, request_id)
    trace, report = request.trace, request.report or {}
    dropped = dict(trace.get("dropped", ()))
    ranked = [
        Candidate(UUID(item_id), score, layer, why, dropped.get(item_id, ""))
        for item_id, layer, score, why in trace.get("ranked", ())
    ]
    # A look-up ranks nothing, and a context also sends standing notes and summaries.
    scored = {each.id for each in ranked}
    ranked += [Candidate(item_id) for item_id in request.returned if item_id not in scored]
    for each in ranked:
        if each.id not in request.returned:
            each.kept_out = each.kept_out or "not_sent"
    near_misses = [
        Candidate(UUID(item_id), score, kept_out=reason)
        for item_id, reason, score in trace.get("near_misses", ())
    ]
    for each in ranked:
        each.used = str(each.id) in report.get("used", ())
        each.outdated = str(each.id) in report.get("outdated", ())
    may_read = bool(readable_subjects(actor, [request.subject_id]))
    _look_up([*ranked, *near_misses], may_read=may_read)
    exists = Subject.objects.filter(id=request.subject_id).exists() if request.subject_id else False
    return Inspection(request, exists, may_read, ranked, near_misses)


def _look_up(candidates: list[Candidate], *, may_read: bool) -> None:
    ids = [each.id for each in candidates]
    memories, turns = Memory.objects.in_bulk(ids), Turn.objects.in_bulk(ids)
    passages = Chunk.objects.select_related("document").in_bulk(ids)
    for each in candidates:
        each.memory = memories.get(each.id)
        if personal := each.memory or turns.get(each.id):
            each.stored, each.layer = True, each.memory.layer if each.memory else Layer.TURNS
            each.text = personal.content if may_read else ""
        elif passage := passages.get(each.id):
            each.stored, each.layer, each.text = True, Layer.DOCUMENTS, passage.content
            each.document = passage.document
