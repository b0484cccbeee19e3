"""The runbook: contain, diagnose, correct, prevent, and record the root cause."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Actor, Can
from apps.accounts.staff_looks import continue_look
from apps.console.monitoring.forms import AskingForm, ClosingForm, NoteForm, ReplacementForm, filled_in
from apps.console.monitoring.looks import ask_for_a_reason
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.errors import NotFound
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.inputs import checked
from apps.monitoring.golden.cases import add_real_case
from apps.monitoring.golden.inputs import Asking
from apps.monitoring.incidents import aftermath, lifecycle
from apps.monitoring.inspection import Inspection, inspect, readable_subjects
from apps.monitoring.models import Incident, RootCause

ON_A_PAGE = 50
EXHIBITS_SHOWN = 10


class OpeningForm(forms.Form):
    request_id = forms.UUIDField(required=False)


@staff_page(Can.MANAGE)
def list_incidents(request: StaffRequest) -> HttpResponse:
    incidents = Paginator(lifecycle.incidents_of(request.actor), ON_A_PAGE)
    return page(
        request, "console/monitoring/incidents.html", {"page": incidents.get_page(request.GET.get("page"))}
    )


@require_POST
@staff_page(Can.MANAGE)
def open_incident(request: StaffRequest) -> HttpResponse:
    form = OpeningForm(request.POST)
    if not form.is_valid():
        raise NotFound(_("There is no such request. It may have been trimmed from the log."))
    return _runbook(request, lifecycle.open_incident(request.actor, form.cleaned_data["request_id"]).id)


@staff_page(Can.MANAGE)
def show_incident(request: StaffRequest, incident_id: UUID) -> HttpResponse:
    actor = request.actor
    incident = lifecycle.get_incident(actor, incident_id)
    inspection = _inspection(actor, incident)
    revoked = aftermath.revoked_in(incident)
    exhibits = aftermath.exhibits(actor, list(revoked[:EXHIBITS_SHOWN]))
    step = request.POST.get("step")
    note_form = NoteForm(request.POST if step == "note" else None, _topics(inspection, exhibits))
    closing_form = ClosingForm(
        request.POST if step == "close" else None, initial={"root_cause": incident.root_cause}
    )
    if note_form.is_valid():
        with problems_shown_on(note_form):
            written = note_form.cleaned_data
            lifecycle.add_note(actor, incident.id, written["text"], *note_form.topics[written["about"]])
            messages.success(request, _("The note was added."))
            return _runbook(request, incident.id)
    if closing_form.is_valid():
        with problems_shown_on(closing_form):
            lifecycle.close_incident(actor, incident.id, RootCause(closing_form.cleaned_data["root_cause"]))
            messages.success(request, _("The incident is closed."))
            return _runbook(request, incident.id)
    notes = list(incident.notes.order_by("written_at"))
    containments = list(incident.containments.exclude(confirmed_at=None).order_by("confirmed_at"))
    done = {
        "contain": bool(containments) and all(each.finished_at for each in containments),
        "diagnose": bool(incident.diagnosed_at),
        "correct": bool(incident.corrected_at),
        "prevent": bool(incident.prevented_at),
        "close": bool(incident.closed_at),
    }
    context = {
        "incident": incident,
        "inspection": inspection,
        "containments": containments,
        "exhibits": exhibits,
        "has_more": revoked[EXHIBITS_SHOWN:].exists(),
        "notes": notes,
        "readable": readable_subjects(actor, [note.subject_id for note in notes]),
        "cases": incident.golden_cases.order_by("created_at"),
        "done": done,
        "current": "" if incident.closed_at else next(name for name, is_done in done.items() if not is_done),
        "note_form": note_form,
        "closing_form": closing_form,
    }
    status = max(form_status(note_form), form_status(closing_form))
    return page(request, "console/monitoring/incident.html", context, status)


@require_POST
@staff_page(Can.MANAGE)
def delete_note(request: StaffRequest, incident_id: UUID, note_id: UUID) -> HttpResponse:
    lifecycle.delete_note(request.actor, incident_id, note_id)
    messages.success(request, _("The note was deleted."))
    return _runbook(request, incident_id)


@require_POST
@staff_page(Can.MANAGE)
def reopen(request: StaffRequest, incident_id: UUID) -> HttpResponse:
    lifecycle.reopen_incident(request.actor, incident_id)
    return _runbook(request, incident_id)


@staff_page(Can.MANAGE)
def replace(request: StaffRequest, incident_id: UUID, suspect_id: UUID) -> HttpResponse:
    exhibit = aftermath.get_exhibit(request.actor, incident_id, suspect_id)
    reader = continue_look(request.actor, exhibit.suspect.subject_id)
    if reader is None:
        return ask_for_a_reason(request, exhibit.suspect.subject_id)
    form = ReplacementForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            answer = aftermath.replace_memory(reader, incident_id, exhibit, form.cleaned_data["content"])
            messages.success(request, answer.message)
            return _runbook(request, incident_id)
    context = {"incident": lifecycle.get_incident(reader, incident_id), "exhibit": exhibit, "form": form}
    return page(request, "console/monitoring/replace.html", context, form_status(form))


@staff_page(Can.MANAGE)
def prevent_on_real_memories(request: StaffRequest, incident_id: UUID, suspect_id: UUID) -> HttpResponse:
    exhibit = aftermath.get_exhibit(request.actor, incident_id, suspect_id)
    reader = continue_look(request.actor, exhibit.suspect.subject_id)
    if reader is None:
        return ask_for_a_reason(request, exhibit.suspect.subject_id)
    form = AskingForm(posted(request), initial={"scope": exhibit.memory.scope})
    if form.is_valid():
        with problems_shown_on(form):
            wanted_id = exhibit.replacement.id if exhibit.replacement else None
            case = add_real_case(
                reader, checked(Asking, filled_in(form)), wanted_id, exhibit.memory.id, incident_id
            )
            return redirect(address(request, "golden_case", case.id))
    context = {"incident": lifecycle.get_incident(reader, incident_id), "exhibit": exhibit, "form": form}
    return page(request, "console/monitoring/real_case.html", context, form_status(form))


def _runbook(request: StaffRequest, incident_id: UUID) -> HttpResponse:
    return redirect(address(request, "incident", incident_id))


def _inspection(actor: Actor, incident: Incident) -> Inspection | None:
    try:
        return inspect(actor, incident.request_id) if incident.request_id else None
    except NotFound:  # trimmed from the log since
        return None


def _topics(
    inspection: Inspection | None, exhibits: list[aftermath.Exhibit]
) -> list[tuple[UUID | None, UUID | None, str]]:
    """What a note can be about. The first is the default, so those that delete it soonest come first."""
    memories = [exhibit.memory for exhibit in exhibits]
    memories += [each.memory for each in inspection.ranked if each.memory] if inspection else []
    topics: list[tuple[UUID | None, UUID | None, str]] = [
        (
            each.subject_id,
            each.id,
            _("Memory …%(id)s (%(category)s)") % {"id": each.id.hex[-6:], "category": each.category},
        )
        for each in memories
    ]
    if inspection and inspection.subject_exists:
        topics.append((inspection.request.subject_id, None, _("The request's subject")))
    return [*topics, (None, None, _("Nobody: it holds nothing personal"))]
