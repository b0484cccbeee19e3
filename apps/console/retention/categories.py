from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.inputs import checked
from apps.core.scope import tenant_scope
from apps.policy.models import ALWAYS_REFUSED, Action, Category
from apps.retention import categories
from apps.retention.categories import CategoryChange, NewCategory
from apps.retention.previews import preview_change


class CategoryForm(forms.Form):
    slug = forms.CharField(
        label=_("Slug"),
        help_text=_("What the app sends as the category, such as travel. It cannot be changed."),
    )
    label = forms.CharField(label=_("Name"), help_text=_("Subjects see this."))
    purpose = forms.CharField(label=_("Purpose"), help_text=_("Tells subjects why this is remembered."))
    action = forms.ChoiceField(label=_("Action"), choices=Action, help_text=_("What happens to a new write."))
    lifetime_days = forms.IntegerField(
        label=_("Lifetime in days"),
        help_text=_("From when a memory was stored or last confirmed."),
        min_value=1,
        max_value=categories.MAX_LIFETIME_DAYS,
    )
    grace_days = forms.IntegerField(
        label=_("Grace period in days"),
        help_text=_("How long an expired memory stays stored, unused, before it is purged."),
        min_value=0,
        max_value=categories.MAX_GRACE_DAYS,
    )
    guidance = forms.CharField(
        label=_("Guidance for reviewers"), required=False, widget=forms.Textarea({"rows": 3})
    )

    def __init__(self, data: Any, category: Category | None = None) -> None:
        shown = category or Category(action=Action.REVIEW, lifetime_days=categories.DEFAULT_LIFETIME_DAYS)
        super().__init__(data, initial=forms.model_to_dict(shown))
        self.fields["lifetime_days"].required = shown.lifetime_days is not None
        self.fields["action"].disabled = shown.slug in ALWAYS_REFUSED
        if category:
            del self.fields["slug"]


@staff_page(Can.AUDIT)
def list_categories(request: StaffRequest) -> HttpResponse:
    context = {
        "categories": categories.list_categories(request.actor),
        "may_edit": Can.SET_POLICY in request.actor.rights,
    }
    return page(request, "console/categories/list.html", context)


@staff_page(Can.SET_POLICY)
def add_category(request: StaffRequest) -> HttpResponse:
    form = CategoryForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            categories.create_category(request.actor, checked(NewCategory, form.cleaned_data))
            messages.success(request, gettext("The category was added."))
            return redirect(address(request, "categories"))
    return page(request, "console/categories/form.html", {"form": form}, form_status(form))


@staff_page(Can.SET_POLICY, scoped=False)
def edit_category(request: StaffRequest, slug: str) -> HttpResponse:
    """The form, then a preview that carries the form's values, then the change."""
    with tenant_scope(request.actor.tenant_id):
        category = categories.get_category(request.actor, slug)
    form = CategoryForm(posted(request), category)
    if form.is_valid() and request.POST.get("step") != "back":
        with problems_shown_on(form):
            change = checked(CategoryChange, form.cleaned_data)
            if request.POST.get("step") != "apply":
                return _preview(request, category, change, form)
            categories.change_category(request.actor, slug, change)
            messages.success(request, gettext("The category was changed."))
            return redirect(address(request, "categories"))
    context = {"form": form, "category": category}
    return page(request, "console/categories/form.html", context, form_status(form))


def _preview(
    request: StaffRequest, before: Category, change: CategoryChange, form: forms.Form
) -> HttpResponse:
    after = categories.as_changed(before, change)
    context = {
        "form": form,
        "category": before,
        "newly_refused": after.action == Action.REFUSE != before.action,
        "preview": preview_change(request.actor, before.slug, change),
        "differences": [
            (form.fields[name].label, _shown(before, name), _shown(after, name))
            for name in categories.changed_fields(before, after)
        ],
    }
    return page(request, "console/categories/preview.html", context)


def _shown(category: Category, name: str) -> object:
    return category.get_action_display() if name == "action" else getattr(category, name)
