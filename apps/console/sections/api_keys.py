import json
import shlex
from datetime import timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts import api_keys
from apps.accounts.actors import Can
from apps.accounts.models import ApiKey, Permission
from apps.accounts.personal import OWN_SUBJECT
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.forms import form_status, posted
from apps.core.links import public_url

ENDED_KEYS_SHOWN = 20


class KeyForm(forms.Form):
    name = forms.CharField(label=_("Name"), help_text=_("The app or job that will use it."), max_length=100)
    permissions = forms.MultipleChoiceField(
        label=_("Permissions"),
        help_text=_("Give only what it needs. Links to the panel need the first three."),
        choices=[
            (Permission.READ, _("Read: recall, list and export memories")),
            (Permission.WRITE, _("Write: propose, correct and confirm memories")),
            (Permission.ERASE, _("Erase: delete memories and erase subjects")),
            (Permission.REVIEW, _("Review: decide held memories in your name")),
            (Permission.ADMIN, _("Admin: change categories and documents, and read metrics")),
            (Permission.METRICS, _("Metrics: read them and nothing else, as Prometheus does")),
        ],
        initial=list(api_keys.DEFAULT_PERMISSIONS),
        widget=forms.CheckboxSelectMultiple,
    )


class RotationForm(forms.Form):
    hours = forms.TypedChoiceField(
        label=_("When should the old secret stop working?"),
        choices=[
            (0, _("Now. Choose this if it may have leaked.")),
            (1, _("In an hour")),
            (24, _("In a day")),
            (168, _("In a week")),
        ],
        coerce=int,
        widget=forms.RadioSelect,
    )


@staff_page(Can.MANAGE)
def list_keys(request: StaffRequest) -> HttpResponse:
    working = api_keys.working_keys(request.actor.tenant_id)
    context = {
        "keys": working.select_related("created_by").order_by("-created_at"),
        "ended": ApiKey.objects.exclude(id__in=working).order_by("-created_at")[:ENDED_KEYS_SHOWN],
    }
    return page(request, "console/api_keys/list.html", context)


@staff_page(Can.MANAGE)
def create_key(request: StaffRequest) -> HttpResponse:
    form = KeyForm(posted(request))
    if not form.is_valid():
        return page(request, "console/api_keys/create.html", {"form": form}, form_status(form))
    key, secret = api_keys.create_api_key(request.actor, **form.cleaned_data)
    context = {"key": key, "secret": secret, "commands": _first_commands(request, key, secret)}
    return page(request, "console/api_keys/secret.html", context)


@staff_page(Can.MANAGE)
def rotate_key(request: StaffRequest, key_id: UUID) -> HttpResponse:
    old = api_keys.get_working_key(request.actor, key_id)
    api_keys.check_rotation(request.actor, old)
    form = RotationForm(posted(request))
    if not form.is_valid():
        return page(request, "console/api_keys/rotate.html", {"key": old, "form": form}, form_status(form))
    key, secret = api_keys.rotate_api_key(request.actor, old.id, timedelta(hours=form.cleaned_data["hours"]))
    old.refresh_from_db()
    return page(request, "console/api_keys/secret.html", {"key": key, "secret": secret, "old": old})


@staff_page(Can.MANAGE)
def revoke_key(request: StaffRequest, key_id: UUID) -> HttpResponse:
    key = api_keys.get_working_key(request.actor, key_id)
    if request.method != "POST":
        return page(request, "console/api_keys/revoke.html", {"key": key})
    api_keys.revoke_api_key(request.actor, key.id)
    messages.success(request, _("The API key is revoked."))
    return redirect(address(request, "api_keys"))


def _first_commands(request: StaffRequest, key: ApiKey, secret: str) -> dict[str, str]:
    if not set(api_keys.DEFAULT_PERMISSIONS) <= set(key.permissions):
        return {}
    subject = OWN_SUBJECT if request.membership.is_subject else "ada"

    def curl(route: str, **fields: Any) -> str:
        options = [
            ["curl", public_url(request, f"/api/v1/{route}")],
            ["-H", f"Authorization: Bearer {secret}"],
            ["-H", "Content-Type: application/json"],
            ["-d", json.dumps({"subject": subject, **fields})],
        ]
        return " \\\n  ".join(map(shlex.join, options))

    source = {"kind": "user", "id": "chat-1"}
    return {
        "write": curl("memories", content="Prefers green tea", category="preference", source=source),
        "recall": curl("recall", query="Which tea should I offer?"),
        "hold": curl("memories", content="Takes medication for asthma", category="health", source=source),
        "link": curl("panel-links"),
    }


urlpatterns = [
    path("api-keys/", list_keys, name="api_keys"),
    path("api-keys/new/", create_key, name="create_api_key"),
    path("api-keys/<uuid:key_id>/rotate/", rotate_key, name="rotate_api_key"),
    path("api-keys/<uuid:key_id>/revoke/", revoke_key, name="revoke_api_key"),
]
MENU = [MenuEntry(Group.SETTINGS, 70, _("API keys"), "api_keys", "key", Can.MANAGE)]
