"""What waits for the subject's answer, what waits for a reviewer, and what reviewers turned down."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from apps.accounts.subjects import not_found
from apps.core.errors import Stale
from apps.core.forms import form_status
from apps.gate.proposals import Outcome
from apps.gate.upkeep import confirm_memory, resolve_conflict
from apps.panel.forms import AppealForm
from apps.panel.listing import describe
from apps.panel.pages import VisitRequest, as_ids, page, panel_page, pressed
from apps.panel.topics import load_topics
from apps.panel.wording import what_happened
from apps.records import waiting
from apps.records.access import get_memories, open_conflicts
from apps.records.models import Awaiting, Status
from apps.retention.erasure import delete_memories
from apps.review import appeals
from apps.review.outcomes import rejections_of

PAGE_SIZE = 10


@panel_page("GET")
def answers(request: VisitRequest) -> HttpResponse:
    """Shows the first page of each part, or with `part` any page of that one."""
    subject = request.subject
    parts: dict[str, Any] = {
        "conflicts": open_conflicts(subject).order_by("-created_at", "-id"),
        "asked": waiting.asked(subject),
        "reviewed": waiting.held(subject, Awaiting.REVIEW),
        "rejected": rejections_of(subject),
    }
    only = request.GET.get("part") if request.GET.get("part") in parts else None
    pages = {
        name: Paginator(rows if only in (None, name) else [], PAGE_SIZE).get_page(
            only and request.GET.get("page")
        )
        for name, rows in parts.items()
    }
    sides = [side for conflict in pages["conflicts"] for side in (conflict.older, conflict.newer)]
    described = describe(subject, [*sides, *pages["asked"], *pages["reviewed"]], load_topics())
    rows = {row.memory.id: row for row in described}
    context = {
        "only": only,
        "pages": pages,
        "conflicts": [
            {
                "id": conflict.id,
                "sides": [rows[conflict.older_id], rows[conflict.newer_id]],
                "both_possible": Status.PENDING not in (conflict.older.status, conflict.newer.status),
            }
            for conflict in pages["conflicts"]
        ],
        "asked": [rows[memory.id] for memory in pages["asked"]],
        "reviewed": [rows[memory.id] for memory in pages["reviewed"]],
    }
    return page(request, "panel/answers.html", context)


@panel_page("POST")
def reply(request: VisitRequest) -> HttpResponse:
    action, ids = pressed(request)
    # An old tab must not, by saying no, delete what has been confirmed since.
    if any(memory.awaiting != Awaiting.SUBJECT for memory in get_memories(request.subject, ids)):
        raise Stale(_("That has been answered already."))
    if not ids:
        messages.info(request, _("Tick at least one memory first."))
    elif action == "yes":
        _accept(request, ids)
    elif action == "no":
        delete_memories(request.actor, None, ids, never_again=True)
        done = ngettext(
            "We will not keep that, or ask about it again.",
            "We will not keep those, or ask about them again.",
            len(ids),
        )
        messages.success(request, done)
    else:
        raise not_found()
    return redirect("panel:answers")


@panel_page("POST")
def settle(request: VisitRequest, conflict_id: UUID) -> HttpResponse:
    choice = request.POST.get("keep", "")
    keep = None if choice == "both" else as_ids([choice])[0]
    resolve_conflict(request.actor, None, conflict_id, keep)
    if keep:
        messages.success(request, _("Thank you. The other one is no longer used."))
    else:
        messages.success(request, _("Thank you. We will keep both."))
    return redirect("panel:answers")


@panel_page("GET", "POST")
def appeal(request: VisitRequest, memory_id: UUID) -> HttpResponse:
    form = AppealForm(request.POST or None)
    if form.is_valid():
        appeals.appeal(request.actor, None, memory_id, form.cleaned_data["statement"])
        messages.success(request, _("A different member of staff will look at it again."))
        return redirect("panel:answers")
    open_to_appeal = (each for each in rejections_of(request.subject) if each.can_appeal)
    rejection = next((each for each in open_to_appeal if each.memory.id == memory_id), None)
    if rejection is None:
        raise not_found()
    return page(request, "panel/appeal.html", {"form": form, "rejection": rejection}, form_status(form))


def _accept(request: VisitRequest, ids: list[UUID]) -> None:
    outcomes: dict[str, bool] = {}
    for memory_id in ids:
        answer = confirm_memory(request.actor, None, memory_id)
        outcomes[what_happened(answer)] = answer.outcome is Outcome.SAVED
    for sentence, saved in outcomes.items():
        messages.add_message(request, messages.SUCCESS if saved else messages.WARNING, sentence)
