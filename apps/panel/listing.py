"""Finds a subject's memories and describes them. Call inside the subject's scope."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Q, QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Subject
from apps.core.terms import search_terms
from apps.panel import wording
from apps.panel.topics import Topic
from apps.policy.reasons import explain_all
from apps.recall.activity import last_uses
from apps.recall.items import EXPIRES_SOON
from apps.records.access import memories_of
from apps.records.citations import source_words
from apps.records.models import LIVE, Memory, SourceKind, Status, Turn
from apps.review.models import Case, CaseStatus

MAX_SEARCH_WORDS = 10


class Show(TextChoices):
    ALL = "", _("Everything")
    NEW = "new", _("New since your last visit")
    CONFIRMED = "confirmed", _("Said or confirmed")
    GUESSED = "guessed", _("Guesses")
    PAUSED = "paused", _("Not being used")
    ENDING = "ending", _("Forgotten soon")


@dataclass(frozen=True, slots=True)
class Row:
    memory: Memory
    topic: Topic
    who_said: str
    where_from: str
    where_it_applies: str
    why_held: str
    quotes: list[str]
    is_new: bool
    is_paused: bool
    topic_is_off: bool
    ends_soon: bool
    last_used: datetime | None
    unused_since: datetime | None


def live_memories(subject: Subject) -> QuerySet[Memory]:
    return memories_of(subject).filter(status__in=LIVE)


def stored_turns(subject: Subject) -> QuerySet[Turn]:
    return Turn.objects.filter(subject=subject, expires_at__gt=timezone.now())


def is_new(subject: Subject, since: datetime | None) -> Q:
    """Learned, reworded by an assistant or approved since then. What they typed themselves is no news."""
    if since is None:
        return Q(id=None)
    typed = Q(source_kind=SourceKind.USER, source_id=wording.PANEL_SOURCE)
    learned = Q(created_at__gt=since) | Q(source_id="edit", observed_at__gt=since)
    approvals = Case.objects.filter(subject=subject, status=CaseStatus.APPROVED, closed_at__gt=since)
    return (learned & ~typed) | Q(id__in=approvals.values("memory_id"))


def shown_by(show: str, subject: Subject, since: datetime | None) -> Q:
    conditions: dict[str, Q] = {
        Show.NEW: is_new(subject, since),
        Show.CONFIRMED: Q(confirmed=True),
        Show.GUESSED: Q(confirmed=False),
        Show.PAUSED: Q(status=Status.PAUSED) | Q(category__in=subject.paused_categories),
        Show.ENDING: Q(expires_at__lt=timezone.now() + EXPIRES_SOON),
    }
    return conditions.get(show, Q())


def holds_words(words: str) -> Q:
    """Each word, as typed or by its stem: "hikes" finds "hiking"."""
    condition = Q()
    for word in words.split()[:MAX_SEARCH_WORDS]:
        stems = search_terms(word)
        forms = Q(content__icontains=word)
        if len(stems) == 1:
            # A stem can end in a letter that the word's other forms lack, as "hike" and "citi" do.
            stem = stems[0][:-1] if len(stems[0]) > 3 and stems[0][-1] in "ei" else stems[0]
            forms |= Q(content__istartswith=stem) | Q(content__icontains=f" {stem}")
        condition &= forms
    return condition


def places_of(subject: Subject) -> list[str]:
    """The scopes that the app has used for this subject, now or in an earlier version."""
    scopes = memories_of(subject).exclude(scope="").values_list("scope", flat=True)
    return list(scopes.distinct().order_by("scope"))


def describe(
    subject: Subject, memories: Sequence[Memory], topics: dict[str, Topic], new: Collection[UUID] = ()
) -> list[Row]:
    ids = [memory.id for memory in memories]
    used, quotes = last_uses(subject, ids), source_words(ids)
    horizon = used.searched_back_to
    return [
        Row(
            memory,
            topics[memory.category],
            wording.who_said(memory),
            wording.where_from(memory),
            wording.where_it_applies(memory.scope),
            why_held=explain_all(memory.reasons) if memory.status == Status.PENDING else "",
            quotes=quotes.get(memory.id, []),
            is_new=memory.id in new,
            is_paused=memory.status == Status.PAUSED,
            topic_is_off=memory.category in subject.paused_categories,
            ends_soon=memory.expires_at < timezone.now() + EXPIRES_SOON,
            last_used=used.times.get(memory.id),
            unused_since=horizon if horizon and memory.created_at < horizon else None,
        )
        for memory in memories
    ]


def count_older_than(subject: Subject, days: int) -> int:
    """How many memories and turns a limit of so many days would end at once."""
    start = timezone.now() - timedelta(days=days)
    memories = live_memories(subject).filter(renewed_at__lte=start)
    return memories.count() + stored_turns(subject).filter(created_at__lte=start).count()
