import time
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from apps.accounts.actors import Can
from apps.accounts.models import ApiKey
from apps.console.monitoring.forms import ChoiceForm, filled_in
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.inputs import checked
from apps.core.scope import tenant_scope
from apps.monitoring.incidents import aftermath, containment
from apps.monitoring.incidents.lifecycle import get_incident
from apps.monitoring.models import Containment

By = Containment.By

SECONDS_TO_WAIT = 10
ON_A_PAGE = 20


@staff_page(Can.MANAGE)
def choose(request: StaffRequest, incident_id: UUID) -> HttpResponse:
    incident = get_incident(request.actor, incident_id)
    by = By(request.GET["by"]) if request.GET.get("by") in By.values else By.MEMORY
    keys = list(ApiKey.objects.filter(tenant=request.actor.tenant).order_by("-created_at"))
    form = ChoiceForm(posted(request), by, keys, request.GET.get("memory", ""))
    if form.is_valid():
        with problems_shown_on(form):
            choice = checked(containment.Choice, {"by": by, **filled_in(form)})
            previewed = containment.preview(request.actor, incident.id, choice)
            return redirect(address(request, "containment", incident.id, previewed.id))
    tabs = [{"label": each.label, "url": f"?by={each}", "current": each is by} for each in By]
    context = {"incident": incident, "form": form, "tabs": tabs}
    return page(request, "console/monitoring/contain.html", context, form_status(form))


@staff_page(Can.MANAGE, scoped=False)
def show(request: StaffRequest, incident_id: UUID, containment_id: UUID) -> HttpResponse:
    actor = request.actor
    if request.method == "POST":
        done = containment.confirm(actor, incident_id, containment_id, time.monotonic() + SECONDS_TO_WAIT)
        messages.success(request, _("Memories revoked: %(count)s.") % {"count": f"{done.revoked:,}"})
        return redirect(address(request, "incident", incident_id))
    with tenant_scope(actor.tenant_id):
        chosen = containment.get_containment(actor, incident_id, containment_id)
        suspects = Paginator(containment.suspects_of(chosen).order_by("subject_id", "memory_id"), ON_A_PAGE)
        receivers = Paginator(aftermath.receivers(chosen), ON_A_PAGE)
        showing_requests = request.GET.get("show") == "requests"
        number = request.GET.get("page")
        context = {
            "incident": chosen.incident,
            "containment": chosen,
            "breakdown": aftermath.breakdown(chosen),
            "receivers": receivers,
            "showing_requests": showing_requests,
            "page": receivers.get_page(number) if showing_requests else suspects.get_page(number),
            "exhibits": [] if showing_requests else aftermath.exhibits(actor, suspects.get_page(number)),
        }
        return page(request, "console/monitoring/containment.html", context)
