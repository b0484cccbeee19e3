"""The subject's switches, and the assistants that are connected to their memory."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from apps.accounts.subject_tokens import connected_tokens, revoke_subject_token
from apps.accounts.subjects import changing_subject
from apps.core.inputs import checked
from apps.gate.switches import MAX_BLOCKED_TOPICS, Switches, change_switches
from apps.panel.forms import LifetimeForm, NeverKeepForm
from apps.panel.listing import count_older_than
from apps.panel.pages import VisitRequest, page, panel_page
from apps.panel.topics import load_topics


@panel_page("GET")
def settings(request: VisitRequest) -> HttpResponse:
    return _settings_page(request)


@panel_page("POST")
def switch_memory(request: VisitRequest) -> HttpResponse:
    if request.POST.get("memory") == "on":
        return _change(request, _("Memory is on again."), memory_enabled=True)
    return _change(request, _("Memory is off. Nothing has been deleted."), memory_enabled=False)


@panel_page("POST")
def switch_topics(request: VisitRequest) -> HttpResponse:
    """Changes only the topics that the form offered: one added since then was not unticked by anybody."""
    offered, on = set(request.POST.getlist("offered")), set(request.POST.getlist("on"))
    with changing_subject(request.actor, None) as subject:
        off = (set(subject.paused_categories) | offered) - on
        paused = [slug for slug in load_topics() if slug in off]
        return _change(request, _("Your choice of topics is saved."), paused_categories=paused)


@panel_page("POST")
def choose_lifetime(request: VisitRequest) -> HttpResponse:
    form = LifetimeForm(request.POST, request.subject.max_lifetime_days)
    if not form.is_valid():
        return _settings_page(request, 422, lifetime_form=form)
    days = form.cleaned_data["days"]
    if days and "sure" not in request.POST and (count := count_older_than(request.subject, days)):
        return page(request, "panel/shorten.html", {"days": days, "count": count})
    return _change(
        request, _("Your choice of how long we keep things is saved."), max_lifetime_days=days or None
    )


@panel_page("POST")
def never_keep(request: VisitRequest) -> HttpResponse:
    with changing_subject(request.actor, None) as subject:
        blocked = subject.blocked_topics
        if "remove" in request.POST:
            rest = [topic for topic in blocked if topic.split() != request.POST["remove"].split()]
            return _change(request, _("We may learn about that topic again."), blocked_topics=rest)
        form = NeverKeepForm(request.POST)
        if form.is_valid() and len(blocked) >= MAX_BLOCKED_TOPICS:
            full = _("You can list up to %(limit)d topics. Remove one first")
            form.add_error("words", full % {"limit": MAX_BLOCKED_TOPICS})
        if form.errors:
            return _settings_page(request, 422, never_keep_form=form)
        done = _("Added. What we already remember about it stays until you delete it.")
        return _change(request, done, blocked_topics=[*blocked, form.cleaned_data["words"]])


@panel_page("POST")
def disconnect(request: VisitRequest, token_id: UUID) -> HttpResponse:
    revoke_subject_token(request.actor, None, token_id)
    messages.success(request, _("Disconnected. That connection can no longer read or change your memories."))
    return redirect("panel:settings")


def _change(request: VisitRequest, done: str, **switches: Any) -> HttpResponse:
    change_switches(request.actor, None, checked(Switches, switches))
    messages.success(request, done)
    return redirect("panel:settings")


def _settings_page(request: VisitRequest, status: int = 200, **forms: Any) -> HttpResponse:
    subject, topics = request.subject, load_topics().values()
    context = {
        "topics": [topic for topic in topics if topic.kept],
        "refused_topics": [topic for topic in topics if not topic.kept],
        "paused": subject.paused_categories,
        "blocked_topics": subject.blocked_topics,
        "lifetime_form": LifetimeForm(None, subject.max_lifetime_days),
        "never_keep_form": NeverKeepForm(),
        "assistants": connected_tokens(subject),
    }
    return page(request, "panel/settings.html", context | forms, status)
