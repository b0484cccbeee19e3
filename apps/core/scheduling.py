"""Recurring jobs. An app lists its own as `SCHEDULES` in its `schedules.py`."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django_q.models import Schedule

from apps.core.declarations import declared


@dataclass(frozen=True)
class Job:
    name: str
    function: str
    minutes: int


def declared_jobs() -> list[Job]:
    return list(declared("schedules", "SCHEDULES"))


@transaction.atomic
def sync_schedules() -> None:
    """Makes django-q's recurring schedules match the declared jobs. An unchanged job keeps its next run;
    a new one first runs when its period is nearly over.

    Start-up calls this under its lock, so two nodes cannot both add a job.
    """
    recurring = Schedule.objects.filter(schedule_type=Schedule.MINUTES)
    kept = [
        recurring.get_or_create(
            name=job.name,
            func=job.function,
            minutes=job.minutes,
            schedule_type=Schedule.MINUTES,
            defaults={"next_run": timezone.now() + timedelta(minutes=job.minutes - 1)},
        )[0].pk
        for job in declared_jobs()
    ]
    recurring.exclude(pk__in=kept).delete()
