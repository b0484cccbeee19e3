"""What the review pages have in common."""

from urllib.parse import urlencode
from uuid import UUID

from django.http import HttpResponseRedirect
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.console.pages import StaffRequest, address
from apps.console.review.forms import RISKS
from apps.core.inputs import checked
from apps.core.scope import tenant_scope
from apps.policy.models import Category
from apps.policy.reasons import explain
from apps.review.leases import lease_next
from apps.review.models import Case
from apps.review.queue import DUE_SOON, Filters

_RISK_TONES = {3: "danger", 2: "warning", 1: ""}


def filters_of(request: StaffRequest) -> Filters:
    """The queue's filters travel in the address, from one case to the next."""
    return checked(Filters, {name: request.GET.get(name) or None for name in Filters.model_fields})


def query_of(request: StaffRequest) -> str:
    chosen = filters_of(request).model_dump(exclude_none=True)
    return f"?{urlencode(chosen)}" if chosen else ""


def go_to(request: StaffRequest, name: str, *arguments: UUID) -> HttpResponseRedirect:
    return HttpResponseRedirect(address(request, name, *arguments) + query_of(request))


def go_to_next(request: StaffRequest, *, even_skipped: bool = False) -> HttpResponseRedirect | None:
    case_id = lease_next(request.actor, filters_of(request), even_skipped=even_skipped)
    return go_to(request, "case", case_id) if case_id else None


def categories_of(request: StaffRequest) -> dict[str, Category]:
    with tenant_scope(request.actor.tenant_id):
        return {each.slug: each for each in Category.objects.order_by("label")}


def label_of(slug: str, categories: dict[str, Category]) -> str:
    return _(categories[slug].label) if slug in categories else slug


def summary_of(request: StaffRequest, case: Case, categories: dict[str, Category]) -> dict[str, object]:
    assert case.deadline is not None
    return {
        "case": case,
        "category": label_of(case.category, categories),
        "risk": RISKS[case.risk],
        "risk_tone": _RISK_TONES[case.risk],
        "why": list(dict.fromkeys(map(explain, case.reasons))),
        "due_soon": case.deadline <= timezone.now() + DUE_SOON,
        "taken": case.lease_holder not in (None, request.actor.person),
        "approved_by_me": request.actor.person in case.approvers,
        "skipped": request.actor.person in case.skipped_by,
    }
