"""What every console page shares: who is asking, for which tenant, and the layout's context."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.middleware import HtmxDetails

from apps.accounts.actors import Actor, Can, as_staff
from apps.accounts.authentication import log_denial
from apps.accounts.models import Membership, Role, User
from apps.accounts.sign_in import sessions
from apps.accounts.sign_in.second_factors import has_second_factor
from apps.accounts.staff import memberships_of
from apps.console.navigation import navigation
from apps.core.errors import Forbidden, Problem
from apps.core.scope import tenant_scope


class StaffRequest(HttpRequest):
    user: User
    htmx: HtmxDetails
    actor: Actor
    membership: Membership
    memberships: list[Membership]


type View = Callable[..., HttpResponseBase]


def signed_in(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            return view(request, **arguments)
        # Only a whole page that was asked for by GET can be returned to.
        returnable = request.method == "GET" and "HX-Request" not in request.headers
        return redirect_to_login(request.get_full_path()) if returnable else redirect("account_login")

    return guarded


def staff_page(*rights: Can, scoped: bool = True) -> Callable[[View], View]:
    """Guards a view under /console/<tenant>/. With the tenant in the address, two tabs cannot cross.

    The view runs in the tenant's scope, as one transaction. One that commits in steps passes `scoped=False`.
    """

    def decorate(view: View) -> View:
        @signed_in
        @wraps(view)
        def guarded(request: StaffRequest, tenant_id: UUID, **arguments: Any) -> HttpResponseBase:
            request.memberships = memberships_of(request.user)
            membership = next((each for each in request.memberships if each.tenant_id == tenant_id), None)
            if membership is None:
                raise Http404
            request.membership, request.actor = membership, as_staff(membership.tenant, membership)
            if membership.tenant.requires_mfa and not passed_mfa(request):
                return _ask_for_mfa(request)
            try:
                request.actor.require(*rights)
                with tenant_scope(tenant_id) if scoped else nullcontext():
                    return view(request, **arguments)
            except Problem as problem:
                if isinstance(problem, Forbidden):
                    with tenant_scope(tenant_id):
                        log_denial(request.actor, problem.code)
                return page(request, "console/problem.html", {"problem": problem}, status=problem.status)

        vars(guarded)["rights"] = frozenset(rights)
        return guarded

    return decorate


def page(
    request: StaffRequest, template: str, context: dict[str, Any] | None = None, status: int = 200
) -> HttpResponse:
    layout = {
        "tenant": request.actor.tenant,
        "navigation": navigation(request, request.actor, request.membership),
        "memberships": request.memberships,
        "role": request.membership.role,
        "roles": Role.choices,
        "role_label": request.membership.get_role_display(),
        "switch_url": reverse("switch_tenant"),
        "account_url": reverse("mfa_index"),
        "logout_url": reverse("account_logout"),
    }
    return render(request, template, layout | (context or {}), status=status)


def address(request: StaffRequest, name: str, *arguments: object) -> str:
    return reverse(f"console:{name}", args=[request.actor.tenant_id, *arguments])


def passed_mfa(request: StaffRequest) -> bool:
    return sessions.used_second_factor(request, request.user) and has_second_factor(request.user)


def _ask_for_mfa(request: StaffRequest) -> HttpResponse:
    context = {"enrolled": has_second_factor(request.user), "navigation": []}
    return page(request, "console/entrance/mfa_required.html", context, status=403)
