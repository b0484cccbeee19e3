"""The tenant's categories, as a subject reads them."""

from typing import NamedTuple

from django.utils.translation import gettext

from apps.policy.defaults import DEFAULT_CATEGORIES
from apps.policy.models import Action, Category

_PLACES = {default.slug: place for place, default in enumerate(DEFAULT_CATEGORIES)}
_FROM_CONVERSATIONS = ("summary", "conversation")
_ICONS = {
    "preference": "sparkle",
    "profile": "user",
    "interest": "flag",
    "project": "list",
    "health": "activity",
    "legal": "document",
    "financial": "chart",
    "address": "home",
    "third_party": "users",
    "access": "key",
    "summary": "chat",
}


class Topic(NamedTuple):
    slug: str
    label: str
    purpose: str
    icon: str
    kept: bool
    lifetime_days: int | None

    @property
    def can_be_added_to(self) -> bool:
        return self.kept and self.slug not in _FROM_CONVERSATIONS


def load_topics() -> dict[str, Topic]:
    """In reading order: the usual ones, the tenant's own, then conversations. Call inside a scope."""
    categories = sorted(
        Category.objects.defer("guidance"),
        key=lambda each: (each.slug in _FROM_CONVERSATIONS, _PLACES.get(each.slug, len(_PLACES)), each.label),
    )
    return {
        each.slug: Topic(
            each.slug,
            gettext(each.label),
            gettext(each.purpose),
            _ICONS.get(each.slug, "tag"),
            each.action != Action.REFUSE,
            each.lifetime_days,
        )
        for each in categories
    }
