"""Stores, lists and deletes the turns of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, changing_subject, new_subject, reading_subject
from apps.audit import events
from apps.conversations import jobs
from apps.conversations.batches import Role, SentTurn, TurnBatch
from apps.conversations.extraction.frames import frame_after
from apps.conversations.masking import (
    Statement,
    check_metadata,
    check_names,
    mask_deleted,
    mask_turns,
    statements_of,
)
from apps.core.errors import Forbidden, Invalid
from apps.core.paging import page_of
from apps.gate.proposals import Answer
from apps.gate.screened import require_screenable
from apps.policy.models import Action
from apps.policy.verdicts import Policy
from apps.records import index_cache
from apps.records.deletion import remove_memories
from apps.records.models import Frame, Layer, Memory, Turn
from apps.records.tombstones import buried
from apps.records.turns import describe_turns, remove_turns, turn_digest
from apps.review.cases import close_cases
from apps.review.models import CaseStatus

CATEGORY = "conversation"


@dataclass(slots=True)
class Stored:
    stored: int  # how many turns were new
    job: UUID | None = None
    answers: list[Answer] = field(default_factory=list)  # with `extract_now`


def store_turns(
    actor: Actor, batch: TurnBatch, *, extract_now: bool = False, take_statements: bool = False
) -> Stored:
    """With `extract_now`, raises `Unavailable` if extraction failed. The turns stay, and it is retried.

    With `take_statements`, a lone user turn that reads as a note ("Likes green tea") is proposed as it is.
    """
    actor.require(Can.WRITE)
    _check_unique(batch.turns)
    while True:
        with reading_subject(actor, batch.subject) as found:
            before = found or new_subject(actor.tenant, str(batch.subject))
            policy = Policy(actor.tenant)
            turns = _unseen(before, _drafts(actor, before, batch)) if _wanted(before, policy) else []
            last = _last_turn(before, batch.conversation)
        statements = _prepare(actor, before, batch, turns, last, policy)
        with changing_subject(actor, batch.subject, create=True) as subject:
            # The subject may have changed a switch while we masked.
            if _wishes(subject) == _wishes(before):
                stored = _store(actor, subject, turns, statements, policy)
                note = take_statements and sum(sent.role is Role.USER for sent in batch.turns) == 1
                job = jobs.create_job(actor, subject, batch, stored, takes_a_note=note)
                if job and not extract_now:
                    jobs.enqueue(job)
                break
    answers = jobs.run_now(job) if job and extract_now else []
    return Stored(len(stored), job.id if job else None, answers)


def list_turns(
    actor: Actor, who: Who, conversation: str, *, after: int = -1, limit: int = 100
) -> tuple[list[Turn], int | None]:
    """A page of a conversation as it is stored, and the `after` of the next page."""
    actor.require(Can.READ)
    if actor.kind is ActorKind.SUBJECT_TOKEN:
        raise Forbidden("A subject token may not list turns. It can recall them.")
    with reading_subject(actor, who) as subject:
        if subject is None:
            return [], None
        kept = turns_of(subject, conversation).filter(position__gt=after, expires_at__gt=timezone.now())
        page, following = page_of(kept.order_by("position"), limit, lambda turn: turn.position)
        events.record(actor, "turns.read", subject.id, returned=len(page))
    return page, following


def delete_conversation(actor: Actor, who: Who, conversation: str) -> dict[str, int]:
    """Deletes its turns and its summary, and counts them. The memories that were learned from it stay."""
    actor.require(Can.ERASE)
    with changing_subject(actor, who) as subject:
        turn_ids = list(turns_of(subject, conversation).values_list("id", flat=True))
        lines = Memory.objects.filter(subject=subject, layer=Layer.SUMMARIES, source_id=conversation)
        line_ids = list(lines.values_list("id", flat=True))
        remove_conversation(actor, subject, turn_ids, line_ids)
        transaction.on_commit(index_cache.drop_removed, robust=True)
    return {"turns": len(turn_ids), "summaries": len(line_ids)}


def remove_conversation(actor: Actor, subject: Subject, turn_ids: list[UUID], line_ids: list[UUID]) -> None:
    """The caller holds the subject's lock."""
    remove_turns([subject], turn_ids)
    close_cases(actor, line_ids, CaseStatus.WITHDRAWN)
    remove_memories(actor, line_ids)
    events.record(actor, "conversation.deleted", subject.id, turns=turn_ids, lines=line_ids)


