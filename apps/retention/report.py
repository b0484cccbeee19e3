"""The evidence that an auditor asks for: what was due in a period, and what became of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Count, F, Max, Q, QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor, Can
from apps.audit.chain.sealing import SealStatus, seal_status
from apps.audit.events import SERVER
from apps.audit.models import Event
from apps.core.scope import system_scope, tenant_scope
from apps.policy.models import Category
from apps.retention.backup.making import existing_backups
from apps.retention.categories import RULES, list_categories
from apps.retention.models import Backup, Receipt, Scrub, SweepRun
from apps.retention.sweep.batches import count_due
from apps.retention.sweep.status import OVERDUE_AFTER
from apps.retention.sweep.steps import STEPS, Step

MOST_LISTED = 200
_ENDINGS = ("memory.expired", "memory.revoked", "memory.purged", "memory.deleted")


class Rule(NamedTuple):
    category: Category
    at_the_end: dict[str, Any]
    changes: list[Event]  # within the period


@dataclass(frozen=True)
class Report:
    made_at: datetime
    policy: list[Rule]
    ended: dict[str, Counter[str]]  # by category, then by the last word of the action
    sweeps: dict[str, Any]
    work: list[tuple[Step, int]]
    overdue: list[tuple[Step, int]]
    receipts: dict[str, Any]
    erasures: list[Receipt]
    scrubs: list[Scrub]
    unscrubbed: int
    backups: list[Backup]
    restores: list[Event]
    seal: SealStatus
    verification: Event | None


def retention_report(actor: Actor, start: datetime, end: datetime) -> Report:
    actor.require(Can.AUDIT)
    now = timezone.now()
    with system_scope():
        verified = Event.objects.filter(tenant_id=SERVER.tenant_id, action="audit.verified")
        verification = verified.order_by("at").last()
    with tenant_scope(actor.tenant_id):
        events = Event.objects.filter(tenant_id=actor.tenant_id, at__gte=start)
        receipts = Receipt.objects.filter(tenant=actor.tenant, completed_at__gte=start, completed_at__lt=end)
        runs = SweepRun.objects.filter(tenant=actor.tenant, started_at__gte=start, started_at__lt=end)
        work: Counter[str] = Counter()
        late = timedelta()
        for counts, lateness in runs.values_list("counts", "lateness").iterator():
            work.update(counts)
            late = max(late, lateness)
        clean = Scrub.objects.filter(left={}).aggregate(since=Max("started_at"))["since"]
        overdue = [(step, count_due(step, actor.tenant_id, now - OVERDUE_AFTER)) for step in STEPS]
        erasures = receipts.filter(kind=Receipt.Kind.ERASURE)
        return Report(
            made_at=now,
            policy=_policy(actor, list(events.filter(action__startswith="category.").order_by("id")), end),
            ended=_ended(events.filter(at__lt=end)),
            sweeps={"lateness": late}
            | runs.aggregate(runs=Count("id"), troubled=Count("id", ~Q(outcome="done"))),
            work=[(step, work[step.name]) for step in STEPS if work[step.name]],
            overdue=[(step, count) for step, count in overdue if count],
            receipts=receipts.aggregate(**{kind: Count("id", Q(kind=kind)) for kind in Receipt.Kind.values})
            | erasures.aggregate(slowest=Max(F("completed_at") - F("requested_at"))),
            erasures=list(erasures.order_by("-completed_at")[:MOST_LISTED]),
            scrubs=list(
                Scrub.objects.filter(started_at__range=(start, end)).order_by("-started_at")[:MOST_LISTED]
            ),
            unscrubbed=(receipts.filter(completed_at__gte=clean) if clean else receipts).count(),
            backups=list(existing_backups()),
            restores=list(events.filter(action="backup.restored", at__lt=end)),
            seal=seal_status(actor.tenant_id),
            verification=verification,
        )


def _policy(actor: Actor, since_the_start: list[Event], end: datetime) -> list[Rule]:
    """Today's rules, with every later change undone."""
    rules = []
    for category in list_categories(actor):
        own = [event for event in since_the_start if event.object_id == category.id]
        later = next((event for event in own if event.at >= end), None)
        if later is None or later.action == "category.changed":
            at_the_end = (
                later.details["before"] if later else {name: getattr(category, name) for name in RULES}
            )
            changes = [
                each for each in own if each.at < end and each.details.get("before") != each.details["after"]
            ]
            rules.append(Rule(category, at_the_end, changes))
    return rules


def _ended(events: QuerySet[Event]) -> dict[str, Counter[str]]:
    ended: dict[str, Counter[str]] = defaultdict(Counter)
    grouped = (
        events.filter(action__in=_ENDINGS).values_list("details__category", "action").annotate(Count("id"))
    )
    for category, action, count in grouped:
        ended[category][action.removeprefix("memory.")] = count
    for counts in (
        events.filter(action="subject.erased").values_list("details__categories", flat=True).iterator()
    ):
        for category, count in (counts or {}).items():
            ended[category]["erased"] += count
    return dict(sorted(ended.items()))
