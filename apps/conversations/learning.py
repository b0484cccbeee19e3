"""Reads a job's turns, a portion at a time, and proposes what they hold."""

from collections.abc import Iterator

from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.subjects import changing_subject, reading_subject
from apps.conversations.batches import Role
from apps.conversations.extraction.facts import Fact
from apps.conversations.extraction.frames import own_words
from apps.conversations.extraction.rules import facts_in
from apps.conversations.models import Job
from apps.conversations.results import as_codes
from apps.core import sql
from apps.gate.proposals import Answer, Origin, Proposal, Source
from apps.gate.screened import screen_proposals
from apps.gate.writes import submit
from apps.records.citations import citing_words
from apps.records.models import SourceKind, Turn

PORTION = 100


def learn(actor: Actor, job: Job, *, with_llm: bool) -> Iterator[Answer]:
    while True:
        with reading_subject(actor, None) as subject:
            turns = list(_unread(job)[:PORTION]) if subject else []
        if not turns:
            return
        found = [
            (turn, fact)
            for turn in turns
            if turn.role == Role.USER and not turn.frame
            for fact in facts_in(own_words(turn.content), turn.observed_at)
        ]
        entries = screen_proposals([_proposal(turn, fact) for turn, fact in found])
        with changing_subject(actor, None) as subject:
            if [(t.id, t.content) for t in _unread(job)[:PORTION]] != [(t.id, t.content) for t in turns]:
                continue
            answers = submit(actor, subject, entries, Origin.DERIVED)
            sql.insert(
                citing_words(answer.memory, turn, fact.span)
                for (turn, fact), answer in zip(found, answers, strict=True)
                if answer.memory
            )
            Turn.objects.filter(id__in=[turn.id for turn in turns]).update(awaits_extraction=False)
            job.refresh_from_db(fields=["results"])
            job.results += map(as_codes, answers)
            job.save(update_fields=["results"])
        yield from answers


def _unread(job: Job):
    unread = Turn.objects.filter(id__in=job.turn_ids, awaits_extraction=True, expires_at__gt=timezone.now())
    return unread.order_by("position")


def _proposal(turn: Turn, fact: Fact) -> Proposal:
    return Proposal(
        content=fact.content,
        category=fact.category,
        key=fact.key or None,
        scope=turn.scope or None,
        confidence=fact.confidence,
        observed_at=turn.observed_at,
        source=Source(kind=SourceKind.ASSISTANT if turn.relayed else SourceKind.USER, id=turn.outside_id),
    )
