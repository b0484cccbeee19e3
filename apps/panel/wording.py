"""The product's terms in everyday words."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from apps.gate.proposals import Answer, Outcome
from apps.policy.reasons import explain_all
from apps.records.models import Layer, Memory, SourceKind

PANEL_SOURCE = "panel"


def who_said(memory: Memory) -> str:
    if memory.source_kind == SourceKind.USER and memory.confirmed:
        return _("You told us")
    if memory.layer == Layer.SUMMARIES:
        return _("The assistant summed this up")
    if memory.source_kind == SourceKind.APP:
        return _("The app told us")
    if memory.source_kind == SourceKind.IMPORT:
        return _("Brought in from elsewhere")
    return (
        _("The assistant noted this, and you confirmed it")
        if memory.confirmed
        else _("The assistant guessed")
    )


def is_from_panel(memory: Memory) -> bool:
    return (memory.source_kind, memory.source_id) == (SourceKind.USER, PANEL_SOURCE)


def where_from(memory: Memory) -> str:
    if is_from_panel(memory):
        return _("You wrote it on these pages")
    places: dict[str, str] = {
        SourceKind.APP: _("The app’s own records"),
        SourceKind.TOOL: _("A tool that the assistant used"),
        SourceKind.DOCUMENT: _("A document that the assistant read"),
        SourceKind.IMPORT: _("An imported file"),
    }
    return places.get(memory.source_kind) or _("A conversation with the assistant")


def place_name(scope: str) -> str:
    return scope.replace("_", " ")


def where_it_applies(scope: str) -> str:
    return _("Only in “%(place)s”") % {"place": place_name(scope)} if scope else _("Everywhere")


def what_happened(answer: Answer, *, edited: bool = False) -> str:
    """Never quotes the memory: the sentence waits in the session until the next page shows it."""
    opening = {
        Outcome.SAVED: _("Your change is saved.") if edited else _("Saved. We will remember that."),
        Outcome.DUPLICATE: _("We already remember that."),
        Outcome.QUEUED: _("A member of staff will check this before the assistant uses it."),
        Outcome.NEEDS_CONFIRMATION: _("We need your answer before the assistant uses this."),
        Outcome.REJECTED: _("We did not save this."),
    }[answer.outcome]
    sentences = [opening, explain_all(answer.reasons)]
    if answer.superseded and answer.outcome is Outcome.SAVED:
        sentences.append(_("It replaces something that we remembered before."))
    if answer.conflicts:
        sentences.append(_("It may not agree with something else, so please tell us which is right."))
    if edited and answer.outcome in (Outcome.QUEUED, Outcome.NEEDS_CONFIRMATION):
        sentences.append(_("The earlier wording is no longer used."))
    return " ".join(filter(None, sentences))


def why_used(signals: Iterable[str]) -> str:
    phrases = {
        "lookup": _("The assistant looked it up directly."),
        "exact": _("It was exactly what was asked about."),
        "meaning": _("It was close in meaning to what was asked."),
        "words": _("It shared words with what was asked."),
        "date": _("It matched a date that was mentioned."),
    }
    return " ".join(phrases[name] for name in signals)
