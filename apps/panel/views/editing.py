"""Adding, changing and deleting. Every new wording passes the gate."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.core.forms import form_status
from apps.core.inputs import checked
from apps.gate.edits import Edit, edit_memory, editable, restore_version
from apps.gate.proposals import Answer, Outcome, Proposal
from apps.gate.writes import propose
from apps.panel import listing
from apps.panel.forms import AddForm, EditForm
from apps.panel.pages import VisitRequest, page, panel_page
from apps.panel.topics import load_topics
from apps.panel.views.memories import chosen_memories, list_url
from apps.panel.wording import PANEL_SOURCE, what_happened, where_it_applies
from apps.records.access import history_of
from apps.records.models import SourceKind, Status
from apps.retention.erasure import delete_memories

VERSIONS_ON_A_PAGE = 20


@panel_page("GET", "POST")
def add(request: VisitRequest) -> HttpResponse:
    form = AddForm(request.POST or None, listing.places_of(request.subject), load_topics().values())
    if form.is_valid():
        proposal = {
            "content": form.cleaned_data["content"],
            "category": form.cleaned_data["topic"],
            "scope": form.scope,
            "source": {"kind": SourceKind.USER, "id": PANEL_SOURCE},
        }
        answer = propose(request.actor, checked(Proposal, proposal))
        if answer.outcome is not Outcome.REJECTED:
            return _report(request, answer)
        form.add_error(None, what_happened(answer))
    context = {"form": form, "back": list_url(request)}
    return page(request, "panel/add.html", context, form_status(form))


@panel_page("GET", "POST")
def edit(request: VisitRequest, memory_id: UUID) -> HttpResponse:
    memory = editable(request.subject, memory_id)
    back = list_url(request) if memory.is_live else reverse("panel:answers")
    places = listing.places_of(request.subject)
    form = EditForm(request.POST or None, places, memory.scope, content=memory.content)
    if form.is_valid():
        if not form.has_changed():
            messages.info(request, _("There was nothing to change."))
            return redirect(back)
        change = checked(Edit, {"content": form.cleaned_data["content"], "scope": form.scope})
        answer = edit_memory(request.actor, None, memory_id, change)
        if answer.outcome is not Outcome.REJECTED:
            return _report(request, answer, edited=True)
        form.add_error(None, what_happened(answer))
    history = Paginator(history_of(memory), VERSIONS_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "page": history,
        "row": listing.describe(request.subject, [memory], load_topics())[0],
        "is_held": memory.status == Status.PENDING,
        "versions": [(version, where_it_applies(version.scope)) for version in history],
        "back": back,
    }
    return page(request, "panel/edit.html", context, form_status(form))


@panel_page("POST")
def restore(request: VisitRequest, memory_id: UUID, version_id: UUID) -> HttpResponse:
    answer = restore_version(request.actor, None, memory_id, version_id)
    if answer.outcome is Outcome.REJECTED:
        messages.warning(request, what_happened(answer))
        return redirect("panel:edit", memory_id)
    return _report(request, answer, edited=True)


@panel_page("GET", "POST")
def delete(request: VisitRequest) -> HttpResponse:
    chosen = chosen_memories(request)
    is_live = any(memory.is_live for memory in chosen)
    back = list_url(request) if is_live else reverse("panel:answers")
    if request.method != "POST":
        return page(request, "panel/delete.html", {"chosen": chosen, "back": back, "is_live": is_live})
    never_again, count = "never_again" in request.POST, len(chosen)
    delete_memories(request.actor, None, [memory.id for memory in chosen], never_again=never_again)
    done = ngettext("%(count)d memory is deleted.", "%(count)d memories are deleted.", count) % {
        "count": count
    }
    if never_again:
        done += " " + ngettext("We will not learn it again.", "We will not learn them again.", count)
    messages.success(request, done)
    return redirect(back)


def _report(request: VisitRequest, answer: Answer, *, edited: bool = False) -> HttpResponse:
    level = messages.SUCCESS if answer.outcome is Outcome.SAVED else messages.INFO
    messages.add_message(request, level, what_happened(answer, edited=edited))
    is_held = answer.outcome in (Outcome.QUEUED, Outcome.NEEDS_CONFIRMATION)
    if is_held or answer.conflicts:
        return redirect("panel:answers")
    return redirect(list_url(request) if edited else "panel:memories")
