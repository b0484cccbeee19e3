"""Runs the sweep, and records what it did for each tenant."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from allauth.usersessions.models import UserSession
from django.contrib.sessions.models import Session
from django.utils import timezone
from django_q.models import Task

from apps.accounts.actors import Actor, Can, as_system
from apps.accounts.models import Tenant
from apps.audit.chain.trimming import trim_log
from apps.audit.events import record
from apps.core import sql
from apps.core.scope import system_scope, tenant_scope
from apps.retention.models import CacheEntry, PolicyChange, SweepRun
from apps.retention.policy_changes import apply_next_batch
from apps.retention.sweep.batches import Batches, longest_wait, tenants_with_work
from apps.retention.sweep.steps import STEPS

logger = logging.getLogger(__name__)

SCHEDULED_SECONDS = 55  # a backlog must not gather a sweep in every worker
BY_HAND_SECONDS = 15
FAILED_TASKS_KEPT = timedelta(days=30)
POLICY_STEP = "policy"


def scheduled_sweep() -> None:
    sweep(seconds=SCHEDULED_SECONDS)


def sweep_now(actor: Actor) -> SweepRun:
    """For the actor's tenant. The schedule finishes whatever does not fit in a request."""
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        record(actor, "sweep.requested")
    return _sweep([actor.tenant], BY_HAND_SECONDS, by_hand=True)[0]


def sweep(*, seconds: float = float("inf"), by_hand: bool = False) -> list[SweepRun]:
    """For every tenant. Call it outside any scope: each batch is a transaction."""
    with system_scope():
        tenants = list(Tenant.objects.all())
    runs = _sweep(tenants, seconds, by_hand=by_hand)
    _clear_framework_tables()
    trim_log(seconds / 10)
    return runs


def _sweep(tenants: list[Tenant], seconds: float, *, by_hand: bool) -> list[SweepRun]:
    deadline, now = time.monotonic() + seconds, timezone.now()
    runs = [SweepRun(tenant=tenant, started_at=now, by_hand=by_hand) for tenant in tenants]
    with system_scope():
        busy = _busy_tenants(now)
        for run in runs:
            if run.tenant_id not in busy:
                run.outcome, run.finished_at = SweepRun.Outcome.DONE, now
            else:
                run.lateness = max(longest_wait(step, run.tenant_id, now) for step in STEPS if step.handle)
        SweepRun.objects.bulk_create(runs)
    # Tenants take turns, so that one's backlog delays nobody else's retention.
    waiting = deque((run, _work(run)) for run in runs if run.tenant_id in busy)
    while waiting and time.monotonic() < deadline:
        run, work = waiting.popleft()
        if next(work, False):
            waiting.append((run, work))
        else:
            _finish(run, SweepRun.Outcome.DONE)
    for run, _ in waiting:
        _finish(run, SweepRun.Outcome.OUT_OF_TIME)
    with system_scope():
        _forget_idle_runs([run.tenant_id for run in runs], now)
    return runs


def _busy_tenants(now: datetime) -> set[UUID]:
    changing = PolicyChange.objects.filter(due_at__lte=now).values_list("tenant", flat=True)
    return set(changing).union(*(tenants_with_work(step, now) for step in STEPS))


def _work(run: SweepRun) -> Iterator[bool]:
    """Pauses after each batch. A step that fails does not keep the later ones from running."""
    actor = as_system(run.tenant)
    batches: dict[str, Callable[[], int | None]] = {POLICY_STEP: partial(apply_next_batch, actor)}
    batches |= {step.name: Batches(actor, step).handle_next for step in STEPS}
    for name, batch in batches.items():
        try:
            while _counted(run, name, batch):
                yield True
        except Exception:
            logger.exception("The sweep's step %s failed.", name)
            run.outcome = SweepRun.Outcome.FAILED


def _counted(run: SweepRun, name: str, batch: Callable[[], int | None]) -> bool:
    with tenant_scope(run.tenant_id):
        handled = batch()
        counts = {**run.counts, name: run.counts.get(name, 0) + handled} if handled else run.counts
        if handled:
            SweepRun.objects.filter(id=run.id).update(counts=counts)
    run.counts = counts
    return handled is not None


def _finish(run: SweepRun, outcome: SweepRun.Outcome) -> None:
    run.outcome, run.finished_at = run.outcome or outcome, timezone.now()
    with tenant_scope(run.tenant_id):
        SweepRun.objects.filter(id=run.id).update(outcome=run.outcome, finished_at=run.finished_at)


def _forget_idle_runs(tenant_ids: list[UUID], now: datetime) -> None:
    """Of the scheduled runs that found nothing to do, the latest is enough to show that the sweep runs."""
    sql.run(
        """
        DELETE FROM retention_sweeprun WHERE id = ANY(ARRAY(
            SELECT id FROM retention_sweeprun
            WHERE tenant_id = ANY(%s) AND started_at < %s
              AND outcome = 'done' AND counts = '{}' AND NOT by_hand
            FOR UPDATE SKIP LOCKED
        ))
        """,
        [tenant_ids, now],
    )


def _clear_framework_tables() -> None:
    now = timezone.now()
    Session.objects.filter(expire_date__lt=now).delete()
    UserSession.objects.exclude(session_key__in=Session.objects.values("session_key")).delete()
    Task.objects.filter(stopped__lt=now - FAILED_TASKS_KEPT).delete()
    CacheEntry.objects.filter(expires__lt=now).delete()
