"""Proposes new memories."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, changing_subject, new_subject, reading_subject
from apps.audit.models import Request
from apps.core import sql
from apps.core.errors import Invalid, NotFound
from apps.core.scope import tenant_scope
from apps.gate.admission import Admission, held_answer
from apps.gate.drafts import draft_of, standing_of
from apps.gate.proposals import Answer, Origin, Outcome, Proposal, invalid
from apps.gate.screened import Entry, require_screenable, start_screening, texts_of
from apps.policy.models import Action
from apps.policy.screening import Finding
from apps.policy.verdicts import Verdict
from apps.records.models import EndReason, Memory, Standing, Status
from apps.review.cases import wake_dormant_writes

MAX_MEMORIES_FOR_A_SUBJECT = 200_000
RETRY_WINDOW = timedelta(hours=1)
SOURCES_REMEMBERED = 32


def propose(actor: Actor, proposal: Proposal) -> Answer:
    (answer,) = propose_all(actor, [proposal])
    if answer.problem:
        raise answer.problem
    return answer


def propose_all(
    actor: Actor, proposals: Sequence[Proposal], origin: Origin = Origin.DIRECT, *, dry_run: bool = False
) -> list[Answer]:
    """Answers in order. Each subject's writes are one transaction, and act as if made one after another."""
    actor.require(Can.WRITE)
    started = time.perf_counter()
    if origin is Origin.DIRECT:
        require_screenable(texts_of(proposals))
    entries = start_screening(proposals)
    by_subject: dict[Who, list[int]] = defaultdict(list)
    for position, proposal in enumerate(proposals):
        by_subject[proposal.subject].append(position)
    answered: dict[int, Answer] = {}
    alone = len(by_subject) == 1  # then the request's row needs no commit of its own
    for who, positions in by_subject.items():
        own = [entries[position] for position in positions]
        try:
            if dry_run:
                answers = _rehearse(actor, who, own, origin)
            else:
                with changing_subject(actor, who, create=True) as subject:
                    answers = submit(actor, subject, own, origin, log_from=started if alone else None)
        except (Invalid, NotFound) as problem:
            answers = [invalid(problem)] * len(own)
        answered.update(zip(positions, answers, strict=True))
    answers = [answered[position] for position in range(len(proposals))]
    if len(by_subject) > 1 and not dry_run:
        with tenant_scope(actor.tenant_id):
            sql.insert([_logged(actor, None, answers, started)])
    return answers


def submit(
    actor: Actor, subject: Subject, entries: Sequence[Entry], origin: Origin, log_from: float | None = None
) -> list[Answer]:
    """The quick half of `propose_all`, for a caller that holds the subject's lock and has more to store.

    With `log_from`, the time at which a request began, that request's row is stored too.
    """
    if origin is Origin.DIRECT:
        wake_dormant_writes(subject)
    admission, answers = _decide(actor, subject, entries, origin)
    if log_from is not None:
        admission.changes.add(_logged(actor, subject, answers, log_from))
    admission.write()
    return answers


def _logged(actor: Actor, subject: Subject | None, answers: Sequence[Answer], started: float) -> Request:
    outcomes = Counter(answer.outcome for answer in answers)
    return sql.new(
        Request,
        tenant_id=actor.tenant_id,
        subject_id=subject.id if subject else None,
        api_key_id=actor.api_key_id,
        kind=Request.Kind.WRITE,
        duration_ms=(time.perf_counter() - started) * 1000,
        saved=outcomes[Outcome.SAVED],
        held=outcomes[Outcome.QUEUED] + outcomes[Outcome.NEEDS_CONFIRMATION],
        rejected=outcomes[Outcome.REJECTED],
        conflicts=sum(len(answer.conflicts) for answer in answers),
    )


def _rehearse(actor: Actor, who: Who, entries: Sequence[Entry], origin: Origin) -> list[Answer]:
    with reading_subject(actor, who) as stored:
        subject = stored or new_subject(actor.tenant, str(who))
        return _decide(actor, subject, entries, origin)[1]


def _decide(
    actor: Actor, subject: Subject, entries: Sequence[Entry], origin: Origin
) -> tuple[Admission, list[Answer]]:
    now = timezone.now()
    drafts = [draft_of(actor, subject, proposal, now) for proposal, _ in entries]
    vectors = (screened.vector for _, screened in entries)
    admission = Admission(actor, subject, drafts, vectors, dormant=origin is Origin.BULK_IMPORT)
    answers = []
    for draft, (_, screened) in zip(drafts, entries, strict=True):
        try:
            answers.append(_answer(admission, draft, screened.findings, standing_of(actor, draft, origin)))
        except (Invalid, NotFound) as problem:
            answers.append(invalid(problem))
    return admission, answers


