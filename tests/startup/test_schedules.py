from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ, Schedule
from django_q.scheduler import scheduler

from apps.core import scheduling
from apps.core.scheduling import Job, declared_jobs, sync_schedules


@pytest.fixture
def declare(db, monkeypatch):
    def declare(*jobs):
        monkeypatch.setattr(scheduling, "declared_jobs", lambda: jobs)
        sync_schedules()

    yield declare
    monkeypatch.undo()
    sync_schedules()


def test_schedules_follow_the_declarations_and_an_unchanged_job_keeps_its_next_run(declare):
    kept = Job("kept", "time.time", 60)
    declare(kept, Job("changed", "time.time", 5), Job("removed", "time.time", 1))
    later = timezone.now() + timedelta(minutes=30)
    Schedule.objects.update(next_run=later)

    declare(kept, Job("changed", "time.time", 1))

    assert sorted(Schedule.objects.values_list("name", "minutes")) == [("changed", 1), ("kept", 60)]
    assert Schedule.objects.get(name="kept").next_run == later


def test_a_job_that_missed_many_runs_is_queued_once(declare):
    declare(Job("often", "time.time", 1))
    Schedule.objects.update(next_run=timezone.now() - timedelta(hours=1))
    scheduler()
    scheduler()
    assert OrmQ.objects.count() == 1


def test_every_declared_job_names_a_function():
    assert all(callable(import_string(job.function)) for job in declared_jobs())
