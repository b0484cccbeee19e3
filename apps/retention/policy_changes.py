"""Applies a changed category to what is already stored, a batch of subjects at a time."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.policy.models import Action, Category
from apps.records.lifetimes import apply_lifetimes
from apps.records.models import EndReason, Memory, Status
from apps.retention.models import PolicyChange
from apps.review.cases import lapsed_appeals, risk_of
from apps.review.endings import end_memories
from apps.review.models import Case, CaseStatus

SUBJECTS_AT_A_TIME = 100
# A subject's first write may have read the old policy and not be committed yet; a second pass finds it.
SECOND_PASS_AFTER = timedelta(minutes=1)


def start_applying(category: Category) -> None:
    PolicyChange.objects.create(tenant_id=category.tenant_id, category=category.slug)


def apply_next_batch(actor: Actor) -> int | None:
    """How many rows it changed, or None if no change is waiting. Call it in a transaction of its own."""
    waiting = PolicyChange.objects.filter(tenant=actor.tenant_id, due_at__lte=timezone.now())
    change = waiting.order_by("due_at").select_for_update(skip_locked=True).first()
    if change is None:
        return None
    subjects = Subject.objects.filter(tenant=actor.tenant_id).order_by("id")
    if change.reached:
        subjects = subjects.filter(id__gt=change.reached)
    locking = subjects.select_for_update(no_key=True).values_list("id", flat=True)
    subject_ids = list(locking[:SUBJECTS_AT_A_TIME])
    if not subject_ids:
        _end_pass(change)
        return 0
    change.reached = subject_ids[-1]
    change.save()
    # Read after the locks, so that of two changes the later always has the last word.
    category = Category.objects.get(tenant=actor.tenant_id, slug=change.category)
    return (
        apply_lifetimes(subject_ids)
        + _move_purges(category, subject_ids)
        + _tighten_held(actor, category, subject_ids)
    )


def held_under(category: Category) -> QuerySet[Memory]:
    """The held writes that the category's action governs: filed under it, or found to be about it."""
    governed = Q(category=category.slug) | Q(reasons__contains=[category.slug])
    return Memory.objects.filter(governed, tenant=category.tenant_id, status=Status.PENDING)


def in_grace_under(category: Category) -> QuerySet[Memory]:
    """A rejected write is left out: it is purged when its appeal window closes or its appeal lapses."""
    revoked = Memory.objects.filter(tenant=category.tenant_id, category=category.slug, purge_at__isnull=False)
    appealed = lapsed_appeals().filter(tenant=category.tenant_id).values("memory")
    return revoked.exclude(end_reason=EndReason.REJECTED).exclude(id__in=appealed)


def _end_pass(change: PolicyChange) -> None:
    if change.second_pass:
        change.delete()
    else:
        change.second_pass, change.reached, change.due_at = True, None, timezone.now() + SECOND_PASS_AFTER
        change.save()


def _move_purges(category: Category, subject_ids: list[UUID]) -> int:
    purge_at = F("ended_at") + timedelta(days=category.grace_days)
    moved = in_grace_under(category).filter(subject__in=subject_ids).exclude(purge_at=purge_at)
    return moved.update(purge_at=purge_at)


def _tighten_held(actor: Actor, category: Category, subject_ids: list[UUID]) -> int:
    """A decision or a confirmation asks the policy again. This settles what needs neither."""
    held = held_under(category).filter(subject__in=subject_ids)
    if category.action == Action.REFUSE:
        refused = list(held.values_list("id", flat=True))
        return end_memories(actor, refused, EndReason.WITHDRAWN)
    if category.action != Action.REVIEW_TWO:
        return 0
    by_two = Case.objects.filter(memory=OuterRef("id"), status=CaseStatus.APPROVED, approvals_needed__gte=2)
    approved_by_one = held.filter(~Exists(by_two), approved=True)
    open_for_one = Case.objects.filter(memory__in=held, status=CaseStatus.OPEN, approvals_needed__lt=2)
    return approved_by_one.update(approved=False) + open_for_one.update(
        approvals_needed=2, risk=risk_of([], 2), version=F("version") + 1
    )
