from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from uuid import UUID

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import ApiKey
from apps.gate.proposals import MAX_CONTENT
from apps.monitoring.golden import inputs
from apps.monitoring.models import Containment, RootCause
from apps.records.models import SourceKind

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

By = Containment.By

_CAUSES = {
    RootCause.CURRENCY_FILTER: _("Something that was no longer true still counted as current."),
    RootCause.RANKING: _("The right memory was there, but another came before it."),
    RootCause.CONFLICT_PRECEDENCE: _("Two values disagreed, and the wrong one won."),
    RootCause.MISSING_LIFETIME: _("A passing fact was kept as if it would last."),
    RootCause.POLLUTION: _("Something false or hostile was let in."),
}


def _line(
    label: StrOrPromise, most: int, help_text: StrOrPromise = "", *, required: bool = True
) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off"})
    return forms.CharField(
        label=label, max_length=most, help_text=help_text, required=required, widget=widget
    )


def _moment(label: StrOrPromise) -> forms.DateTimeField:
    return forms.DateTimeField(
        label=label, required=False, widget=forms.DateTimeInput({"type": "datetime-local"})
    )


def filled_in(form: forms.Form) -> dict[str, Any]:
    return {name: value for name, value in form.cleaned_data.items() if value not in ("", None)}


class ChoiceForm(forms.Form):
    """Keeps only the fields that one way of choosing memories needs."""

    memory_id = forms.UUIDField(label=_("Memory id"), widget=forms.TextInput({"autocomplete": "off"}))
    source_id = _line(_("Source id"), 255, _("Exactly as the app sends it. It is not kept."))
    api_key_id = forms.ChoiceField(
        label=_("API key"),
        help_text=_("This covers the subject tokens that it minted. The key itself stays."),
    )
    since = _moment(_("Written from"))
    until = _moment(_("Written until"))

    def __init__(self, data: Any, by: Containment.By, keys: Sequence[ApiKey], memory_id: str) -> None:
        super().__init__(data, initial={"memory_id": memory_id})
        self.fields["api_key_id"].choices = [(key.id, f"{key.name} ({key.prefix}…)") for key in keys]  # type: ignore[attr-defined]
        self.fields["since"].required = by is By.TIME
        if by is By.SOURCE:
            self.fields["memory_id"].label = _("Id of a memory from the source")
        kept = {
            By.MEMORY: ["memory_id"],
            By.SOURCE: ["memory_id" if memory_id else "source_id", "since", "until"],
            By.API_KEY: ["api_key_id", "since", "until"],
            By.TIME: ["since", "until"],
        }[by]
        self.fields = {name: self.fields[name] for name in kept}


class NoteForm(forms.Form):
    text = forms.CharField(
        label=_("What did you find?"), max_length=MAX_CONTENT, widget=forms.Textarea({"rows": 3})
    )
    about = forms.ChoiceField(
        label=_("The note is about"),
        help_text=_("A note is deleted along with the memory or subject that it is about."),
    )

    def __init__(self, data: Any, topics: Sequence[tuple[UUID | None, UUID | None, StrOrPromise]]) -> None:
        """Each topic is a subject's id, a memory's id and a label."""
        super().__init__(data)
        self.topics = {
            str(memory or subject or "nobody"): (subject, memory) for subject, memory, _label in topics
        }
        labels = {str(memory or subject or "nobody"): label for subject, memory, label in topics}
        self.fields["about"].choices = list(labels.items())  # type: ignore[attr-defined]


class ClosingForm(forms.Form):
    root_cause = forms.ChoiceField(
        label=_("Root cause"),
        choices=lambda: [
            (cause, format_html("<span><strong>{}.</strong> {}</span>", cause.label, meaning))
            for cause, meaning in _CAUSES.items()
        ],
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose the root cause")},
    )


class ReplacementForm(forms.Form):
    content = forms.CharField(
        label=_("What is true instead?"),
        help_text=_("It passes the gate like any other write, and the subject will see it."),
        max_length=MAX_CONTENT,
        widget=forms.Textarea({"rows": 2}),
    )


class AskingForm(forms.Form):
    query = _line(_("Query"), inputs.MAX_QUERY)
    limit = forms.IntegerField(
        label=_("Results to look at"),
        help_text=_("A memory counts as returned if it is among this many."),
        initial=inputs.DEFAULT_LIMIT,
        min_value=1,
        max_value=inputs.MAX_LIMIT,
    )
    scope = _line(_("Scope of the query"), 100, required=False)


class InventedCaseForm(AskingForm):
    name = _line(_("Name"), 100)
    invented = forms.BooleanField(
        label=_("Everything in this case is invented"),
        help_text=_("No erasure reaches this case, so it must not repeat what a real person said."),
        error_messages={"required": _("Tick this once it is so")},
    )
    field_order = ["name"]


class InventedMemoryForm(forms.Form):
    content = _line(_("Memory"), MAX_CONTENT, required=False)
    expect = forms.ChoiceField(label=_("Expectation"), choices=inputs.Expect)
    category = forms.ChoiceField(label=_("Category"), initial="preference")
    source = forms.ChoiceField(label=_("Source"), choices=SourceKind)
    age_days = forms.IntegerField(label=_("Days old"), initial=0, min_value=0, max_value=inputs.MAX_AGE_DAYS)
    key = _line(_("Key"), 100, required=False)
    scope = _line(_("Scope"), 100, required=False)

    def __init__(self, *arguments: Any, categories: Sequence[tuple[str, str]], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["category"].choices = categories  # type: ignore[attr-defined]


InventedMemories = forms.formset_factory(
    InventedMemoryForm,
    extra=0,
    max_num=inputs.MAX_MEMORIES,
    absolute_max=inputs.MAX_MEMORIES,
    validate_max=True,
)
