import time
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.console.monitoring.forms import InventedCaseForm, InventedMemories, filled_in
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.errors import NotFound
from apps.core.forms import problems_shown_on
from apps.core.inputs import checked
from apps.monitoring.golden import cases
from apps.monitoring.golden.inputs import MAX_MEMORIES, Expect, InventedCase
from apps.monitoring.golden.runs import run_cases
from apps.monitoring.golden.trials import Placing
from apps.monitoring.incidents.lifecycle import get_incident
from apps.monitoring.inspection import readable_subjects
from apps.monitoring.models import GoldenCase
from apps.policy.models import Category
from apps.records.models import Memory

SECONDS_TO_WAIT = 20
BLANK_MEMORIES = [{"expect": Expect.WANTED}, {"expect": Expect.UNWANTED}]


@staff_page(Can.MANAGE)
def list_cases(request: StaffRequest) -> HttpResponse:
    found = sorted(
        cases.list_cases(request.actor), key=lambda case: case.verdict != GoldenCase.Verdict.FAILED
    )
    return page(request, "console/monitoring/golden_cases.html", {"cases": found})


@require_POST
@staff_page(Can.MANAGE, scoped=False)
def run_all(request: StaffRequest) -> HttpResponse:
    run_now(request)
    messages.success(request, _("The results are below, each with the time of its last run."))
    return redirect(address(request, "golden_cases"))


def run_now(request: StaffRequest) -> None:
    """As many as a reader can be kept waiting for. The schedule runs the rest."""
    run_cases(request.actor, cases.list_cases(request.actor), time.monotonic() + SECONDS_TO_WAIT)


@staff_page(Can.MANAGE)
def show_case(request: StaffRequest, case_id: UUID) -> HttpResponse:
    case = cases.get_case(request.actor, case_id)
    may_read = not case.subject_id or bool(readable_subjects(request.actor, [case.subject_id]))
    memories = case.memories or _real_memories(case, may_read=may_read)
    placings: list[Placing | None] = [Placing(*each) for each in case.placings]
    placings = placings or [None] * len(memories)
    context = {"case": case, "may_read": may_read, "rows": list(zip(memories, placings, strict=True))}
    return page(request, "console/monitoring/golden_case.html", context)


@staff_page(Can.MANAGE)
def write_case(
    request: StaffRequest, case_id: UUID | None = None, incident_id: UUID | None = None
) -> HttpResponse:
    actor = request.actor
    case = cases.get_case(actor, case_id) if case_id else None
    if case and case.subject_id:
        raise NotFound(_("A case on real memories cannot be edited. Delete it, and add another."))
    incident = get_incident(actor, incident_id) if incident_id else None
    form, memories = _case_forms(request, case)
    if form.is_valid() & memories.is_valid():
        with problems_shown_on(form):
            fields = filled_in(form) | {
                "memories": [row for row in map(filled_in, memories) if "content" in row]
            }
            del fields["invented"]
            written = checked(InventedCase, fields)
            if case:
                case = cases.change_invented_case(actor, case.id, written)
            else:
                case = cases.add_invented_case(actor, written, incident_id)
            return redirect(address(request, "golden_case", case.id))
    context = {"case": case, "incident": incident, "form": form, "memories": memories, "most": MAX_MEMORIES}
    return page(request, "console/monitoring/golden_form.html", context, 422 if form.is_bound else 200)


@staff_page(Can.MANAGE)
def delete_case(request: StaffRequest, case_id: UUID) -> HttpResponse:
    if request.method == "POST":
        cases.delete_case(request.actor, case_id)
        messages.success(request, _("The golden case was deleted."))
        return redirect(address(request, "golden_cases"))
    return page(
        request, "console/monitoring/golden_delete.html", {"case": cases.get_case(request.actor, case_id)}
    )


def _case_forms(request: StaffRequest, case: GoldenCase | None) -> tuple[forms.Form, Any]:
    categories = Category.objects.filter(tenant=request.actor.tenant).order_by("label")
    options = {"categories": list(categories.values_list("slug", "label"))}
    if request.method != "POST":
        initial, rows = (vars(case), case.memories) if case else ({}, BLANK_MEMORIES)
    else:
        form, memories = InventedCaseForm(request.POST), InventedMemories(request.POST, form_kwargs=options)
        if "more" not in request.POST:
            return form, memories
        initial, rows = _typed(form), [*map(_typed, memories), {"expect": Expect.EITHER}][:MAX_MEMORIES]
    return InventedCaseForm(initial=initial), InventedMemories(initial=rows, form_kwargs=options)


def _typed(form: forms.Form) -> dict[str, Any]:
    return {field.name: field.data for field in form}


def _real_memories(case: GoldenCase, *, may_read: bool) -> list[dict[str, Any]]:
    named = [(Expect.WANTED, case.wanted_id), (Expect.UNWANTED, case.unwanted_id)]
    stored = Memory.objects.in_bulk([memory_id for _expect, memory_id in named if memory_id])
    return [
        {"expect": expect, "id": memory_id, "content": stored[memory_id].content if may_read else ""}
        for expect, memory_id in named
        if memory_id in stored
    ]
