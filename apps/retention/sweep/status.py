"""Whether the sweep keeps up."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.utils import timezone
from django_q.models import Schedule

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Tenant
from apps.core.scope import system_scope, tenant_scope
from apps.retention.models import SweepRun
from apps.retention.schedules import SWEEP
from apps.retention.sweep.batches import count_due
from apps.retention.sweep.steps import STEPS, Step

OVERDUE_AFTER = timedelta(minutes=15)


class Due(NamedTuple):
    step: Step
    now: int
    within_a_week: int


def sweep_is_overdue(tenant: Tenant | None = None) -> bool:
    """Whether no sweep has lately got through all that was due: for this tenant, or else for any one."""
    since = timezone.now() - OVERDUE_AFTER
    recent = SweepRun.objects.filter(
        tenant=OuterRef("id"), outcome=SweepRun.Outcome.DONE, finished_at__gte=since
    )
    with tenant_scope(tenant.id) if tenant else system_scope():
        return Tenant.objects.filter(~Exists(recent), created_at__lt=since).exists()


def next_run() -> datetime | None:
    return Schedule.objects.filter(name=SWEEP.name).values_list("next_run", flat=True).first()  # type: ignore[no-any-return]


def what_is_due(actor: Actor) -> list[Due]:
    actor.require(Can.AUDIT)
    now = timezone.now()
    with tenant_scope(actor.tenant_id):
        return [
            Due(step, *(count_due(step, actor.tenant_id, by) for by in (now, now + timedelta(weeks=1))))
            for step in STEPS
        ]
