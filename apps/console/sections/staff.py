from uuid import UUID

from allauth.mfa.models import Authenticator
from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.mail import send_mail
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from apps.accounts import invitations, staff
from apps.accounts.actors import Can
from apps.accounts.models import Invitation, Membership, Role
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.links import public_url


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        label=_("Role"),
        choices=[
            (Role.REVIEWER, _("Reviewer: approves or rejects held memories")),
            (Role.PRIVACY_OFFICER, _("Privacy officer: reads the audit log, exports and erases")),
            (Role.ADMIN, _("Admin: does both, and manages policy, staff and API keys")),
        ],
        initial=Role.REVIEWER,
        widget=forms.RadioSelect,
    )


class InvitationForm(RoleForm):
    email = forms.EmailField(
        label=_("Email"), max_length=254, widget=forms.EmailInput({"autocomplete": "off"})
    )
    field_order = ("email", "role")


class RemovalForm(forms.Form):
    keys = forms.ChoiceField(
        label=_("What should happen to their API keys?"),
        help_text=_("A key with the review permission counts as its maker, so it is revoked either way."),
        choices=[
            ("revoke", _("Revoke them. Apps that use them stop working.")),
            ("keep", _("Keep them working. I will rotate them.")),
        ],
        widget=forms.RadioSelect,
    )


@staff_page(Can.MANAGE)
def list_staff(request: StaffRequest) -> HttpResponse:
    second_factor = Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)
    members = Membership.objects.select_related("user").annotate(has_mfa=Exists(second_factor))
    context = {
        "members": members.order_by("user__email"),
        "invitations": Invitation.objects.order_by("email"),
    }
    return page(request, "console/staff/list.html", context)


@staff_page(Can.MANAGE, scoped=False)
def invite(request: StaffRequest) -> HttpResponse:
    form = InvitationForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            invitation, secret = invitations.invite(request.actor, **form.cleaned_data)
            context = {
                "invitation": invitation,
                "link": public_url(request, reverse("invitation", args=[secret])),
            }
            if settings.EMAIL_URL:
                text = render_to_string("console/staff/invitation.txt", context)
                try:
                    send_mail(_("Join Memory Console"), text, None, [invitation.email])
                    context["mail"] = "sent"
                except OSError:  # smtplib's errors too
                    context["mail"] = "failed"
            return page(request, "console/staff/invited.html", context)
    return page(request, "console/staff/invite.html", {"form": form}, form_status(form))


@staff_page(Can.MANAGE)
@require_POST
def withdraw(request: StaffRequest, invitation_id: UUID) -> HttpResponse:
    invitations.withdraw_invitation(request.actor, invitation_id)
    messages.success(request, _("The invitation is withdrawn. Its link no longer works."))
    return redirect(address(request, "staff"))


@staff_page(Can.MANAGE)
def change_role(request: StaffRequest, membership_id: UUID) -> HttpResponse:
    member = staff.get_member(request.actor, membership_id)
    form = RoleForm(posted(request), initial={"role": member.role})
    if form.is_valid():
        with problems_shown_on(form):
            staff.change_role(request.actor, member.id, form.cleaned_data["role"])
            messages.success(request, _("The role is saved, and applies at once."))
            return _back(request, member)
    return page(request, "console/staff/role.html", {"member": member, "form": form}, form_status(form))


@staff_page(Can.MANAGE)
def remove(request: StaffRequest, membership_id: UUID) -> HttpResponse:
    member = staff.get_member(request.actor, membership_id)
    keys = list(staff.keys_made_by(member))
    form = RemovalForm(posted(request)) if keys else forms.Form(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            staff.remove_member(
                request.actor, member.id, revoke_keys=form.cleaned_data.get("keys") == "revoke"
            )
            messages.success(request, _("%(email)s no longer has access.") % {"email": member.user.email})
            return _back(request, member)
    context = {"member": member, "keys": keys, "form": form}
    return page(request, "console/staff/remove.html", context, form_status(form))


@staff_page(Can.MANAGE)
@require_POST
def sign_out(request: StaffRequest, membership_id: UUID) -> HttpResponse:
    staff.sign_out(request.actor, membership_id)
    messages.success(request, _("They are signed out everywhere, and can sign in again."))
    return redirect(address(request, "staff"))


def _back(request: StaffRequest, changed: Membership) -> HttpResponse:
    return redirect("start" if changed.id == request.membership.id else address(request, "staff"))


urlpatterns = [
    path("staff/", list_staff, name="staff"),
    path("staff/invite/", invite, name="invite"),
    path("staff/invitations/<uuid:invitation_id>/withdraw/", withdraw, name="withdraw_invitation"),
    path("staff/<uuid:membership_id>/role/", change_role, name="change_role"),
    path("staff/<uuid:membership_id>/sign-out/", sign_out, name="sign_out_member"),
    path("staff/<uuid:membership_id>/remove/", remove, name="remove_member"),
]
MENU = [MenuEntry(Group.SETTINGS, 80, _("Staff"), "staff", "users", Can.MANAGE)]
