"""What only the owner of a personal set-up has: their own memory, and assistants connected to it."""

import json
from operator import attrgetter

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts import personal
from apps.accounts.subjects import reading_subject
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, page, staff_page
from apps.core.forms import form_status, posted
from apps.core.links import public_url
from apps.records.waiting import count_questions


class AssistantForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        help_text=_("So that you can tell it from others, such as “Laptop assistant”."),
        max_length=100,
    )


@staff_page()
def my_memory(request: StaffRequest) -> HttpResponse:
    return redirect(personal.link_to_own_panel(request.membership))


@staff_page(scoped=False)
def count(request: StaffRequest) -> HttpResponse:
    personal.require_owner(request.membership)
    with reading_subject(request.actor, personal.OWN_SUBJECT) as subject:
        questions = count_questions(subject) if subject else 0
    return HttpResponse(f"{questions:,}" if questions else "")


@staff_page()
def connect(request: StaffRequest) -> HttpResponse:
    personal.require_owner(request.membership)
    form = AssistantForm(posted(request))
    if not form.is_valid():
        return page(request, "console/personal/connect.html", {"form": form}, form_status(form))
    token, secret = personal.connect_assistant(request.membership, form.cleaned_data["name"])
    environment = {"MEMORY_CONSOLE_URL": public_url(request, "/").rstrip("/"), "MEMORY_CONSOLE_TOKEN": secret}
    config = {"mcpServers": {"memory": {"command": "memory-console-mcp", "env": environment}}}
    context = {"token": token, "config": json.dumps(config, indent=2)}
    return page(request, "console/personal/connected.html", context)


urlpatterns = [
    path("my-memory/", my_memory, name="my_memory"),
    path("my-memory/count/", count, name="my_memory_count"),
    path("my-memory/connect/", connect, name="connect_assistant"),
]
_owner = attrgetter("is_subject")
MENU = [
    MenuEntry(Group.WORK, 1, _("My memory"), "my_memory", "memory", None, "my_memory_count", _owner),
    MenuEntry(Group.WORK, 2, _("Connect an assistant"), "connect_assistant", "chat", None, only_for=_owner),
]
