"""Edits the ranking weights. They can be applied only from the page that shows their effect."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from apps.accounts.actors import Can
from apps.console.monitoring.golden import run_now
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.console.templatetags.monitoring import in_words
from apps.core.forms import form_status, posted
from apps.core.inputs import checked
from apps.monitoring.ranking import compare_weights, set_weights
from apps.recall.weights import Weights, weights_of


class WeightsForm(forms.Form):
    def __init__(self, data: Any, current: Weights) -> None:
        super().__init__(data, initial=current.model_dump())
        for name, field in Weights.model_json_schema()["properties"].items():
            self.fields[name] = forms.FloatField(
                label=in_words(name),
                help_text=_("%(meaning)s. Default: %(default)g")
                % {"meaning": field["description"], "default": field["default"]},
                min_value=field["minimum"],
                max_value=field["maximum"],
            )


@staff_page(Can.MANAGE, scoped=False)
def edit_weights(request: StaffRequest) -> HttpResponse:
    current, step = weights_of(request.actor.tenant), request.POST.get("step")
    form = WeightsForm(Weights().model_dump() if step == "defaults" else posted(request), current)
    if step == "back" or not form.is_valid():
        context = {"form": form, "is_changed": current != Weights()}
        return page(request, "console/monitoring/ranking.html", context, form_status(form))
    wanted = checked(Weights, form.cleaned_data)
    if step == "apply":
        set_weights(request.actor, wanted)
        run_now(request)
        messages.success(request, _("Recall now uses these weights."))
        return redirect(address(request, "ranking"))
    return _preview(request, form, current, wanted)


def _preview(request: StaffRequest, form: WeightsForm, current: Weights, wanted: Weights) -> HttpResponse:
    differences = [
        (name, getattr(current, name), value) for name, value in wanted if getattr(current, name) != value
    ]
    compared = compare_weights(request.actor, wanted) if differences else []
    context = {
        "form": form,
        "differences": differences,
        "compared": compared,
        "broken": sum(each.breaks for each in compared),
        "mended": sum(each.mends for each in compared),
    }
    return page(request, "console/monitoring/ranking_preview.html", context)
