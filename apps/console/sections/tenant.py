from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.accounts.tenant_settings import TenantSettings, change_settings
from apps.console.entrance.forms import NewTenantForm
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, address, page, passed_mfa, staff_page
from apps.core.errors import Invalid
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.inputs import checked
from apps.policy.founding import found_tenant


class SettingsForm(forms.Form):
    name = NewTenantForm.base_fields["name"]
    app_url = forms.CharField(
        label=_("Link back to your app"),
        help_text=_("The panel offers it as the way out, such as https://app.example.com."),
        max_length=200,
        required=False,
        widget=forms.URLInput,
    )
    requires_mfa = forms.BooleanField(
        label=_("Require two-factor authentication"),
        help_text=_("Staff who have no authenticator app must set one up before they see anything."),
        required=False,
    )


@staff_page(Can.MANAGE)
def edit_settings(request: StaffRequest) -> HttpResponse:
    form = SettingsForm(posted(request), initial=vars(request.actor.tenant))
    if form.is_valid():
        with problems_shown_on(form):
            if form.cleaned_data["requires_mfa"] and not passed_mfa(request):
                raise Invalid("requires_mfa", gettext("Set it up for your own account first"))
            change_settings(request.actor, checked(TenantSettings, form.cleaned_data))
            messages.success(request, _("The settings are saved."))
            return redirect(address(request, "tenant_settings"))
    return page(request, "console/tenant/settings.html", {"form": form}, form_status(form))


@staff_page(Can.MANAGE)
def create_tenant(request: StaffRequest) -> HttpResponse:
    form = NewTenantForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            return redirect("console:home", found_tenant(request.actor, request.user, **form.cleaned_data).id)
    return page(request, "console/tenant/create.html", {"form": form}, form_status(form))


urlpatterns = [
    path("settings/", edit_settings, name="tenant_settings"),
    path("settings/new-tenant/", create_tenant, name="create_tenant"),
]
MENU = [MenuEntry(Group.SETTINGS, 99, _("Tenant"), "tenant_settings", "settings", Can.MANAGE)]
