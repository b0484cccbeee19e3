from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from apps.monitoring.alerts import open_alerts
from apps.monitoring.jobs import monitor
from apps.records.models import EmbeddingModel
from apps.records.search_data import model_number
from apps.retention.sweep.runs import scheduled_sweep
from tests.monitoring.traffic import log
from tests.support.cast import audit_trail

HOUR = timedelta(hours=1)


def raised(tenant):
    monitor()
    return {alert.kind for alert in open_alerts(tenant)}


def traffic(tenant, saved=0, rejected=0, fresh=0, stale=0, ago=timedelta()):
    log(tenant, 1, ago, "write", saved=saved, rejected=rejected)
    log(tenant, fresh, ago)
    log(tenant, stale, ago, stale=1)


def usual_days(tenant):
    for hours in range(3, 43, 4):
        traffic(tenant, saved=45, rejected=5, fresh=19, stale=1, ago=hours * HOUR)


@pytest.mark.parametrize(
    ("last_hour", "expected"),
    [
        ({"saved": 90, "rejected": 10, "fresh": 40, "stale": 2}, set()),
        ({"saved": 450, "rejected": 50}, {"write_spike"}),
        ({"saved": 25, "rejected": 25}, {"rejection_spike"}),
        ({"saved": 150}, {"rejection_collapse"}),
        ({"fresh": 20, "stale": 15}, {"stale_spike"}),
        ({"rejected": 4, "stale": 4}, set()),
        ({"saved": 30}, set()),
    ],
)
def test_the_last_hour_is_judged_against_the_tenants_own_week(tenant, last_hour, expected):
    usual_days(tenant)
    traffic(tenant, **last_hour)

    assert raised(tenant) == expected


def test_a_tenant_without_a_history_raises_nothing(tenant):
    traffic(tenant, saved=900, rejected=900, stale=50)

    assert raised(tenant) == set()


def test_an_alert_is_raised_once_shown_and_resolves_itself(tenant, privacy_officer):
    usual_days(tenant)
    traffic(tenant, saved=450, rejected=50)
    assert raised(tenant) == raised(tenant) == {"write_spike"}
    shown = privacy_officer.client.get(privacy_officer.path("dashboard/")).text
    assert "500 writes in about an hour, against 50" in shown

    with time_machine.travel(timezone.now() + 2 * HOUR):
        scheduled_sweep()
        assert raised(tenant) == set()
    assert audit_trail(tenant, action__startswith="alert.") == ["alert.raised", "alert.resolved"]


def test_an_overdue_sweep_shows_even_when_no_job_runs(tenant):
    with time_machine.travel(timezone.now() + HOUR):
        assert [alert.kind for alert in open_alerts(tenant)] == ["sweep_overdue"]
        scheduled_sweep()
        assert open_alerts(tenant) == []


def test_unfinished_reembedding_is_an_alert(tenant):
    EmbeddingModel.objects.create(id=1, number=model_number(), complete=False)
    assert raised(tenant) == {"reembedding"}

    EmbeddingModel.objects.update(complete=True)
    assert raised(tenant) == set()
