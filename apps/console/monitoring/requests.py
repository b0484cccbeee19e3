from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.accounts.models import ApiKey
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.errors import NotFound
from apps.core.forms import form_status
from apps.monitoring.inspection import get_request, inspect, recent_requests
from apps.monitoring.models import Incident

TABS = {
    "": _("All"),
    "recalls": _("Recalls"),
    "stale": _("Stale"),
    "abstained": _("Abstained"),
    "failed": _("Failed tasks"),
    "writes": _("Writes"),
    "denied": _("Denied"),
}


class SearchForm(forms.Form):
    request_id = forms.UUIDField(
        label=_("Request id"),
        required=False,
        widget=forms.TextInput({"type": "search", "autocomplete": "off"}),
        error_messages={"invalid": _("Enter the request_id that /recall or /context answered with")},
    )


class PagingForm(forms.Form):
    only = forms.ChoiceField(choices=TABS, required=False)
    before = forms.DateTimeField(required=False)


@staff_page(Can.MANAGE)
def list_requests(request: StaffRequest) -> HttpResponse:
    # Posted, so that whatever is pasted here by mistake stays out of the address.
    form = SearchForm(request.POST or None)
    if form.is_valid() and (request_id := form.cleaned_data["request_id"]):
        try:
            return redirect(address(request, "request", get_request(request.actor, request_id).id))
        except NotFound as problem:
            form.add_error("request_id", problem.detail)
    paging = PagingForm(request.GET)
    only, before = map(paging.cleaned_data.get, ("only", "before")) if paging.is_valid() else ("", None)
    listing = recent_requests(request.actor, only or "", before)
    context = {
        "form": form,
        "requests": listing.requests,
        "before": listing.before,
        "next_url": listing.before
        and "?" + urlencode({"only": only or "", "before": listing.before.isoformat()}),
        "tabs": [
            {"label": label, "url": f"?only={name}", "current": name == only} for name, label in TABS.items()
        ],
    }
    return page(request, "console/monitoring/requests.html", context, form_status(form))


@staff_page(Can.MANAGE)
def show_request(request: StaffRequest, request_id: UUID) -> HttpResponse:
    inspection = inspect(request.actor, request_id)
    logged = inspection.request
    context = {
        "inspection": inspection,
        "logged": logged,
        "api_key": logged.api_key_id and ApiKey.objects.filter(id=logged.api_key_id).first(),
        "incidents": Incident.objects.filter(tenant=request.actor.tenant, request_id=logged.id),
        "is_reading": logged.kind not in (logged.Kind.WRITE, logged.Kind.DENIED),
        "tokens": sum(logged.tokens.values()),
    }
    return page(request, "console/monitoring/request.html", context)
