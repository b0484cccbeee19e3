from django import forms
from django.http import HttpResponse
from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, page, staff_page
from apps.core.scope import tenant_scope
from apps.importing.plans import DEFAULT_CATEGORY
from apps.importing.uploads import MAX_MEGABYTES, UploadForm
from apps.policy.verdicts import Policy


class ImportForm(UploadForm):
    max_rows = 5_000
    max_tries = 40
    field_order = ["file", "text", "subject", "category"]

    subject = forms.CharField(
        label=_("Subject"),
        help_text=_(
            "Your app's id for the person, if the file is about one. Otherwise each row names its own."
        ),
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    category = forms.CharField(
        label=_("Category for rows without one"),
        help_text=_("Screening moves a row to a stricter category when its text calls for one."),
        initial=DEFAULT_CATEGORY,
        widget=forms.Select,
    )


@staff_page(Can.MANAGE, Can.WRITE, scoped=False)
def import_memories(request: StaffRequest) -> HttpResponse:
    form = ImportForm(request)
    with tenant_scope(request.actor.tenant_id):
        policy = Policy(request.actor.tenant)
    offered = policy.rules.keys() - policy.refused_topics() - {"summary", "conversation"}
    form.fields["category"].widget.choices = [(slug, slug) for slug in sorted(offered)]
    if request.membership.is_subject:
        form.fields["subject"].help_text = _("Write “me” for your own memories.")
    if report := form.outcome(request.actor):
        return page(request, "console/importing/report.html", report)
    context = {"form": form, "megabytes": MAX_MEGABYTES}
    return page(request, "console/importing/form.html", context, form.status)


urlpatterns = [path("import/", import_memories, name="import")]
MENU = [MenuEntry(Group.BUILD, 65, _("Import"), "import", "upload", Can.MANAGE)]
