"""Recurring jobs. An app lists its own as `SCHEDULES` in its `schedules.py`."""

from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module

from django.apps import apps
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import module_has_submodule
from django_q.models import Schedule


@dataclass(frozen=True)
class Job:
    name: str
    function: str
    minutes: int


def declared_jobs() -> list[Job]:
    return [
        job
        for app in apps.get_app_configs()
        if app.name.startswith("apps.") and module_has_submodule(app.module, "schedules")
        for job in import_module(f"{app.name}.schedules").SCHEDULES
    ]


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
