"""Adds the logs up into buckets. A bucket is always counted afresh, so doing it twice changes nothing."""

import math
import time
from datetime import datetime, timedelta

from django.db.models import Min
from django.utils import timezone

from apps.accounts.models import Tenant
from apps.audit.models import Request
from apps.core import sql
from apps.core.scope import tenant_scope
from apps.monitoring.figures.measures import BUCKET, COLUMNS, MEASURES, SUMS, bucket_start, counted
from apps.monitoring.models import Recount, RollupProgress

SETTLING = timedelta(seconds=10)  # rows this fresh may not be committed yet, and are left to the live reader
OVERLAP = timedelta(minutes=15)  # counted again on each run; longer than any job's transaction
STEP = timedelta(days=1)

# Requests only ever leave the log by being trimmed, and a bucket must outlive that.
_COUNT_AGAIN = f"""
    INSERT INTO monitoring_bucket AS bucket (id, tenant_id, start, {COLUMNS})
    SELECT gen_random_uuid(), %(tenant)s, start, {SUMS}
    FROM ({counted("at >= %(since)s AND at < %(until)s")}) AS counted GROUP BY start
    ON CONFLICT (tenant_id, start) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in MEASURES)}
    WHERE excluded.requests >= bucket.requests
"""


def roll_up(tenant: Tenant, deadline: float = math.inf) -> None:
    """Catches up a day at a time, until it is done or the monotonic clock passes `deadline`."""
    goal = timezone.now() - SETTLING
    while _advance(tenant, goal) < goal and time.monotonic() < deadline:
        pass


def note_late_change(request: Request) -> None:
    """Call it in the transaction that changes a logged request. The overlap covers the recent ones."""
    if request.at < timezone.now() - OVERLAP / 3:
        sql.insert([Recount(tenant_id=request.tenant_id, start=bucket_start(request.at))])


def _advance(tenant: Tenant, goal: datetime) -> datetime:
    with tenant_scope(tenant.id):
        progress = _locked_progress(tenant)
        since = bucket_start(progress.until - OVERLAP)
        until = max(progress.until, min(goal, progress.until + STEP))
        asked = sql.rows("DELETE FROM monitoring_recount WHERE tenant_id = %s RETURNING start", [tenant.id])
        spans = [(start, start + BUCKET) for (start,) in set(asked) if start < since]
        for first, last in [*spans, (since, until)]:
            sql.run(_COUNT_AGAIN, {"tenant": tenant.id, "since": first, "until": last})
        RollupProgress.objects.filter(id=progress.id).update(until=until)
    return until


def _locked_progress(tenant: Tenant) -> RollupProgress:
    locking = RollupProgress.objects.select_for_update()
    if progress := locking.filter(tenant=tenant).first():
        return progress
    first = Request.objects.filter(tenant_id=tenant.id).aggregate(at=Min("at"))["at"]
    beginning = min(first or tenant.created_at, tenant.created_at)
    return locking.get_or_create(tenant=tenant, defaults={"until": beginning})[0]
