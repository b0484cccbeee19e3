from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from apps.monitoring.figures import totals
from apps.monitoring.figures.dashboard import PERIODS
from apps.monitoring.figures.rollup import roll_up
from apps.monitoring.models import Bucket
from tests.monitoring.traffic import board, log, stored

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


def scraped(app, path="/api/v1/metrics"):
    response = Client().get(path, headers={"Authorization": f"Bearer {app.secret}"})
    assert response.status_code == 200
    return {
        (sample.name.removeprefix("memory_console_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(response.text)
        for sample in family.samples
    }


def test_every_figure_follows_real_traffic_before_and_after_a_rollup(app, outsider):
    plan = app.save("Is on the Basic plan", key="plan")["id"]
    tea = app.save("Likes green tea")["id"]
    app.propose("Has asthma", category="health")
    app.propose("The password is hunter2", category="secret")
    first = app.recall("Which plan is she on?", state={"plan": "Premium"})
    second = app.recall("Which tea does she like?")
    app.recall("Anything?", subject="nobody")
    app.recall("Anything?", subject="nobody")
    good = {"used": [tea], "cost": 3, "latency_ms": 800, "task_success": True, "cache_hit": True}
    bad = {"used": [], "cost": 1, "latency_ms": 5000, "task_success": False, "cache_hit": False}
    app.ok("POST", "/telemetry", {"request_id": first["request_id"], "uncited_claims": 3, **bad})
    app.ok("POST", "/telemetry", {"request_id": second["request_id"], "uncited_claims": 0, **good})
    app.ok("PATCH", f"/memories/{tea}", {"content": "Likes black tea"}, subject="ada")
    app.ok("DELETE", f"/memories/{plan}", subject="ada")
    app.call("GET", "/reviews")
    outsider.save("Likes jazz")

    live = board(app.tenant)
    expected = {
        "recalls": 4,
        "stale_rate": 25,
        "hit_rate": 50,
        "abstention_rate": 50,
        "use_rate": 50,
        "accept_rate": 50,
        "hold_rate": 25,
        "reject_rate": 25,
        "corrections": 1,
        "deletions": 1,
        "denied": 1,
        "uncited_claims": 1.5,
        "cache_hit_rate": 50,
        "cost": 4,
        "latency": 800,
        "citations": None,
    }
    assert {name: live.figures[name] for name in expected} == expected
    assert 0 < live.figures["memory_tokens"] < (first["tokens"] + second["tokens"]) / 4
    with time_machine.travel(timezone.now() + MINUTE):
        roll_up(app.tenant)
        assert sum(bucket.recalls for bucket in stored(app.tenant, Bucket)) == 4
        assert board(app.tenant).totals == pytest.approx(live.totals)


def test_each_period_counts_its_own_requests(tenant):
    for ago in (HOUR, 3 * DAY, 20 * DAY, 80 * DAY, 100 * DAY):
        log(tenant, ago=ago)
    roll_up(tenant)

    assert [board(tenant, period).totals["recalls"] for period in PERIODS] == [1, 2, 3, 4]


def test_rolling_up_again_or_twice_at_once_counts_nothing_twice(tenant):
    for ago in (MINUTE, HOUR, 3 * DAY):
        log(tenant, 5, ago)

    def on_its_own_connection(_):
        roll_up(tenant)
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(on_its_own_connection, range(3)))
    log(tenant)

    assert sum(bucket.recalls for bucket in stored(tenant, Bucket)) == 15
    assert board(tenant).totals["recalls"] == 16


def test_late_commits_and_late_reports_are_picked_up(app):
    (old,) = log(app.tenant, ago=2 * DAY)
    roll_up(app.tenant)
    log(app.tenant, ago=9 * MINUTE)
    app.ok("POST", "/telemetry", {"request_id": str(old.id), "cost": 7})
    roll_up(app.tenant)

    figures = board(app.tenant).totals
    assert (figures["recalls"], figures["cost"]) == (2, 7)


def test_figures_outlive_the_log_even_where_a_late_report_meets_a_half_trimmed_bucket(app, superuser):
    kept, *_ = log(app.tenant, 3, 2 * DAY)
    roll_up(app.tenant)
    assert superuser.execute("DELETE FROM audit_request WHERE id <> %s", [kept.id]).rowcount == 2
    app.ok("POST", "/telemetry", {"request_id": str(kept.id), "cost": 7})
    roll_up(app.tenant)

    assert board(app.tenant).totals["recalls"] == 3


def test_a_backlog_is_read_only_so_far_and_marked_incomplete(app, monkeypatch):
    monkeypatch.setattr(totals, "MOST_READ_LIVE", 5)
    log(app.tenant, 8, HOUR)
    log(app.tenant, kind="denied")

    behind = board(app.tenant)
    assert (behind.complete, behind.totals["requests"], behind.totals["denied"]) == (False, 5, 1)
    assert scraped(app.with_key("admin"))["recalls_total",] == 5
    roll_up(app.tenant)
    assert board(app.tenant).complete


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kathmandu", "Australia/Lord_Howe"])
def test_points_follow_the_readers_clock_over_a_change_to_summer_time(zone):
    with timezone.override(zone), time_machine.travel(datetime(2027, 3, 28, 9, 20, tzinfo=UTC)):
        for period in PERIODS.values():
            starts = period.starts()
            assert starts == sorted(set(starts))
            assert starts[-1] <= timezone.now() < starts[-1] + period.step
            assert {start.minute % 15 for start in starts} == {0}
        assert {timezone.localtime(start).hour for start in PERIODS["30d"].starts()} == {0}


def test_metrics_are_one_tenants_and_the_same_at_both_addresses(app, outsider):
    app.save("Likes green tea")
    app.recall("Which tea?")
    log(app.tenant, 2, 400 * DAY)
    roll_up(app.tenant)
    scraper = app.with_key("admin")

    metrics = scraped(scraper)
    assert (metrics["recalls_total",], metrics["writes_total", "saved"]) == (3, 1)
    assert metrics["alert", "sweep_overdue"] == 0
    assert scraped(scraper, "/metrics") == metrics
    assert scraped(outsider)["recalls_total",] == 0


@pytest.mark.parametrize("path", ["/metrics", "/api/v1/metrics"])
def test_metrics_need_a_permission_that_opens_nothing_else(app, path):
    assert Client().get(path).status_code == 401
    assert Client().get(path, headers={"Authorization": f"Bearer {app.secret}"}).status_code == 403
    scraper = app.with_key("metrics")
    assert scraped(scraper, path)["recalls_total",] == 0
    assert scraper.call("PATCH", "/categories/health", {"lifetime_days": 1}).status_code == 403
    assert scraper.call("GET", "/memories", subject="ada").status_code == 403
