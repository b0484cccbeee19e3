"""Applies a reviewer's decision to a held write."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import Field

from apps.accounts.actors import Actor, Can
from apps.audit import events
from apps.core.errors import Invalid, Problem, Stale
from apps.core.inputs import Input
from apps.core.text import REMOVED
from apps.gate.decisions.amending import Amendment, amend, screen_amendment
from apps.gate.decisions.rereading import Reading, read_again
from apps.policy.models import Action
from apps.records.changes import revoke_memories
from apps.records.copies import detached_copies, unheld
from apps.records.deletion import remove_memories
from apps.records.models import EndReason, Memory, Standing
from apps.records.tombstones import bury
from apps.review.access import Held, bar_to_approval, open_case, require_turn
from apps.review.appeals import Remark
from apps.review.cases import approvals_for, risk_of
from apps.review.endings import end_memories
from apps.review.grounds import NEVER_KEPT, Ground
from apps.review.models import Case, CaseStatus, Vote
from apps.review.outcomes import is_final
from apps.review.votes import cast_vote, without_secrets

APPEAL_WINDOW = timedelta(days=14)
MAX_BULK = 100


class Approval(Amendment):
    note: Remark = ""


class Reason(Input):
    ground: Ground = Ground.OTHER
    sentence: Remark = Field(default="", description="For the subject. Each ground has one of its own.")
    note: Remark = Field(default="", description="For other reviewers only.")


def approve(actor: Actor, case_id: UUID, version: int, approval: Approval | None = None) -> Case:
    """Counts one approval, of the write as `approval` amends it. The last one needed puts it to use."""
    actor.require(Can.REVIEW)
    approval = approval or Approval()
    screened = screen_amendment(actor, case_id, approval)
    note = without_secrets(approval.note)

    def count(held: Held, reading: Reading) -> None:
        case = held.case
        case.approvals_needed = max(case.approvals_needed, approvals_for(reading.verdict.action))
        if amended := screened and amend(held, reading, approval, screened):
            reading = amended
        elif reading.verdict.action == Action.REFUSE:
            raise reading.refused_by_policy()
        elif actor.person in case.approvers:
            raise Stale(
                _("You have approved this already. It needs another person."), code="already_approved"
            )
        assert actor.person is not None
        case.approvers = [*case.approvers, actor.person]
        case.risk = risk_of(case.reasons, case.approvals_needed)
        if len(case.approvers) >= case.approvals_needed:
            case.status = CaseStatus.APPROVED
            _let_in(held, reading)
        reading.admission.write()
        action = "case.approved" if case.status == CaseStatus.APPROVED else "case.voted"
        cast_vote(actor, case, Vote.Kind.EDITED if amended else Vote.Kind.APPROVED, note, action)

    return _decide(actor, case_id, version, count, approving=True)


def reject(actor: Actor, case_id: UUID, version: int, reason: Reason) -> Case:
    actor.require(Can.REVIEW)
    return _reject(actor, case_id, version, _masked(reason))


def reject_all(actor: Actor, versions: Mapping[UUID, int], reason: Reason) -> dict[UUID, Problem]:
    """Rejects each case as it was previewed, and gives the reason for each that was left alone."""
    actor.require(Can.REVIEW)
    if len(versions) > MAX_BULK:
        raise Invalid("cases", _("Choose at most %(limit)s cases") % {"limit": MAX_BULK})
    reason = _masked(reason)
    left = {}
    for case_id, version in versions.items():
        try:
            _reject(actor, case_id, version, reason)
        except Problem as problem:
            left[case_id] = problem
    return left


def dismiss(actor: Actor, case_id: UUID) -> None:
    """Closes a case that the subject has settled in the meantime."""
    with open_case(actor, case_id, lock=True) as held:
        if not read_again(actor, held).is_moot:
            raise Stale(_("This case still needs a decision."))
        end_memories(actor, [held.memory.id], EndReason.WITHDRAWN)


def _decide(
    actor: Actor, case_id: UUID, version: int, apply: Callable[[Held, Reading], None], *, approving: bool
) -> Case:
    with open_case(actor, case_id, lock=True) as held:
        if approving and (bar := bar_to_approval(actor, held.case)):
            raise bar
        require_turn(actor, held.case, version)
        reading = read_again(actor, held)
        if (obstacle := reading.obstacle()) is None:
            apply(held, reading)
            held.case.memory = Memory.objects.get(id=held.memory.id)
            return held.case
        if reading.is_moot:
            end_memories(actor, [held.memory.id], EndReason.WITHDRAWN)
    raise obstacle  # after the commit, so that a moot case leaves the queue


def _let_in(held: Held, reading: Reading) -> None:
    memory, admission = held.memory, reading.admission
    if days := held.case.lifetime_days:
        end = admission.changes.now + timedelta(days=days)
        memory.requested_expiry = min(end, memory.requested_expiry or end)
    memory.approved = True
    admission.start_lifetime(memory)
    if twin := admission.rivals.live_twin(memory):
        admission.merge(memory, twin)
    else:
        admission.activate(memory, reading.contest)


def _masked(reason: Reason) -> Reason:
    remarks = {"sentence": without_secrets(reason.sentence), "note": without_secrets(reason.note)}
    return reason.model_copy(update=remarks)


def _reject(actor: Actor, case_id: UUID, version: int, reason: Reason) -> Case:
    def turn_down(held: Held, _reading: Reading) -> None:
        case, window_ends = held.case, timezone.now() + APPEAL_WINDOW
        case.status, case.rejected_by = CaseStatus.REJECTED, actor.person
        case.ground, case.sentence = reason.ground, reason.sentence
        case.appeal_until = None if is_final(case) else window_ends
        cast_vote(actor, case, Vote.Kind.REJECTED, reason.note, "case.rejected", ground=reason.ground)
        revoke_memories(actor, [held.memory.id], EndReason.REJECTED)
        Memory.objects.filter(id=held.memory.id).update(purge_at=window_ends)
        if is_final(case):
            _remove_text(actor, held)

    return _decide(actor, case_id, version, turn_down, approving=False)


def _remove_text(actor: Actor, held: Held) -> None:
    """The words go at once. The empty row stays for a while, so that the subject can read the reason."""
    blank = {"content": REMOVED, "key": "", "scope": "", "metadata": {}, "source_id": REMOVED}
    Memory.objects.filter(id=held.memory.id).update(**blank, mentions_from=None, mentions_until=None)
    Case.objects.filter(memory=held.memory).update(statement="")
    Vote.objects.filter(memory=held.memory).update(note="")
    standing = Standing.STATED if held.case.ground in NEVER_KEPT else Standing.INFERRED
    gists = [bytes(held.memory.gist)]
    bury(held.subject, gists, standing)
    for copy in detached_copies(held.subject, unheld(held.subject, gists)):
        remove_memories(actor, [copy.id])
        codes = {"category": copy.category, "reason": EndReason.REJECTED.value}
        events.record(actor, "memory.purged", copy.subject_id, copy.id, **codes)
