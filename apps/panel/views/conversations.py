"""Stored conversations. An address names one by a turn, because the app's name for it may be personal."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max, Min
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from apps.accounts.subjects import not_found
from apps.conversations.turns import delete_conversation
from apps.panel.listing import live_memories, stored_turns
from apps.panel.pages import VisitRequest, page, panel_page
from apps.records.models import Layer

CONVERSATIONS_ON_A_PAGE = 20
TURNS_ON_A_PAGE = 50


@panel_page("GET")
def conversations(request: VisitRequest) -> HttpResponse:
    groups = stored_turns(request.subject).values("conversation")
    totals = groups.annotate(count=Count("id"), latest=Max("observed_at"), until=Max("expires_at"))
    paginator = Paginator(totals.order_by("-latest", "conversation"), CONVERSATIONS_ON_A_PAGE)
    found = paginator.get_page(request.GET.get("page"))
    on_page = stored_turns(request.subject).filter(conversation__in=[each["conversation"] for each in found])
    firsts = on_page.order_by("conversation", "position").distinct("conversation")
    openings = {turn.conversation: turn for turn in firsts.only("conversation", "content")}
    rows = [
        each | {"opening": openings[each["conversation"]]}
        for each in found
        if each["conversation"] in openings
    ]
    return page(request, "panel/conversations.html", {"page": found, "rows": rows})


@panel_page("GET")
def conversation(request: VisitRequest, turn_id: UUID) -> HttpResponse:
    name = _conversation_of(request, turn_id)
    turns = stored_turns(request.subject).filter(conversation=name).order_by("position")
    summary = live_memories(request.subject).filter(layer=Layer.SUMMARIES, source_id=name)
    context = {
        "turn_id": turn_id,
        "page": Paginator(turns, TURNS_ON_A_PAGE).get_page(request.GET.get("page")),
        "summary": summary.order_by("observed_at", "id")[:TURNS_ON_A_PAGE],
    }
    return page(request, "panel/conversation.html", context)


@panel_page("GET", "POST")
def delete(request: VisitRequest, turn_id: UUID) -> HttpResponse:
    name = _conversation_of(request, turn_id)
    if request.method != "POST":
        totals = (
            stored_turns(request.subject)
            .filter(conversation=name)
            .aggregate(count=Count("id"), began=Min("observed_at"))
        )
        return page(request, "panel/delete_conversation.html", {"turn_id": turn_id, **totals})
    delete_conversation(request.actor, None, name)
    messages.success(request, _("The conversation and its summary are deleted."))
    return redirect("panel:conversations")


def _conversation_of(request: VisitRequest, turn_id: UUID) -> str:
    name = stored_turns(request.subject).filter(id=turn_id).values_list("conversation", flat=True).first()
    if name is None:
        raise not_found()
    return name
