"""The codes of recall traces and golden cases, in words."""

from django import template
from django.utils.translation import gettext_lazy as _

from apps.monitoring.alerts import explain
from apps.monitoring.golden.inputs import Expect

register = template.Library()
register.filter("explained", explain)

_WORDS = {
    **dict(Expect.choices),
    "held": _("Held"),
    "paused": _("Paused"),
    "replaced": _("Replaced"),
    "revoked": _("Revoked"),
    "expired": _("Expired"),
    "gone": _("Removed"),
    "rejected": _("Rejected by the gate"),
    "memory_off": _("Memory is switched off"),
    "topic_off": _("Topic is switched off"),
    "other_scope": _("For another scope"),
    "other_layer": _("Layer not asked for"),
    "not_yet": _("Not yet in effect"),
    "not_permitted": _("For other groups"),
    "overruled": _("Overruled by another document"),
    "too_weak": _("Too weak a match"),
    "over_limit": _("Past the limit"),
    "outranked": _("Not among the best matches"),
    "not_sent": _("Not sent"),
    "token_budget": _("Over the token budget"),
    "overruled_by_state": _("Lost to live state"),
    "revoked_credential": _("The credential was revoked or had expired"),
    "forbidden": _("Not permitted"),
    "other_subject": _("The credential is for another subject"),
    "min_meaning": _("Minimum closeness"),
}


@register.filter
def in_words(code: str) -> str:
    return str(_WORDS.get(code) or code.replace("_", " ").capitalize())
