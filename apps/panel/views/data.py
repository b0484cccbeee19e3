"""Downloading everything, and deleting everything."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.dateparse import parse_datetime
from django.views.decorators.http import require_safe

from apps.accounts.subject_tokens import VISIT_LIFETIME
from apps.core.downloads import attached, json_download
from apps.core.inputs import checked
from apps.gate.switches import Switches, change_switches
from apps.panel.pages import VisitRequest, closed, page, panel_page, visit_scope, way_back
from apps.panel.readable import readable
from apps.panel.topics import load_topics
from apps.retention.erasure import count_holdings, erase_subject
from apps.retention.export import export_subject
from apps.retention.receipts import receipt_document


@panel_page("GET")
def data(request: VisitRequest) -> HttpResponse:
    return page(request, "panel/data.html")


@panel_page("POST", scoped=False)
def download(request: VisitRequest) -> HttpResponse:
    export = export_subject(request.actor, None)
    if request.POST.get("format") == "json":
        return json_download(export, _dated("my-memories", "json"))
    with visit_scope(request):
        topics = load_topics()
    context = {"tenant": request.actor.tenant, **readable(export, topics)}
    return attached(
        HttpResponse(render_to_string("panel/download.html", context)), _dated("my-memories", "html")
    )


@panel_page("POST", scoped=False)
def erase(request: VisitRequest) -> HttpResponse:
    """The question too is reached by a form, so that an old tab cannot lead to it for somebody else."""
    if "sure" not in request.POST:
        with visit_scope(request):
            return page(request, "panel/erase.html", {"counts": count_holdings(request.subject)})
    switch_off = "switch_off" in request.POST
    if switch_off:
        change_switches(request.actor, None, checked(Switches, {"memory_enabled": False}))
    receipt = erase_subject(request.actor, None)
    tenant = request.actor.tenant
    request.session.flush()
    request.session["erased"] = {
        "receipt": receipt_document(receipt),
        "tenant": {"name": tenant.name},
        "app_url": way_back(tenant, request.subject),
        "memory_enabled": request.subject.memory_enabled and not switch_off,
    }
    request.session.set_expiry(VISIT_LIFETIME)
    return redirect("panel:erased")


@require_safe
def erased(request: HttpRequest) -> HttpResponse:
    """The visit has gone with everything else, so the receipt comes from the session. It names nobody."""
    context = request.session.get("erased")
    if context is None:
        return closed(request, "ended", 403)
    if "download" in request.GET:
        return json_download(context["receipt"], _dated("deletion-receipt", "json"))
    return render(
        request, "panel/erased.html", context | {"at": parse_datetime(context["receipt"]["completed_at"])}
    )


def _dated(name: str, extension: str) -> str:
    return f"{name}-{timezone.localdate()}.{extension}"