def turns_of(subject: Subject, conversation: str) -> QuerySet[Turn]:
    return Turn.objects.filter(subject=subject, conversation=conversation)


def _check_unique(turns: Sequence[SentTurn]) -> None:
    first: dict[str, SentTurn] = {}
    for number, turn in enumerate(turns):
        if first.setdefault(turn.id, turn) != turn:
            raise Invalid(f"turns.{number}.id", "Another turn of this call has the same id")


def _wanted(subject: Subject, policy: Policy) -> bool:
    switched_on = subject.memory_enabled and CATEGORY not in subject.paused_categories
    return switched_on and policy.rules[CATEGORY].action != Action.REFUSE


def _wishes(subject: Subject) -> tuple[object, ...]:
    return subject.memory_enabled, subject.paused_categories, subject.blocked_topics


def _drafts(actor: Actor, subject: Subject, batch: TurnBatch) -> list[Turn]:
    now = timezone.now()
    return [
        Turn(
            tenant_id=actor.tenant_id,
            conversation=batch.conversation,
            outside_id=sent.id,
            role=sent.role.value,
            relayed=actor.kind is ActorKind.SUBJECT_TOKEN,
            speaker=sent.speaker or "",
            scope=batch.scope or "",
            content=sent.content or "",
            digest=turn_digest(actor.tenant, subject, batch.conversation, sent.id, sent.content or ""),
            awaits_extraction=batch.extract,
            fact_metadata=(batch.metadata or {}) if batch.extract and sent.role is Role.USER else {},
            fact_expiry=batch.expires_at,
            observed_at=sent.at or now,
            created_at=now,
        )
        for sent in {sent.id: sent for sent in batch.turns}.values()
    ]


def _unseen(subject: Subject, turns: Sequence[Turn]) -> list[Turn]:
    """Those that are not stored, and never were."""
    if not turns:
        return []
    same_ids = turns_of(subject, turns[0].conversation).filter(
        outside_id__in=[turn.outside_id for turn in turns]
    )
    known = set(same_ids.values_list("outside_id", flat=True))
    gone = buried(subject, [bytes(turn.digest) for turn in turns])
    return [turn for turn in turns if turn.outside_id not in known and turn.digest not in gone]


def _last_turn(subject: Subject, conversation: str) -> Turn | None:
    return turns_of(subject, conversation).only("position", "frame").order_by("-position").first()


def _prepare(
    actor: Actor, subject: Subject, batch: TurnBatch, turns: list[Turn], last: Turn | None, policy: Policy
) -> list[Statement]:
    """The slow part, which needs no lock."""
    if not turns:
        return []
    require_screenable(turn.content for turn in turns)
    check_names(batch, turns)
    check_metadata(batch, policy.refused_topics())
    frame = last.frame if last else Frame.SINCERE
    for turn in turns:
        frame = turn.frame = frame_after(frame, turn.role, turn.content)
    mask_turns(subject, turns, policy.refused_topics())
    statements = statements_of(actor.tenant, subject, turns)
    with reading_subject(actor, batch.subject):
        changed = mask_deleted(subject, statements)
    describe_turns(turns)
    unchanged = [statement for statement in statements if statement.turn not in changed]
    return unchanged + statements_of(actor.tenant, subject, changed)


def _store(
    actor: Actor,
    subject: Subject,
    prepared: Sequence[Turn],
    statements: Sequence[Statement],
    policy: Policy,
) -> list[Turn]:
    turns = _unseen(subject, prepared)
    if turns:
        describe_turns(mask_deleted(subject, statements))  # what was deleted meanwhile
        last = _last_turn(subject, turns[0].conversation)
        for position, turn in enumerate(turns, last.position + 1 if last else 0):
            turn.subject_id, turn.position = subject.id, position
            turn.expires_at = policy.expiry(CATEGORY, subject, turn.created_at)
        events.store([events.event(actor, "turns.stored", subject.id, turns=len(turns))], turns)
    return turns
