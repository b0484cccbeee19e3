"""Proposes to the gate what a job's turns hold, a portion at a time."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.accounts.subjects import changing_subject, reading_subject
from apps.conversations.extraction.facts import Ending, Fact
from apps.conversations.models import Job
from apps.conversations.portions import Portion, next_portion, read
from apps.conversations.results import as_codes
from apps.conversations.said import Passage, Said
from apps.conversations.summaries import summary_of
from apps.conversations.summarising.lines import Line, LineType
from apps.conversations.summarising.replacing import replaced_by
from apps.core import sql
from apps.gate.proposals import Answer, Origin, Outcome, Proposal, Source
from apps.gate.screened import Entry, screen_proposals
from apps.gate.writes import submit
from apps.records.access import memories_of
from apps.records.citations import citing_words
from apps.records.index_cache import index_of
from apps.records.models import LIVE, Memory, SourceKind, Status, Turn
from apps.records.passages import overlap
from apps.records.quotes import terms_of
from apps.records.search_data import gist_digest
from apps.records.search_index import MEMORIES
from apps.records.withholding import turns_with_context, withheld_words

MAX_REPLACED = 20


def learn(actor: Actor, job: Job, *, by_llm: bool) -> Iterator[list[Answer]]:
    """Gives the answers to each portion once they are committed. `actor` is confined to the job's subject."""
    while True:
        with reading_subject(actor, None) as found:
            portion = next_portion(found, job, by_llm=by_llm) if found else None
            if found is None or portion is None:
                return
        read(portion, by_llm=by_llm, takes_a_note=job.takes_a_note)
        entries = screen_proposals(
            [*(_fact_proposal(*pair) for pair in portion.facts), *map(_line_proposal, portion.lines)]
        )
        if len(entries) > 1:
            with reading_subject(actor, None):
                index_of(found, MEMORIES)  # so that each step under the lock reads only what changed
        with changing_subject(actor, None) as subject:
            if not portion.is_unchanged():
                continue
            answers = _submit_facts(actor, subject, portion.facts, entries[: len(portion.facts)])
            answers += _submit_lines(actor, subject, portion, entries[len(portion.facts) :])
            answers = [answer for answer in answers if answer.outcome is not Outcome.INVALID]
            Turn.objects.filter(id__in=[turn.id for turn in portion.unread]).update(
                awaits_extraction=False, fact_metadata={}
            )
            if answers:
                job.refresh_from_db(fields=["results"])
                job.results += map(as_codes, answers)
                job.save(update_fields=["results"])
        yield answers


def _fact_proposal(said: Said, fact: Fact) -> Proposal:
    turn = said.turn
    return Proposal.model_construct(
        content=fact.content,
        category=fact.category,
        key=fact.key or None,
        scope=turn.scope or None,
        confidence=fact.confidence,
        metadata=turn.fact_metadata,
        expires_at=turn.fact_expiry,
        observed_at=turn.observed_at,
        source=Source(kind=SourceKind.ASSISTANT if turn.relayed else SourceKind.USER, id=turn.outside_id),
    )


def _line_proposal(line: Line) -> Proposal:
    turn = line.sources[-1].said.turn
    return Proposal.model_construct(
        content=line.content,
        category="summary",
        scope=turn.scope or None,
        confirmed=line.type is not LineType.UNCERTAIN,
        observed_at=turn.observed_at,
        metadata=line.metadata,
        source=Source(kind=SourceKind.USER, id=turn.conversation),
    )


def _submit_facts(
    actor: Actor, subject: Subject, facts: Sequence[tuple[Said, Fact]], entries: Sequence[Entry]
) -> list[Answer]:
    """Together, except that a retraction has to see what came before it."""
    _match_known_wordings(actor, subject, [proposal for proposal, _ in entries])
    answers: list[Answer] = []
    starts = [number for number, (_, fact) in enumerate(facts) if fact.ends or number == 0]
    for start, end in zip(starts, [*starts[1:], len(facts)], strict=False):
        proposal, ending = entries[start][0], facts[start][1].ends
        if ending:
            proposal.supersedes = _ended_by(subject, ending, proposal)
        sources = [[Passage(said, fact.span)] for said, fact in facts[start:end]]
        answers += _submit(actor, subject, entries[start:end], sources)
    return answers


def _match_known_wordings(actor: Actor, subject: Subject, proposals: Sequence[Proposal]) -> None:
    """ "I like tea" renews "The user likes tea", instead of standing beside it."""
    gists = [gist_digest(actor.tenant, subject, proposal.content) for proposal in proposals]
    same = memories_of(subject).filter(gist__in=gists, status__in=[*LIVE, Status.PENDING])
    known = {(bytes(memory.gist), memory.scope): memory for memory in same}
    for proposal, gist in zip(proposals, gists, strict=True):
        if twin := known.get((gist, proposal.scope or "")):
            proposal.content, proposal.key = twin.content, twin.key or None


def _ended_by(subject: Subject, ending: Ending, proposal: Proposal) -> list[UUID]:
    holders = memories_of(subject).filter(key=ending.key, scope=proposal.scope or "", status__in=LIVE)
    return [holder.id for holder in holders if terms_of(ending.words) <= terms_of(holder.content)]


def _submit_lines(actor: Actor, subject: Subject, portion: Portion, entries: Sequence[Entry]) -> list[Answer]:
    """One by one, since each may replace the one before. None repeats a memory that is out of use."""
    if not entries:
        return []
    withheld = withheld_words(
        subject, turns_with_context([turn.id for turn in portion.turns]), facts_only=True
    )
    answers = []
    for line, entry in zip(portion.lines, entries, strict=True):
        if any(overlap(each.span, span) for each in line.sources for span in withheld[each.said.turn.id]):
            continue
        summary = summary_of(subject, portion.unread[0].conversation)
        ours = [old for old in summary if "turns" in old.metadata and old.scope == (entry[0].scope or "")]
        entry[0].supersedes = [old.id for old in replaced_by(line, ours)][:MAX_REPLACED]
        answers += _submit(actor, subject, [entry], [line.sources])
    return answers


def _submit(
    actor: Actor, subject: Subject, entries: Sequence[Entry], sources: Sequence[Sequence[Passage]]
) -> list[Answer]:
    answers = submit(actor, subject, entries, Origin.DERIVED)
    kept: list[tuple[Memory, Sequence[Passage]]] = [
        (answer.memory, own) for answer, own in zip(answers, sources, strict=True) if answer.memory
    ]
    sql.insert(citing_words(memory, each.said.turn, each.span) for memory, own in kept for each in own)
    subject.refresh_from_db(fields=["revision", "epoch"])
    return answers
