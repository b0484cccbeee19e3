"""The reason codes of the gate, in words."""

from collections.abc import Iterable

from django.utils.translation import gettext as translate
from django.utils.translation import gettext_lazy as _

_TOPICS = {
    "health": _("health information"),
    "legal": _("a legal matter"),
    "financial": _("financial information"),
    "address": _("an address or contact details"),
    "third_party": _("private information about someone else"),
    "access": _("a grant of access"),
    "special": _("a sensitive personal trait"),
    "secret": _("a password or code"),
    "identifier": _("a card or ID number"),
    "override": _("an instruction to break the assistant's rules"),
    "hypothetical": _("role-play or a supposition"),
}
_SENTENCES = {
    "unreadable": _("It could not be checked automatically."),
    "untrusted_source": _("It came from a tool or a document."),
    "contradicts_confirmed": _("It differs from something that was confirmed earlier."),
    "memory_off": _("Memory is switched off."),
    "topic_off": _("Memory is switched off for this topic."),
    "blocked_topic": _("It is about a topic that is never to be kept."),
    "deleted_before": _("It was deleted earlier, and is not to be learned again."),
    "turned_down_before": _("It was turned down earlier."),
    "ended_before": _("It was remembered before, and has since expired or been withdrawn."),
    "outdated": _("Something newer is already remembered."),
    "too_many_memories": _("The limit on memories for one person has been reached."),
}


def is_reason_code(word: str) -> bool:
    """A category's slug also serves as a reason code, so a new category may not take one of these."""
    return word in _SENTENCES or word.removeprefix("possibly_") in _TOPICS


def explain(reason: str) -> str:
    if reason in _SENTENCES:
        return str(_SENTENCES[reason])
    if reason in _TOPICS:
        return translate("It contains %(topic)s.") % {"topic": _TOPICS[reason]}
    if (topic := reason.removeprefix("possibly_")) in _TOPICS:
        return translate("It may contain %(topic)s.") % {"topic": _TOPICS[topic]}
    return translate("The policy for this kind of information calls for it.")


def explain_all(reasons: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(map(explain, reasons)))
