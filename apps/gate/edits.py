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
from apps.core.inputs import Input, Name, SmallJson
from apps.gate.admission import Admission, held_answer
from apps.gate.drafts import set_content, set_source, standing_of
from apps.gate.proposals import Answer, Content, Outcome
from apps.gate.screened import Screened, candidate, screen_candidates
from apps.policy.models import Action
from apps.policy.verdicts import Verdict
from apps.records.access import get_memory, history_of
from apps.records.models import LIVE, SEARCH_DATA, Memory, SourceKind, Status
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
        wanted = _edited(editable(found, memory_id), edit)
    while True:
        parts = _screened_parts(wanted)
        (screened,) = screen_candidates(
            [candidate(wanted.content, wanted.key, wanted.scope, "", wanted.metadata)]
        )
        with changing_subject(actor, who) as subject:
            memory = editable(subject, memory_id)
            wanted = _edited(memory, edit)
            # Another edit may have changed, while we screened, a field that this one leaves alone.
            if _screened_parts(wanted) == parts:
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


def _edited(memory: Memory, edit: Edit) -> Memory:
    wanted = copy(memory)
    wanted.content = edit.content or memory.content
    if "scope" in edit.model_fields_set:
        wanted.scope = edit.scope or ""
    if edit.metadata is not None:
        wanted.metadata = edit.metadata
    return wanted


def _screened_parts(memory: Memory) -> tuple[object, ...]:
    return memory.content, memory.scope, memory.metadata


def _apply(actor: Actor, subject: Subject, memory: Memory, wanted: Memory, screened: Screened) -> Answer:
    was_held = memory.status == Status.PENDING
    if _screened_parts(wanted) == _screened_parts(memory):
        return held_answer(memory) if was_held else Answer(Outcome.DUPLICATE, memory)
    vouches = Can.CONFIRM in actor.rights or actor.kind is ActorKind.STAFF
    reworded = wanted.content != memory.content
    if reworded:
        wanted.observed_at, wanted.approved, wanted.reasons = timezone.now(), False, []
        set_source(actor, wanted, *_SOURCES.get(actor.kind, (SourceKind.APP, "edit")), confirmed=vouches)
        wanted.confidence = 1 if vouches else memory.confidence
    set_content(actor, subject, wanted, wanted.content, screened.vector)

    admission = Admission(actor, subject, [wanted])
    verdict = admission.judge(wanted, screened.findings, standing_of(actor, wanted))
    if vouches and not reworded and not was_held and _already_cleared(memory, verdict):
        verdict = Verdict(Action.SAVE, memory.category, [])
    if verdict.action == Action.REFUSE:
        return admission.written(admission.refuse(verdict.category, verdict.reasons))
    changes = admission.changes
    twin = next((twin for twin in admission.rivals.twins(wanted) if twin.is_live), None)
    contest = admission.rivals.contest(wanted)
    if contest.lost and not twin:
        return admission.written(admission.refuse(verdict.category, ["outdated"]))
    if was_held:
        close_cases(actor, [memory.id], CaseStatus.WITHDRAWN)
    if twin and not was_held:
        changes.supersede(memory, twin)
        return admission.written(Answer(Outcome.DUPLICATE, twin, superseded=[memory.id]))

    changed = [name for name in Edit.model_fields if getattr(wanted, name) != getattr(memory, name)]
    changes.note("memory.edited", memory.id, changed=changed)
    changes.settle_conflicts(memory)
    if not was_held:  # text that was never let in does not become history
        wanted.stays_paused = memory.status == Status.PAUSED
        previous = _copy_of(memory)
        changes.add(previous)
        changes.retire(previous, wanted)
    changes.reworded(wanted)
    return admission.written(admission.admit(wanted, verdict, contest))


def _already_cleared(memory: Memory, verdict: Verdict) -> bool:
    """Moving approved words to another scope needs no second review, unless they grant access."""
    return verdict.action in (Action.ASK, Action.REVIEW) and set(verdict.reasons) <= set(memory.reasons)


def _copy_of(memory: Memory) -> Memory:
    previous = copy(memory)
    previous.refresh_from_db(fields=SEARCH_DATA)
    previous.id, previous._state.adding = new_id(), True
    return previous