def _answer(admission: Admission, draft: Memory, findings: Sequence[Finding], standing: Standing) -> Answer:
    rivals = admission.rivals
    verdict = admission.judge(draft, findings, standing)
    if not all(map(rivals.knows, draft.supersedes)):
        raise NotFound("supersedes: The subject has no such memory")
    if verdict.action == Action.REFUSE:
        return admission.refuse(verdict.category, verdict.reasons)
    twins = rivals.twins(draft)
    for twin in twins:
        if twin.is_live or (twin.status == Status.PENDING and twin.expires_at > admission.changes.now):
            return _repeat(admission, twin, draft, verdict, standing)
    contest = rivals.contest(draft)
    for twin in twins:
        if reason := _replayed(twin, draft, contest.replaces, standing):
            return admission.refuse(verdict.category, [reason])
    if contest.lost:
        return admission.refuse(verdict.category, ["outdated"])
    if rivals.room_taken >= MAX_MEMORIES_FOR_A_SUBJECT:
        return admission.refuse(verdict.category, ["too_many_memories"])
    rivals.room_taken += 1
    admission.changes.add(rivals.add(draft))
    return admission.admit(draft, verdict, contest)


def _repeat(
    admission: Admission, twin: Memory, draft: Memory, verdict: Verdict, standing: Standing
) -> Answer:
    """A duplicate never unpauses or approves. From a new, trusted source it renews."""
    changes = admission.changes
    if twin.status == Status.PENDING:
        changes.note("memory.repeated", twin.id, renewed=False)
        return held_answer(twin)
    trusted = "untrusted_source" not in verdict.reasons
    renews = trusted and standing > Standing.REPLAYED and draft.seen_sources[0] not in twin.seen_sources
    if renews:
        twin.seen_sources = [*twin.seen_sources, *draft.seen_sources][-SOURCES_REMEMBERED:]
        twin.observed_at = max(twin.observed_at, draft.observed_at)
        twin.requested_expiry = _expiry_after_repeat(twin, draft, standing)
        twin.confirmed |= draft.confirmed
        admission.start_lifetime(twin)
    changes.note("memory.repeated", twin.id, renewed=renews)
    answer = Answer(Outcome.DUPLICATE, twin)
    if draft.supersedes and verdict.action == Action.SAVE:
        named = admission.rivals.named(draft)
        for old in admission.rivals.contest(draft).replaces:
            if old in named and old is not twin:
                changes.supersede(old, twin)
                answer.superseded.append(old.id)
    return answer


def _expiry_after_repeat(twin: Memory, draft: Memory, standing: Standing) -> datetime | None:
    """A guess moves only a guess's expiry, and no repeat outlasts the one that reviewers agreed to."""
    if standing < Standing.STATED and (twin.confirmed or not draft.requested_expiry):
        return twin.requested_expiry
    if twin.approved:
        return min(filter(None, (twin.requested_expiry, draft.requested_expiry)), default=None)
    return draft.requested_expiry


def _replayed(ended: Memory, draft: Memory, replaces: Sequence[Memory], standing: Standing) -> str | None:
    """The reason code, if the draft is only a late copy of a write whose memory has since ended."""
    source = draft.seen_sources[0]
    if source not in ended.seen_sources and standing > Standing.REPLAYED:
        return None
    if ended.end_reason in (EndReason.REJECTED, EndReason.INCIDENT):
        return "turned_down_before"
    if ended.status != Status.SUPERSEDED:
        seen_since = (ended.ended_at or ended.expires_at) < draft.observed_at < draft.created_at
        return "ended_before" if standing == Standing.REPLAYED and not seen_since else None
    if standing == Standing.REPLAYED:
        return "outdated"
    # A source that also wrote the successor names a channel, not one write: the value has really gone back.
    overtaken = replaces and all(source not in successor.seen_sources for successor in replaces)
    undated = draft.observed_at == draft.created_at
    recent = draft.created_at - ended.created_at < RETRY_WINDOW
    return "outdated" if overtaken and undated and recent and standing < Standing.TYPED else None
