"""The two links that make somebody staff: the first start's, and an invitation."""

from allauth.account.utils import perform_login
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.invitations import accept_as_new_user, accept_invitation, find_invitation
from apps.accounts.models import Tenant, User
from apps.accounts.setup import setup_token_works
from apps.console.entrance.forms import JoinForm, SetupForm
from apps.console.entrance.tenants import CHOSEN_TENANT
from apps.core.errors import Problem
from apps.core.forms import form_status, posted, problems_shown_on
from apps.policy.founding import create_first_admin, existing_tenants


def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not setup_token_works(token):
        return render(request, "console/entrance/dead_link.html", {"setup": True}, status=404)
    form = SetupForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            return _enter(request, *create_first_admin(token, **form.cleaned_data))
    context = {"form": form, "existing": existing_tenants()}
    return render(request, "console/entrance/setup.html", context, status=form_status(form))


def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    if invitation is None:
        return render(request, "console/entrance/dead_link.html", status=404)
    invited = User.objects.filter(email=invitation.email).first()
    form = JoinForm(None if invited or request.user.is_authenticated else posted(request), invitation.email)
    if form.is_valid():
        with problems_shown_on(form):
            user = accept_as_new_user(invitation, form.cleaned_data["password"])
            return _enter(request, user, invitation.tenant)
    if request.method == "POST" and invited and request.user == invited:
        try:
            accept_invitation(invitation, invited)
        except Problem as problem:
            messages.error(request, problem.detail)
            return redirect("start")
        messages.success(request, _("You have joined %(tenant)s.") % {"tenant": invitation.tenant.name})
        return redirect("console:home", invitation.tenant_id)
    context = {"invitation": invitation, "invited": invited, "form": form}
    return render(request, "console/entrance/invitation.html", context, status=form_status(form))


def _enter(request: HttpRequest, user: User, tenant: Tenant) -> HttpResponse:
    response: HttpResponse = perform_login(
        request, user, redirect_url=reverse("console:home", args=[tenant.id])
    )
    request.session[CHOSEN_TENANT] = str(tenant.id)
    return response
