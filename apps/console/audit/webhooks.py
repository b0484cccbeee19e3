from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.audit.outbox.models import Delivery, Endpoint
from apps.audit.outbox.queuing import TYPES
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.forms import form_status, posted, problems_shown_on
from apps.webhooks import endpoints

DELIVERIES_ON_A_PAGE = 25
RESULTS = {
    "refused_address": _("The address is private, and the operator has not allowed it"),
    "unknown_host": _("The host name was not found"),
    "no_connection": _("No connection, or no HTTP answer"),
    "tls": _("TLS failed; check the certificate"),
    "timeout": _("No answer in time"),
    "restored": _("Held back after a restore"),
}


class EndpointForm(forms.Form):
    name = forms.CharField(label=_("Name"), help_text=_("Receipts show it, to subjects too."), max_length=100)
    url = forms.CharField(
        label=_("Address"), help_text=_("Redirects are not followed."), widget=forms.URLInput
    )
    types = forms.MultipleChoiceField(
        label=_("Events"),
        choices=list(TYPES.items()),
        initial=list(TYPES),
        widget=forms.CheckboxSelectMultiple,
    )


class ChangeForm(EndpointForm):
    enabled = forms.BooleanField(
        label=_("Send webhooks"), help_text=_("While this is off, events wait."), required=False
    )


@staff_page(Can.MANAGE)
def list_endpoints(request: StaffRequest) -> HttpResponse:
    rows = [(endpoint, _counts(endpoint)) for endpoint in endpoints.list_endpoints(request.actor)]
    return page(request, "console/webhooks/list.html", {"rows": rows})


@staff_page(Can.MANAGE)
def add(request: StaffRequest) -> HttpResponse:
    form = EndpointForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            endpoint = endpoints.add_endpoint(request.actor, **form.cleaned_data)
            return page(request, "console/webhooks/secret.html", {"endpoint": endpoint})
    return page(request, "console/webhooks/form.html", {"form": form}, form_status(form))


@staff_page(Can.MANAGE)
def show(request: StaffRequest, endpoint_id: UUID) -> HttpResponse:
    endpoint = endpoints.get_endpoint(request.actor, endpoint_id)
    log = endpoints.deliveries_to(endpoint).order_by("-at", "-id")
    if failed_only := "failed" in request.GET:
        log = log.filter(status=Delivery.Status.FAILED)
    shown = Paginator(log, DELIVERIES_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "endpoint": endpoint,
        "counts": _counts(endpoint),
        "failed_only": failed_only,
        "page": shown,
        "rows": [
            (each, RESULTS.get(each.result) or (each.result and f"HTTP {each.result}")) for each in shown
        ],
    }
    return page(request, "console/webhooks/endpoint.html", context)


@staff_page(Can.MANAGE)
def change(request: StaffRequest, endpoint_id: UUID) -> HttpResponse:
    endpoint = endpoints.get_endpoint(request.actor, endpoint_id)
    form = ChangeForm(
        posted(request), initial={name: getattr(endpoint, name) for name in ChangeForm.base_fields}
    )
    if form.is_valid():
        with problems_shown_on(form):
            endpoints.change_endpoint(request.actor, endpoint_id, **form.cleaned_data)
            return _back(request, endpoint_id, gettext("The endpoint was changed."))
    return page(
        request, "console/webhooks/form.html", {"form": form, "endpoint": endpoint}, form_status(form)
    )


@staff_page(Can.MANAGE)
def rotate(request: StaffRequest, endpoint_id: UUID) -> HttpResponse:
    if request.method == "POST":
        endpoint = endpoints.rotate_secret(request.actor, endpoint_id)
        return page(request, "console/webhooks/secret.html", {"endpoint": endpoint})
    endpoint = endpoints.get_endpoint(request.actor, endpoint_id)
    return page(request, "console/webhooks/rotate.html", {"endpoint": endpoint})


@staff_page(Can.MANAGE)
def remove(request: StaffRequest, endpoint_id: UUID) -> HttpResponse:
    if request.method == "POST":
        endpoints.remove_endpoint(request.actor, endpoint_id)
        messages.success(request, gettext("The endpoint was removed."))
        return redirect(address(request, "webhooks"))
    endpoint = endpoints.get_endpoint(request.actor, endpoint_id)
    return page(request, "console/webhooks/remove.html", {"endpoint": endpoint})


@require_POST
@staff_page(Can.MANAGE)
def ping(request: StaffRequest, endpoint_id: UUID) -> HttpResponse:
    endpoints.send_ping(request.actor, endpoint_id)
    return _back(request, endpoint_id, gettext("A test is queued. Its result will show below."))


@require_POST
@staff_page(Can.MANAGE)
def redeliver(request: StaffRequest, endpoint_id: UUID, delivery_id: UUID | None = None) -> HttpResponse:
    count = endpoints.redeliver(request.actor, endpoint_id, delivery_id)
    return _back(request, endpoint_id, gettext("Queued again: %(count)d.") % {"count": count})


def _counts(endpoint: Endpoint) -> dict[str, Any]:
    by_status = {status: Count("id", Q(status=status)) for status in Delivery.Status.values}
    return endpoints.deliveries_to(endpoint).aggregate(**by_status)


def _back(request: StaffRequest, endpoint_id: UUID, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(address(request, "webhook", endpoint_id))
