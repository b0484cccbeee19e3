from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from apps.core.text import visible
from apps.gate.proposals import MAX_CONTENT
from apps.panel.listing import Show
from apps.panel.topics import Topic
from apps.panel.wording import where_it_applies
from apps.review.appeals import MAX_REMARK

EVERYWHERE = "everywhere"
LIFETIMES = (7, 30, 90, 180)
# Browsers would otherwise keep what was typed, to suggest it again, or send it to a spelling service.
PRIVATE = {"autocomplete": "off", "spellcheck": "false"}


class Words(forms.CharField):
    def to_python(self, value: Any) -> str:
        # Browsers send a line break as two characters, which would make untouched text count as edited.
        text = (super().to_python(value) or "").replace("\r\n", "\n")
        return text if visible(text) else ""


class FilterForm(forms.Form):
    words = Words(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput(attrs=PRIVATE))
    show = forms.ChoiceField(label=_("Show"), required=False, choices=Show.choices)

    def __init__(self, data: Any, topics: Iterable[Topic]) -> None:
        super().__init__(data)
        choices = [("", gettext("All topics")), *((topic.slug, topic.label) for topic in topics)]
        self.fields["topic"] = forms.ChoiceField(label=_("Topic"), required=False, choices=choices)
        self.order_fields(["words", "topic"])


class PlaceForm(forms.Form):
    """Asks where a memory applies, if the app has ever used more than one place."""

    def __init__(self, data: Any, places: list[str], scope: str = "", **initial: str) -> None:
        super().__init__(data, initial={"place": _place_value(scope), **initial})
        if places:
            choices = [(_place_value(each), where_it_applies(each)) for each in ("", *places)]
            self.fields["place"] = forms.ChoiceField(label=_("Where it applies"), choices=choices)

    @property
    def scope(self) -> str | None:
        return str(self.cleaned_data.get("place", EVERYWHERE)).partition(":")[2] or None


class EditForm(PlaceForm):
    content = Words(
        label=_("What we should remember"),
        help_text=_("One short fact works best. Leave out passwords and card numbers."),
        max_length=MAX_CONTENT,
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto", **PRIVATE}),
        error_messages={"required": _("Write what you would like us to remember")},
    )


class AddForm(EditForm):
    def __init__(self, data: Any, places: list[str], topics: Iterable[Topic]) -> None:
        super().__init__(data, places)
        choices = [(topic.slug, topic.label) for topic in topics if topic.can_be_added_to]
        self.fields["topic"] = forms.ChoiceField(label=_("Topic"), choices=choices)
        self.order_fields(["content", "topic"])


class LifetimeForm(forms.Form):
    def __init__(self, data: Any, current: int | None) -> None:
        super().__init__(data, initial={"days": current or 0})
        offered = sorted({*LIFETIMES, current or LIFETIMES[0]})
        choices = [
            (0, gettext("The usual time for each topic")),
            *(
                (days, ngettext("%(days)d day at most", "%(days)d days at most", days) % {"days": days})
                for days in offered
            ),
        ]
        self.fields["days"] = forms.TypedChoiceField(
            label=_("Keep memories for"), choices=choices, coerce=int
        )


class NeverKeepForm(forms.Form):
    words = Words(
        label=_("Add a topic"),
        help_text=_("A few plain words, such as “my divorce” or “weight”."),
        max_length=100,
        widget=forms.TextInput(attrs=PRIVATE),
        error_messages={"required": _("Write the topic that we should never keep")},
    )


class AppealForm(forms.Form):
    statement = Words(
        label=_("Why should we keep it?"),
        required=False,
        max_length=MAX_REMARK,
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto", **PRIVATE}),
    )


def _place_value(scope: str) -> str:
    return f"in:{scope}" if scope else EVERYWHERE
