"""What a subject can say about memories without changing their words."""

from collections.abc import Collection
from uuid import UUID

from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.subjects import Who, changing_subject, not_found
from apps.core.errors import Invalid, Stale
from apps.gate.admission import Admission
from apps.gate.edits import editable
from apps.gate.proposals import Answer, Outcome
from apps.gate.rivals import Contest
from apps.gate.waiting import earlier_findings
from apps.policy.models import Action
from apps.records.access import get_memories, open_conflicts
from apps.records.changes import Changes
from apps.records.models import Awaiting, Memory, Standing, Status


def confirm_memory(actor: Actor, who: Who, memory_id: UUID) -> Answer:
    """The subject said yes: a write that waited for them comes into use, and a live memory is renewed."""
    actor.require(Can.CONFIRM)
    with changing_subject(actor, who) as subject:
        memory = editable(subject, memory_id)
        if memory.awaiting == Awaiting.REVIEW:
            raise Stale(_("This memory is waiting for a reviewer."), code="under_review")
        admission = Admission.of_stored(actor, subject, [memory])
        return admission.written(_confirm(admission, memory))


def confirm_memories(
    actor: Actor, who: Who, memory_ids: Collection[UUID], *, keep_longer: bool = False
) -> int:
    """Renews the live ones, and counts them. `keep_longer` also lifts an expiry that a writer asked for."""
    actor.require(Can.CONFIRM)
    with changing_subject(actor, who) as subject:
        live = [memory for memory in get_memories(subject, memory_ids) if memory.is_live]
        admission = Admission.of_stored(actor, subject, live)
        for memory in live:
            if keep_longer:
                memory.requested_expiry = None
            if memory.is_live:  # an earlier one in the list may have replaced it
                _confirm(admission, memory)
        admission.write()
    return len(live)


def set_paused(actor: Actor, who: Who, memory_ids: Collection[UUID], *, paused: bool) -> int:
    """Stops or resumes the use of live memories, and counts those that changed."""
    actor.require(Can.SWITCH)
    status, action = (Status.PAUSED, "memory.paused") if paused else (Status.ACTIVE, "memory.resumed")
    with changing_subject(actor, who) as subject:
        changes = Changes(actor, subject)
        memories = [
            each for each in get_memories(subject, memory_ids) if each.is_live and each.status != status
        ]
        for memory in memories:
            memory.status = status
            changes.changed(memory)
            changes.note(action, memory.id)
        changes.write()
    return len(memories)


def resolve_conflict(actor: Actor, who: Who, conflict_id: UUID, keep: UUID | None) -> None:
    """Keeps one side and moves the other into its history. With no side named, both are right."""
    actor.require(Can.CONFIRM)
    with changing_subject(actor, who) as subject:
        conflict = open_conflicts(subject).filter(id=conflict_id).first()
        if conflict is None:
            raise not_found()
        sides = {conflict.older_id: conflict.older, conflict.newer_id: conflict.newer}
        if keep is None:
            if any(side.status == Status.PENDING for side in sides.values()):
                raise Invalid("keep", _("Only one of these can be right"))
            changes = Changes(actor, subject)
            changes.note("conflict.resolved", conflict.newer_id, other=conflict.older_id, kept="both")
            conflict.delete()
            changes.write()
            return
        if keep not in sides:
            raise Invalid("keep", _("Choose one of the two memories"))
        admission = Admission.of_stored(actor, subject, list(sides.values()))
        kept = sides.pop(keep)
        (wrong,) = sides.values()
        kept.observed_at = admission.changes.now
        admission.changes.note("conflict.resolved", kept.id, other=wrong.id, kept="one")
        admission.changes.supersede(wrong, kept)
        if (answer := _confirm(admission, kept)).outcome is Outcome.REJECTED:
            raise Stale(answer.message, code=answer.reasons[0])
        admission.write()


def _confirm(admission: Admission, memory: Memory) -> Answer:
    was_confirmed, memory.confirmed = memory.confirmed, True
    contest = admission.rivals.contest(memory)
    if memory.status == Status.PENDING:
        return _end_wait(admission, memory, contest)
    # As a guess it could only contradict what it would now replace.
    replaced = [] if was_confirmed else contest.replaces
    for old in replaced:
        admission.changes.supersede(old, memory)
    _renew(admission, memory)
    return Answer(Outcome.SAVED, memory, superseded=[old.id for old in replaced])


def _end_wait(admission: Admission, memory: Memory, contest: Contest) -> Answer:
    # The policy and the subject's wishes may have changed during the wait.
    standing = Standing.TYPED if admission.actor.kind is ActorKind.SUBJECT else Standing.STATED
    verdict = admission.judge(memory, earlier_findings(memory, admission.policy), standing)
    if verdict.action == Action.REFUSE:
        return admission.refuse(memory.category, verdict.reasons)
    if contest.lost:
        return admission.refuse(memory.category, ["outdated"])
    admission.changes.settle_conflicts(memory)
    _renew(admission, memory)
    if verdict.action in (Action.REVIEW, Action.REVIEW_TWO) and not memory.approved:
        return admission.hold(memory, verdict.action, verdict.reasons)
    if twin := admission.rivals.live_twin(memory):
        return admission.merge(memory, twin)
    return admission.activate(memory, contest)


def _renew(admission: Admission, memory: Memory) -> None:
    memory.confidence = 1
    admission.start_lifetime(memory)
    admission.changes.note("memory.confirmed", memory.id)
