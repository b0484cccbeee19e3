from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.accounts.models import Subject
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.conversations.playground import Playground, open_playground, own_test_subject
from apps.core.errors import Unavailable
from apps.core.forms import form_status, problems_shown_on
from apps.core.scope import tenant_scope
from apps.records.access import memories_of
from apps.records.models import Frame, Status
from apps.retention.erasure import erase_subject

MEMORIES_SHOWN = 30
PEOPLE_SHOWN = 8
PARTS = {
    "system": _("System"),
    "state": _("State"),
    "memories": _("Memories"),
    "documents": _("Documents"),
    "summary": _("Summary"),
    "history": _("History"),
    "latest": _("Question"),
}


class SayForm(forms.Form):
    content = forms.CharField(
        label=_("Message"),
        max_length=4_000,
        widget=forms.Textarea({"rows": 2, "placeholder": _("I live in Leeds and I prefer short answers.")}),
    )
    role = forms.ChoiceField(choices=[("user", "user"), ("assistant", "assistant")])


class AskForm(forms.Form):
    query = forms.CharField(label=_("Question"), max_length=1_000)
    window = forms.IntegerField(label=_("Window, in tokens"), initial=2_000, min_value=1)
    scope = forms.CharField(label=_("Scope"), required=False)
    groups = forms.CharField(label=_("Groups, with commas between"), required=False)


@staff_page(Can.MANAGE, scoped=False)
def playground(request: StaffRequest, subject_id: UUID | None = None) -> HttpResponse:
    with tenant_scope(request.actor.tenant_id):
        ground = open_playground(
            request.actor, get_object_or_404(Subject, id=subject_id) if subject_id else None
        )
    say = SayForm(request.POST if "content" in request.POST else None)
    ask = AskForm(request.POST if "query" in request.POST else None)
    context: dict[str, Any] = {"chosen": subject_id}
    if say.is_valid():
        try:
            with problems_shown_on(say):
                context |= {"answers": ground.say(**say.cleaned_data), "said": True}
                say = SayForm()
        except Unavailable as problem:
            say.add_error(None, problem.detail)
    if ask.is_valid():
        with problems_shown_on(ask):
            context |= _asked(ground, **ask.cleaned_data)
    with tenant_scope(request.actor.tenant_id):
        kept = memories_of(ground.subject).exclude(status=Status.SUPERSEDED).order_by("-id")
        turns = ground.turns()
        context |= {"say": say, "ask": ask, "turns": turns, "memories": kept[:MEMORIES_SHOWN]}
        context["in_role_play"] = bool(turns) and turns[-1].frame == Frame.ROLE_PLAY
        if request.actor.tenant.demo:
            people = Subject.objects.exclude(external_id="").exclude(external_id__startswith="playground-")
            context["people"] = people.order_by("created_at")[:PEOPLE_SHOWN]
        return page(request, "console/playground/page.html", context, max(form_status(say), form_status(ask)))


@staff_page(Can.MANAGE, scoped=False)
@require_POST
def start_over(request: StaffRequest) -> HttpResponse:
    erase_subject(request.actor, own_test_subject(request.actor))
    messages.success(request, _("The test subject is erased."))
    return redirect(address(request, "playground"))


def _asked(ground: Playground, query: str, window: int, scope: str, groups: str) -> dict[str, Any]:
    named = [group.strip() for group in groups.split(",") if group.strip()]
    recalled, prompt = ground.ask(query, window, scope or None, named)
    spent = prompt.tokens_by_source
    amounts = {label: spent[part] for part, label in PARTS.items() if part in spent}
    amounts[_("Kept for the answer")] = prompt.budgets["output"]
    return {"recalled": recalled, "prompt": prompt, "amounts": amounts, "window": window}


urlpatterns = [
    path("playground/", playground, name="playground"),
    path("playground/<uuid:subject_id>/", playground, name="playground_as"),
    path("playground/start-over/", start_over, name="playground_start_over"),
]
MENU = [MenuEntry(Group.BUILD, 55, _("Playground"), "playground", "play", Can.MANAGE)]
