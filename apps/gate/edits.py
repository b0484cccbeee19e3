"""Corrects a memory. It keeps its id, and what it said before joins its history."""

from copy import copy
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, changing_subject, not_found, reading_subject
from apps.core.errors import Stale
from apps.core.ids import new_id
from apps.core.inputs import Input, Name, SmallJson, labelled_values
from apps.gate.admission import Admission, held_answer
from apps.gate.drafts import set_content, set_source, standing_of
from apps.gate.proposals import Answer, Content, Outcome
from apps.gate.screened import candidate, screen_candidates
from apps.policy.models import Action
from apps.policy.screening import Candidate, Screened
from apps.policy.verdicts import Policy, Verdict
from apps.records.access import get_memory, history_of, require_reach
from apps.records.models import LIVE, SEARCH_DATA, UNTRUSTED, Memory, SourceKind, Status
from apps.review.cases import close_cases
from apps.review.models import CaseStatus

_SOURCES = {
    ActorKind.SUBJECT: (SourceKind.USER, "panel"),
    ActorKind.SUBJECT_TOKEN: (SourceKind.ASSISTANT, "edit"),
}


class Edit(Input):
    """A field that is left out stays as it is. A null `scope` makes the memory apply everywhere."""

    content: Content | None = None
    scope: Name | None = None
    metadata: SmallJson | None = None


def edit_memory(actor: Actor, who: Who, memory_id: UUID, edit: Edit) -> Answer:
    actor.require(Can.WRITE)
    with reading_subject(actor, who) as found:
        memory = _within_reach(actor, found, memory_id)
    while True:
        candidates = _candidates(memory, _edited(memory, edit))
        screened = screen_candidates(candidates)
        with changing_subject(actor, who) as subject:
            memory = _within_reach(actor, subject, memory_id)
            wanted = _edited(memory, edit)
            # Another edit may have changed, while we screened, a field that this one leaves alone.
            if _candidates(memory, wanted) == candidates:
                return _apply(actor, subject, memory, wanted, screened)


def restore_version(actor: Actor, who: Who, memory_id: UUID, version_id: UUID) -> Answer:
    actor.require(Can.READ)
    with reading_subject(actor, who) as subject:
        memory = get_memory(subject, memory_id)
        version = next((each for each in history_of(memory) if each.id == version_id), None)
    if version is None:
        raise not_found()
    return edit_memory(actor, who, memory_id, Edit(content=version.content, scope=version.scope or None))


def editable(subject: Subject | None, memory_id: UUID) -> Memory:
    memory = get_memory(subject, memory_id)
    if memory.status not in (*LIVE, Status.PENDING) or memory.expires_at <= timezone.now():
        raise Stale(_("This memory has been replaced, has expired or was withdrawn."), code="not_current")
    return memory


def _within_reach(actor: Actor, subject: Subject | None, memory_id: UUID) -> Memory:
    if subject:
        require_reach(actor, subject, [memory_id])
    return editable(subject, memory_id)


def _edited(memory: Memory, edit: Edit) -> Memory:
    wanted = copy(memory)
    wanted.content = edit.content or memory.content
    if "scope" in edit.model_fields_set:
        wanted.scope = edit.scope or ""
    if edit.metadata is not None:
        wanted.metadata = edit.metadata
    return wanted


def _candidates(memory: Memory, wanted: Memory) -> list[Candidate]:
    """The memory as it would be; and, if its words stay, the labels that are new on their own."""
    if wanted.content != memory.content:
        return [candidate(wanted.content, wanted.key, wanted.scope, "", wanted.metadata)]
    before, after = (
        candidate(each.content, each.key, each.scope, each.source_id, each.metadata)
        for each in (memory, wanted)
    )
    known = set(before.labels)
    return [after, Candidate("", "", tuple(label for label in after.labels if label not in known))]


def _apply(
    actor: Actor, subject: Subject, memory: Memory, wanted: Memory, screened: list[Screened]
) -> Answer:
    was_held = memory.status == Status.PENDING
    changed = [name for name in Edit.model_fields if getattr(wanted, name) != getattr(memory, name)]
    if not changed:
        return held_answer(memory) if was_held else Answer(Outcome.DUPLICATE, memory)
    vouches = Can.CONFIRM in actor.rights or actor.kind is ActorKind.STAFF
    # To move a fact is to claim it for another scope, on the mover's authority.
    restated = "content" in changed or ("scope" in changed and not vouches)
    if restated:
        wanted.observed_at, wanted.approved, wanted.reasons = timezone.now(), False, []
        kind, source_id = _SOURCES.get(actor.kind, (SourceKind.APP, "edit"))
        if was_held and not vouches and memory.source_kind in UNTRUSTED:
            kind = SourceKind(memory.source_kind)
        set_source(actor, wanted, kind, source_id, confirmed=vouches)
        wanted.confidence = 1 if vouches else memory.confidence
    set_content(actor, subject, wanted, wanted.content)

    admission = Admission(actor, subject, [wanted], [screened[0].vector])
    verdict = admission.judge(wanted, screened[0].findings, standing_of(actor, wanted))
    if not restated and not was_held and _already_cleared(admission.policy, memory, verdict, screened[1]):
        verdict = Verdict(Action.SAVE, memory.category, [])
    if verdict.action == Action.REFUSE:
        return admission.written(admission.refuse(verdict.category, verdict.reasons))
    changes = admission.changes
    twin = admission.rivals.live_twin(wanted)
    contest = admission.rivals.contest(wanted)
    if contest.lost and not twin:
        return admission.written(admission.refuse(verdict.category, ["outdated"]))
    if was_held:
        close_cases(actor, [memory.id], CaseStatus.WITHDRAWN)
    if twin:
        if was_held:  # text that was never let in does not become history
            wanted.metadata, wanted.source_id = twin.metadata, twin.source_id
            changes.reworded(wanted)
        return admission.written(admission.merge(wanted if was_held else memory, twin))

    # A restore deletes a memory whose edit took something back.
    kept_metadata = set(labelled_values(memory.metadata)) <= set(labelled_values(wanted.metadata))
    changes.note("memory.edited", memory.id, changed=changed, kept_metadata=kept_metadata)
    changes.settle_conflicts(memory)
    if not was_held:
        wanted.stays_paused = memory.status == Status.PAUSED
        previous = _copy_of(memory)
        changes.add(previous)
        changes.retire(previous, wanted)
    changes.reworded(wanted)
    return admission.written(admission.admit(wanted, verdict, contest))


def _already_cleared(policy: Policy, memory: Memory, verdict: Verdict, new_labels: Screened) -> bool:
    """Harmless new labels on approved words need no second review, unless the words grant access."""
    if any(policy.action_for(finding) != Action.SAVE for finding in new_labels.findings):
        return False
    return verdict.action in (Action.ASK, Action.REVIEW) and set(verdict.reasons) <= set(memory.reasons)


def _copy_of(memory: Memory) -> Memory:
    previous = copy(memory)
    previous.refresh_from_db(fields=SEARCH_DATA)
    previous.id, previous._state.adding = new_id(), True
    return previous
