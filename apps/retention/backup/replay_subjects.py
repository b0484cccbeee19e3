"""Replays what was deleted, withdrawn or switched off for one subject."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from uuid import UUID

from apps.accounts.models import Subject
from apps.accounts.subject_tokens import revoke_subject_token
from apps.conversations.turns import remove_conversation
from apps.core.errors import Stale
from apps.core.text import REMOVED
from apps.gate.decisions import Reason, reject
from apps.gate.switches import Switches, change_switches
from apps.gate.upkeep import set_paused
from apps.policy.verdicts import Policy
from apps.records.copies import detach
from apps.records.models import EndReason, Layer, Memory, Turn
from apps.retention.backup.entries import Entry
from apps.retention.erasure import delete_memories
from apps.review.endings import end_memories
from apps.review.grounds import Ground
from apps.review.models import Case, CaseStatus
from apps.review.outcomes import is_final


def _stored(subject: Subject, ids: Iterable[UUID | str]) -> list[UUID]:
    return list(Memory.objects.filter(subject=subject, id__in=ids).values_list("id", flat=True))


def _delete(entry: Entry, subject: Subject, ids: Iterable[UUID | str]) -> None:
    if found := _stored(subject, ids):
        delete_memories(entry.actor, subject.id, found, never_again=entry.details.get("never_again", False))


def _delete_memory(entry: Entry, subject: Subject) -> None:
    copies = entry.details.get("copies", [])
    detach(Memory.objects.filter(subject=subject, id__in=copies))
    _delete(entry, subject, [entry.object_id, *entry.details["versions"], *copies])


def _delete_conversation(entry: Entry, subject: Subject) -> None:
    turns = Turn.objects.filter(subject=subject, id__in=entry.details["turns"])
    turn_ids = list(turns.values_list("id", flat=True))
    # Its summary may have had other lines at the time of the backup.
    summary = Memory.objects.filter(
        subject=subject, layer=Layer.SUMMARIES, source_id__in=turns.values("conversation")
    )
    lines = _stored(subject, [*entry.details["lines"], *summary.values_list("id", flat=True)])
    if turn_ids or lines:
        remove_conversation(entry.actor, subject, turn_ids, lines)


def _follow_edit(entry: Entry, subject: Subject) -> None:
    """The new words are lost, and the old ones were not wanted."""
    memory_id = entry.details.get("memory", entry.object_id)  # a reviewer's edit is an event of the case
    if not _stored(subject, [memory_id]):
        return
    changed = set(entry.details["changed"])
    if "content" in changed or ("metadata" in changed and not entry.details.get("kept_metadata")):
        _delete(entry, subject, [memory_id])
        entry.notes["memory(s) had been corrected; the corrections are lost, so they were deleted"] += 1
    elif "scope" in changed and set_paused(
        entry.actor, subject.id, _stored(subject, [memory_id]), paused=True
    ):
        entry.notes["memory(s) had been moved to another scope, and were paused"] += 1


def _reject(entry: Entry, subject: Subject) -> None:
    facts = Case(appealed=entry.details["appeal"], ground=entry.details["ground"])
    cases = Case.objects.filter(id=entry.object_id, status=CaseStatus.OPEN)
    if cases.update(leased_to=None, appealed=facts.appealed):
        with suppress(Stale):  # the revocation that follows in the ledger then ends the memory
            reject(entry.actor, entry.object_id, cases.get().version, Reason(ground=Ground(facts.ground)))
    if is_final(facts):
        worded = Memory.objects.filter(id=entry.details["memory"]).exclude(content=REMOVED)
        _delete(entry, subject, worded.values_list("id", flat=True))


def _revoke(entry: Entry, subject: Subject) -> None:
    reason = EndReason(entry.details["reason"])
    end_memories(entry.actor, _stored(subject, [entry.object_id]), reason)


def _pause(entry: Entry, subject: Subject) -> None:
    set_paused(entry.actor, subject.id, [entry.object_id], paused=True)


def _resume(entry: Entry, subject: Subject) -> None:
    set_paused(entry.actor, subject.id, [entry.object_id], paused=False)


def _switch(entry: Entry, subject: Subject) -> None:
    wanted = {name: value for name, value in entry.details.items() if name in Switches.model_fields}
    known = Policy(entry.actor.tenant).rules
    wanted["paused_categories"] = [slug for slug in wanted["paused_categories"] if slug in known]
    change_switches(entry.actor, subject.id, Switches(**wanted))
    if "blocked_topics" in entry.details["changed"]:
        entry.notes["change(s) of a subject's blocked topics are lost: the ledger holds no text"] += 1


def _revoke_token(entry: Entry, subject: Subject) -> None:
    revoke_subject_token(entry.actor, subject.id, entry.object_id)


HANDLERS: dict[str, Callable[[Entry, Subject], None]] = {
    "memory.deleted": _delete_memory,
    "conversation.deleted": _delete_conversation,
    "memory.edited": _follow_edit,
    "case.edited": _follow_edit,
    "case.rejected": _reject,
    "memory.revoked": _revoke,
    "memory.paused": _pause,
    "memory.resumed": _resume,
    "subject.switched": _switch,
    "subject_token.revoked": _revoke_token,
}
