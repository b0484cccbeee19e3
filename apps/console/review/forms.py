from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core.errors import Invalid
from apps.gate.decisions.amending import NOT_FOR_FACTS
from apps.gate.proposals import MAX_CONTENT
from apps.policy.models import Action, Category
from apps.records.models import Memory
from apps.review.appeals import MAX_REMARK
from apps.review.grounds import NEVER_KEPT, SENTENCES, Ground
from apps.review.queue import Only

RISKS = {3: _("High risk"), 2: _("Medium risk"), 1: _("Low risk")}
_ONLY = {
    Only.DUE_SOON: _("About to lapse"),
    Only.SECOND_APPROVAL: _("Awaiting a second approval"),
    Only.APPEALS: _("Appeals"),
    Only.ESCALATED: _("Escalated"),
}


def _choices(categories: Iterable[Category]) -> list[tuple[str, str]]:
    return [(each.slug, gettext(each.label)) for each in categories]


def _note() -> forms.CharField:
    return forms.CharField(
        label=_("Private note"),
        help_text=_("For other reviewers. The subject never sees it."),
        max_length=MAX_REMARK,
        required=False,
    )


class FilterForm(forms.Form):
    category = forms.ChoiceField(label=_("Category"), required=False)
    risk = forms.ChoiceField(label=_("Risk"), choices=[("", _("Any")), *RISKS.items()], required=False)
    only = forms.ChoiceField(label=_("Show"), choices=[("", _("All cases")), *_ONLY.items()], required=False)

    def __init__(self, data: Any, categories: Iterable[Category]) -> None:
        super().__init__(data)
        category = self.fields["category"]
        assert isinstance(category, forms.ChoiceField)
        category.choices = [("", _("Any")), *_choices(each for each in categories if each.lifetime_days)]


class DecisionForm(forms.Form):
    """Several share one screen, so each gives its fields ids of its own."""

    name: str

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, auto_id=f"{self.name}_%s", **options)

    def refuse(self, problem: Invalid) -> None:
        self.add_error(problem.field if problem.field in self.fields else None, problem.reason)


class AmendForm(DecisionForm):
    name = "amend"

    content = forms.CharField(label=_("Text"), max_length=MAX_CONTENT, widget=forms.Textarea({"rows": 3}))
    category = forms.CharField(label=_("Category"), widget=forms.Select)
    lifetime_days = forms.IntegerField(
        label=_("Keep for at most this many days"),
        help_text=_("Counted from approval. It can only shorten the category's lifetime."),
        min_value=1,
        required=False,
    )
    note = _note()

    def clean_content(self) -> str:
        return str(self.cleaned_data["content"]).replace("\r\n", "\n")

    def offer(self, memory: Memory, lifetime_days: int | None, categories: Iterable[Category]) -> None:
        self.initial = {
            "content": memory.content,
            "category": memory.category,
            "lifetime_days": lifetime_days,
        }
        self.fields["category"].widget.choices = _choices(
            each
            for each in categories
            if each.slug == memory.category
            or (each.action != Action.REFUSE and each.slug not in NOT_FOR_FACTS)
        )


class RejectForm(DecisionForm):
    name = "reject"

    ground = forms.ChoiceField(
        label=_("Reason"),
        choices=Ground.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose a reason")},
    )
    sentence = forms.CharField(
        label=_("Sentence for the subject"),
        help_text=_("Leave it empty to use the one beside the reason."),
        max_length=MAX_REMARK,
        required=False,
    )
    note = _note()

    def grounds(self) -> list[dict[str, object]]:
        return [
            {
                "value": each.value,
                "label": each.label,
                "sentence": SENTENCES[each],
                "final": each in NEVER_KEPT,
            }
            for each in Ground
        ]


class EscalateForm(DecisionForm):
    name = "escalate"

    note = _note()


def versions_in(values: Iterable[str]) -> dict[UUID, int]:
    """Reads the "id:version" pairs of a bulk form."""
    try:
        return {UUID(case_id): int(version) for case_id, version in (each.split(":") for each in values)}
    except ValueError:
        raise Invalid("cases", gettext("Choose cases from the queue")) from None
