"""A subject asks, once, for a rejection to be looked at by somebody else."""

from typing import Annotated
from uuid import UUID

from django.utils.translation import gettext as _
from pydantic import AfterValidator, Field

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, changing_subject, reading_subject
from apps.core.embedding import embed
from apps.core.errors import Stale
from apps.core.inputs import Input, checked, storable
from apps.core.text import without_hidden
from apps.policy.screening import mask
from apps.policy.verdicts import Policy
from apps.records.access import get_memory
from apps.records.changes import Changes
from apps.records.models import Awaiting, Status
from apps.records.search_data import describe
from apps.review.cases import TIME_TO_ANSWER, deadline_of
from apps.review.models import Case, CaseStatus
from apps.review.outcomes import rejected_cases, rejection_in

MAX_REMARK = 500

Remark = Annotated[
    str, Field(max_length=MAX_REMARK), AfterValidator(lambda text: without_hidden(storable(text)).strip())
]


class Appeal(Input):
    statement: Remark = ""


def appeal(actor: Actor, who: Who, memory_id: UUID, statement: str = "") -> Case:
    """Opens the case again. Whatever the policy refuses is masked in the statement."""
    actor.require(Can.CONFIRM)
    statement = checked(Appeal, {"statement": statement}).statement
    with reading_subject(actor, who) as found:
        content = _appealable(found, memory_id).memory.content
        refused = Policy(actor.tenant).refused_topics()
    (vector,) = embed([content])
    statement = statement and mask([statement], refused)[0]
    with changing_subject(actor, who) as subject:
        case = _appealable(subject, memory_id)
        memory, changes = case.memory, Changes(actor, subject)
        if not subject.memory_enabled or memory.category in subject.paused_categories:
            raise Stale(_("Switch memory back on for this topic before you appeal."), code="topic_off")
        memory.status, memory.awaiting = Status.PENDING, Awaiting.REVIEW
        memory.answer_by = changes.now + TIME_TO_ANSWER
        memory.end_reason, memory.ended_at, memory.purge_at = "", None, None
        describe(memory, memory.content, vector, memory.observed_at)
        changes.reworded(memory)
        changes.note("case.appealed", case.id, memory=memory.id)
        changes.write()

        case.status, case.version = CaseStatus.OPEN, case.version + 1
        case.opened_at, case.deadline, case.closed_at = changes.now, deadline_of(memory), None
        case.appealed, case.statement, case.appeal_until = True, statement, None
        case.approvers, case.seen_by, case.skipped_by, case.escalated = [], [], [], False
        case.save()
    return case


def _appealable(subject: Subject | None, memory_id: UUID) -> Case:
    memory = get_memory(subject, memory_id)
    assert subject is not None
    case = rejected_cases(subject).filter(memory=memory).first()
    if case and rejection_in(case).can_appeal:
        return case
    if Case.objects.filter(memory=memory, appealed=True).exists():
        raise Stale(_("This has already been appealed."), code="already_appealed")
    raise Stale(_("This cannot be appealed, or the time to appeal has passed."), code="not_appealable")
