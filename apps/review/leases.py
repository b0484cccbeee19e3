"""Keeps two reviewers off one case. A lease runs out by itself unless it is renewed."""

from datetime import timedelta
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor, Can
from apps.core.scope import tenant_scope
from apps.review.access import leased, open_case, require_turn
from apps.review.models import Case
from apps.review.queue import Filters, note_views, queue_for, update_unlocked, waiting, with_person

LEASE = timedelta(minutes=3)


def renew_lease(actor: Actor, case_id: UUID, version: int) -> None:
    """Refuses, with the reason, as soon as a decision on this version would be refused."""
    with open_case(actor, case_id) as held:
        require_turn(actor, held.case, version)
        lease(actor, held.case)


def lease_next(actor: Actor, filters: Filters, *, even_skipped: bool = False) -> UUID | None:
    """Gives up the actor's other cases for the first one that they can move forward."""
    with tenant_scope(actor.tenant_id):
        release_leases(actor)
        cases = (
            _free_for(actor, queue_for(actor, filters))
            .exclude(approvers__contains=[actor.person])
            .exclude(proposer=actor.id)
            .exclude(subject__paused_categories__contains=[F("category")])
            .filter(subject__memory_enabled=True, memory__expires_at__gt=timezone.now())
            .select_for_update(skip_locked=True, of=["self"])
        )
        case = cases.exclude(skipped_by__contains=[actor.person]).first()
        if case is None and even_skipped:
            case = cases.first()
        if case:
            lease(actor, case)
        return case.id if case else None


def skip(actor: Actor, case_id: UUID) -> None:
    """Leaves a case to others. It stays in the actor's queue, but no longer comes up by itself."""
    actor.require(Can.REVIEW)
    with tenant_scope(actor.tenant_id):
        case = waiting(actor.tenant_id).filter(id=case_id).exclude(skipped_by__contains=[actor.person])
        case.update(skipped_by=with_person("skipped_by", actor))
        release_leases(actor)


def release_leases(actor: Actor, *, but: UUID | None = None) -> None:
    with tenant_scope(actor.tenant_id):
        mine = Case.objects.filter(leased_to=actor.person)
        update_unlocked(mine.exclude(id=but) if but else mine, leased_to=None)


def _free_for(actor: Actor, cases: QuerySet[Case]) -> QuerySet[Case]:
    return cases.filter(Q(leased_to=None) | Q(leased_to=actor.person) | Q(leased_until__lte=timezone.now()))


def lease(actor: Actor, case: Case) -> None:
    row = _free_for(actor, waiting(actor.tenant_id).filter(id=case.id))
    if not row.update(leased_to=actor.person, leased_until=timezone.now() + LEASE):
        raise leased()
    if case.leased_to != actor.person:
        note_views(actor, [case])
