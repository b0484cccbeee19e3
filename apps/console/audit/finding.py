"""Picks and pages a tenant's events. Call these in its scope."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import ActorKind
from apps.accounts.models import ApiKey, Membership, User
from apps.audit.models import Event
from apps.audit.sentences import KINDS

ACTOR_KINDS: dict[str, Any] = {
    ActorKind.STAFF: _("A staff member"),
    ActorKind.API_KEY: _("An API key"),
    ActorKind.SUBJECT: _("The subject"),
    ActorKind.SUBJECT_TOKEN: _("A subject token"),
    ActorKind.SYSTEM: _("The system"),
}


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())


class PeriodForm(forms.Form):
    use_required_attribute = False

    since = forms.DateField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        for name, day in (("since", since), ("until", until)):
            if day and not 2000 <= day.year <= 3000:
                self.add_error(name, _("Enter a year from 2000 to 3000"))
        if since and until and until < since:
            self.add_error("until", _("The end must not come before the start"))


class EventFilter(PeriodForm):
    kind = forms.ChoiceField(
        label=_("Kind"),
        required=False,
        choices=[("", _("Any")), *((name, label) for name, (label, _actions) in KINDS.items())],
    )
    actor = forms.ChoiceField(label=_("By"), required=False)
    subject = forms.UUIDField(label=_("Subject reference"), required=False)
    before = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1, widget=forms.HiddenInput)
    after = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1, widget=forms.HiddenInput)

    def __init__(self, data: Any, tenant_id: UUID) -> None:
        super().__init__(data)
        self.tenant_id = tenant_id
        named = names_of(
            [*Membership.objects.values_list("user", flat=True), *ApiKey.objects.values_list("id", flat=True)]
        )
        choices = [
            ("", _("Anybody")),
            *ACTOR_KINDS.items(),
            *((str(key), name) for key, name in named.items()),
        ]
        self.fields["actor"].choices = choices  # type: ignore[attr-defined]

    def events(self) -> QuerySet[Event]:
        asked, found = self.cleaned_data, Event.objects.filter(tenant_id=self.tenant_id)
        if asked["since"]:
            found = found.filter(at__gte=start_of(asked["since"]))
        if asked["until"]:
            found = found.filter(at__lt=start_of(asked["until"] + timedelta(1)))
        if asked["kind"]:
            found = found.filter(action__in=list(KINDS[asked["kind"]][1]))
        if actor := asked["actor"]:
            found = found.filter(actor_kind=actor) if actor in ACTOR_KINDS else found.filter(actor_id=actor)
        return found.filter(subject_id=asked["subject"]) if asked["subject"] else found


def beyond(found: QuerySet[Event], event_id: int | None, *, older: bool) -> QuerySet[Event]:
    """The events on one side of this one, the nearest first. Any page costs as much as the first."""
    found = found.order_by("-at", "-id") if older else found.order_by("at", "id")
    at = Event.objects.filter(id=event_id).values_list("at", flat=True).first() if event_id else None
    if at is None:
        return found
    if older:
        return found.filter(at__lte=at).exclude(at=at, id__gte=event_id)
    return found.filter(at__gte=at).exclude(at=at, id__lte=event_id)


def names_of(actor_ids: Iterable[UUID | None]) -> dict[UUID | None, str]:
    ids = {actor_id for actor_id in actor_ids if actor_id}
    keys = ApiKey.objects.filter(id__in=ids).order_by("created_at")
    return {
        **dict(User.objects.filter(id__in=ids).order_by("email").values_list("id", "email")),
        **{key.id: f"{key.name or ACTOR_KINDS[ActorKind.API_KEY]} ({key.prefix}…)" for key in keys},
    }
