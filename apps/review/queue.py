"""The cases that wait for a decision: the riskiest first, then the oldest."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from django.db.models import F, Func, Q, QuerySet, Value
from django.utils import timezone
from pydantic import Field

from apps.accounts.actors import Actor, Can
from apps.audit import events
from apps.core.errors import Invalid
from apps.core.inputs import Input, Name
from apps.core.paging import page_of
from apps.core.scope import tenant_scope
from apps.records.models import Memory
from apps.review.models import Case, CaseStatus

DUE_SOON = timedelta(days=2)
ORDER = ("-risk", "opened_at", "id")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Only(StrEnum):
    DUE_SOON = "due_soon"
    SECOND_APPROVAL = "second_approval"
    APPEALS = "appeals"
    ESCALATED = "escalated"


class Filters(Input):
    category: Name | None = None
    risk: Annotated[int, Field(ge=1, le=3)] | None = None
    only: Only | None = None


def waiting(tenant_id: UUID) -> QuerySet[Case]:
    """Neither dormant nor past their deadline, whether or not a sweep has run."""
    return Case.objects.filter(tenant=tenant_id, status=CaseStatus.OPEN, deadline__gt=timezone.now())


def condition_for(only: Only) -> Q:
    return {
        Only.DUE_SOON: Q(deadline__lte=timezone.now() + DUE_SOON),
        Only.SECOND_APPROVAL: ~Q(approvers=[]),
        Only.APPEALS: Q(appealed=True),
        Only.ESCALATED: Q(escalated=True),
    }[only]


def queue_for(actor: Actor, filters: Filters) -> QuerySet[Case]:
    actor.require(Can.REVIEW)
    cases = waiting(actor.tenant_id).filter(Q(appealed=False) | ~Q(rejected_by=actor.person))
    if Can.MANAGE not in actor.rights:
        cases = cases.filter(escalated=False)
    if filters.only:
        cases = cases.filter(condition_for(filters.only))
    return cases.filter(**filters.model_dump(exclude={"only"}, exclude_none=True)).order_by(*ORDER)


def count_cases(actor: Actor, filters: Filters) -> int:
    with tenant_scope(actor.tenant_id):
        return queue_for(actor, filters).count()


def list_cases(
    actor: Actor, filters: Filters, cursor: str | None, limit: int
) -> tuple[list[Case], str | None]:
    """A page of cases with their memories, and the cursor of the next page."""
    with tenant_scope(actor.tenant_id):
        cases = queue_for(actor, filters)
        page, following = page_of(_after(cases, cursor, limit + 1) if cursor else cases, limit, _cursor_of)
        return _shown(actor, page), following


def pick_cases(actor: Actor, case_ids: Collection[UUID]) -> list[Case]:
    """Those of the cases that are still in the actor's queue, with their memories."""
    with tenant_scope(actor.tenant_id):
        return _shown(actor, list(queue_for(actor, Filters()).filter(id__in=case_ids)))


def _shown(actor: Actor, cases: Sequence[Case]) -> list[Case]:
    """Gives cases their memories. The first time that a person sees each is logged, for its subject."""
    memories = Memory.objects.in_bulk([case.memory_id for case in cases])
    present = [case for case in cases if case.memory_id in memories]
    for case in present:
        case.memory = memories[case.memory_id]
    note_views(actor, [case for case in present if actor.person not in case.seen_by])
    return present


def note_views(actor: Actor, cases: Sequence[Case]) -> None:
    events.store([events.event(actor, "case.viewed", case.subject_id, case.id) for case in cases])
    unseen = Case.objects.filter(id__in=[case.id for case in cases if actor.person not in case.seen_by])
    update_unlocked(unseen, seen_by=with_person("seen_by", actor))


def with_person(field: str, actor: Actor) -> Func:
    return Func(F(field), Value(actor.person), function="array_append")


def update_unlocked(cases: QuerySet[Case], **values: object) -> None:
    """For bookkeeping without the subjects' locks, where waiting for a row could deadlock."""
    Case.objects.filter(id__in=cases.select_for_update(skip_locked=True).values("id")).update(**values)


def _cursor_of(case: Case) -> str:
    # It carries the whole position, since its case may be gone by the next page.
    return f"{case.risk}.{(case.opened_at - _EPOCH) // _MICROSECOND}.{case.id.hex}"


def _after(cases: QuerySet[Case], cursor: str, limit: int) -> QuerySet[Case]:
    try:
        level, microseconds, last = cursor.split(".")
        risk, opened_at, last_id = int(level), _EPOCH + int(microseconds) * _MICROSECOND, UUID(last)
    except ValueError, OverflowError:
        raise Invalid("cursor", "Pass back the `next` of an earlier page") from None
    # Two ranges of the index. One condition with an OR would read it from the start.
    same_risk = cases.filter(risk=risk, opened_at__gte=opened_at).exclude(
        opened_at=opened_at, id__lte=last_id
    )
    return same_risk[:limit].union(cases.filter(risk__lt=risk)[:limit], all=True).order_by(*ORDER)
