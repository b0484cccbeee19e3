"""Finds a signed-in staff member's way to one of their tenants."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.staff import memberships_of
from apps.console.pages import StaffRequest, signed_in

CHOSEN_TENANT = "chosen_tenant"


@signed_in
def start(request: StaffRequest) -> HttpResponse:
    mine = _tenant_ids(request)
    if not mine:
        return render(request, "console/entrance/no_tenant.html")
    chosen = request.session.get(CHOSEN_TENANT)
    return redirect("console:home", chosen if chosen in mine else mine[0])


@signed_in
@require_POST
def switch_tenant(request: StaffRequest) -> HttpResponse:
    chosen = request.POST.get("tenant")
    if chosen not in _tenant_ids(request):
        raise Http404
    request.session[CHOSEN_TENANT] = chosen
    return redirect("console:home", chosen)


def _tenant_ids(request: StaffRequest) -> list[str]:
    return [str(membership.tenant_id) for membership in memberships_of(request.user)]
