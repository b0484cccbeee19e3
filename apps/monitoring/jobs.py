"""The scheduled work. Every part may be cut short, or run twice at once."""

import logging
import random
import time
from collections.abc import Callable
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor, as_system
from apps.accounts.models import Tenant
from apps.core.scope import system_scope
from apps.monitoring.alerts import check_alerts
from apps.monitoring.figures.rollup import roll_up
from apps.monitoring.golden.runs import run_due_cases
from apps.monitoring.incidents.containment import PREVIEW_LIFETIME, resume_containments
from apps.monitoring.incidents.lifecycle import delete_note
from apps.monitoring.models import Alert, Containment, GoldenCase, Incident, Note

SECONDS_FOR_A_RUN = 40
YEAR = timedelta(days=365)

logger = logging.getLogger(__name__)

type Work = Callable[[Actor, float], object]


def monitor() -> None:
    unfinished = Containment.objects.filter(confirmed_at__isnull=False, finished_at=None)
    _for_each(Tenant.objects.filter(id__in=unfinished.values("tenant")), resume_containments)
    _for_each(Tenant.objects.all(), _watch)
    trim_old_records()


def rerun_golden_cases() -> None:
    _for_each(Tenant.objects.filter(id__in=GoldenCase.objects.values("tenant")), run_due_cases)


def _watch(actor: Actor, deadline: float) -> None:
    roll_up(actor.tenant, deadline)
    check_alerts(actor.tenant)


def _for_each(tenants: QuerySet[Tenant], work: Work) -> None:
    """In a new order each time, so that a tenant with a backlog cannot keep another waiting for ever."""
    with system_scope():
        found = list(tenants)
    random.shuffle(found)
    deadline = time.monotonic() + SECONDS_FOR_A_RUN
    for tenant in found:
        try:
            work(as_system(tenant), deadline)
        except Exception:
            logger.exception("Monitoring failed for tenant %s.", tenant.id)
        if time.monotonic() > deadline:
            return


def trim_old_records() -> None:
    now = timezone.now()
    with system_scope():
        Containment.objects.filter(
            id__in=list(
                Containment.objects.filter(confirmed_at=None, previewed_at__lt=now - PREVIEW_LIFETIME)
                .select_for_update(skip_locked=True)
                .values_list("id", flat=True)
            )
        ).delete()
        # With an event, so that the next scrub clears their words from the database's files.
        old_notes = Note.objects.filter(written_at__lt=now - YEAR).select_related("tenant")
        for note in old_notes:
            delete_note(as_system(note.tenant), note.incident_id, note.id)
        Alert.objects.filter(resolved_at__lt=now - YEAR).delete()
        Incident.objects.filter(closed_at__lt=now - 2 * YEAR).delete()
