from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from apps.core.scheduling import declared_jobs
from apps.retention.sweep import batches, runs
from apps.retention.sweep.runs import sweep
from apps.retention.sweep.status import sweep_is_overdue
from tests.support.cast import audit_trail, proposal, set_category, tables_holding
from tests.support.talk import talk


@pytest.fixture
def clock(time_machine):
    time_machine.move_to(timezone.now())
    return lambda **span: time_machine.shift(timedelta(**span))


def save_many(app, subjects=4, each=10):
    items = [
        proposal(f"I like tea number {number}", subject=f"person-{subject}", key=f"tea-{number}")
        for subject in range(subjects)
        for number in range(each)
    ]
    results = app.ok("POST", "/memories/batch", {"items": items})["results"]
    assert {result["outcome"] for result in results} == {"saved"}


def values(superuser, query):
    return [value for (value,) in superuser.execute(query)]


def swept(tenant):
    return next(run for run in sweep() if run.tenant_id == tenant.id).counts


def test_an_expired_memory_is_not_recalled_before_any_sweep_and_is_purged_after_its_grace(
    app, superuser, clock
):
    set_category(app.tenant, "preference", lifetime_days=30)
    app.save("I like rooibos tea")
    assert app.recalled("rooibos tea")

    clock(days=31)
    assert app.recalled("rooibos tea") == []
    assert swept(app.tenant) == {"expired": 1}
    assert values(superuser, "SELECT status FROM records_memory WHERE embedding IS NULL") == ["revoked"]

    clock(days=28)
    assert swept(app.tenant) == {}
    assert tables_holding(superuser, "rooibos")

    clock(days=2)
    assert swept(app.tenant) == {"purged": 1}
    assert tables_holding(superuser, "rooibos") == set()
    assert audit_trail(app.tenant, actor_kind="system")[-2:] == ["memory.expired", "memory.purged"]


def test_a_late_sweep_does_not_lengthen_the_grace_period(app, clock):
    app.save("I like tea")
    clock(days=365 + 31)

    assert swept(app.tenant).items() >= {"expired": 1, "purged": 1}.items()


def test_an_earlier_version_expires_on_its_own_date(app, clock):
    memory = app.save("I like rooibos tea")
    clock(days=200)
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": "I like sencha tea"}, subject="ada")
    assert app.memory(memory["id"])["history"]
    clock(days=200)

    assert swept(app.tenant).items() >= {"expired": 1, "purged": 1}.items()
    assert app.listed() == ["I like sencha tea"]


@pytest.mark.parametrize("action", ["review", "ask"])
def test_a_held_write_that_nobody_answers_lapses_and_is_never_approved(app, superuser, clock, action):
    set_category(app.tenant, "preference", action=action)
    app.propose("I like tea")
    clock(days=13)
    assert swept(app.tenant) == {}

    clock(days=2)
    assert swept(app.tenant) == {"lapsed": 1}
    assert app.listed() == app.listed(status="pending") == []
    assert values(superuser, "SELECT status FROM review_case") == (["lapsed"] if action == "review" else [])


def test_a_held_write_that_expires_closes_its_case(app, superuser, clock):
    set_category(app.tenant, "preference", action="review", lifetime_days=2)
    app.propose("I like tea")
    clock(days=3)

    assert swept(app.tenant) == {"expired": 1}
    assert values(superuser, "SELECT status FROM review_case") == ["lapsed"]


def test_two_sweeps_at_once_leave_one_event_for_each_memory(app, superuser, clock, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 3)
    save_many(app)
    clock(days=400)

    def sweep_apart(_):
        try:
            return sweep()[0]
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        both = list(pool.map(sweep_apart, range(2)))

    assert [run.outcome for run in both] == ["done", "done"]
    for name in ("expired", "purged"):
        objects = values(superuser, f"SELECT object_id FROM audit_event WHERE action = 'memory.{name}'")
        assert len(objects) == len(set(objects)) == sum(run.counts.get(name, 0) for run in both) == 40


def test_a_memory_renewed_while_the_sweep_waits_for_its_subject_stays(app, superuser, clock, monkeypatch):
    app.save("I like tea")
    clock(days=366)
    lock_some = batches._lock_some

    def renew_first(subject_ids):
        superuser.execute("UPDATE records_memory SET expires_at = expires_at + interval '1 year'")
        return lock_some(subject_ids)

    monkeypatch.setattr(batches, "_lock_some", renew_first)

    assert "expired" not in swept(app.tenant)
    assert app.listed() == ["I like tea"]


def test_a_sweep_that_crashes_is_finished_by_the_next(app, superuser, clock, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 15)
    save_many(app)
    clock(days=366)
    expiry = next(step for step in runs.STEPS if step.name == "expired")
    calls = []

    def crash_in_the_second_batch(actor, ids):
        calls.append(expiry.handle(actor, ids))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return calls[-1]

    with monkeypatch.context() as patch:
        patch.setattr(runs, "STEPS", [replace(expiry, handle=crash_in_the_second_batch)])
        with pytest.raises(KeyboardInterrupt):
            sweep()
    sweep()

    counted = "SELECT (counts -> 'expired')::int FROM retention_sweeprun ORDER BY started_at"
    assert values(superuser, counted) == [15, 25]
    assert audit_trail(app.tenant).count("memory.expired") == 40


def test_a_failing_step_is_reported_and_the_others_still_run(app, clock, monkeypatch):
    app.save("I like tea")
    clock(days=366)
    broken = [replace(step, handle=lambda *_: 0) if step.name == "expired" else step for step in runs.STEPS]
    monkeypatch.setattr(runs, "STEPS", broken)

    (run,) = sweep()

    assert (run.outcome, run.counts["requests"]) == ("failed", 1)
    assert sweep_is_overdue(app.tenant)
    with pytest.raises(CommandError):
        call_command("sweep")


def test_a_sweep_that_runs_out_of_time_says_so(app, clock):
    app.save("I like tea")
    clock(days=366)

    assert [run.outcome for run in sweep(seconds=0)] == ["out_of_time"]
    assert sweep_is_overdue()


def test_each_tenant_gets_its_own_counts(app, outsider, clock):
    app.save("I like tea")
    save_many(outsider, subjects=2, each=1)
    clock(days=366)

    expired = {run.tenant_id: run.counts["expired"] for run in sweep()}

    assert expired == {app.tenant.id: 1, outsider.tenant.id: 2}


def test_expired_turns_are_deleted_and_their_memories_stay(app, superuser, clock):
    talk(app, "I love olives. The weather is drizzly.")
    remembered = app.listed()
    clock(days=29)
    assert "turns" not in swept(app.tenant)
    assert tables_holding(superuser, "drizzly")

    clock(days=2)

    assert swept(app.tenant)["turns"] == 1
    assert tables_holding(superuser, "drizzly") == set()
    assert app.listed() == remembered != []


def test_logs_tokens_and_sessions_are_trimmed(app, admin, superuser, clock):
    app.save("I like tea")
    app.with_token()
    clock(days=89)
    assert Session.objects.exists()
    assert swept(app.tenant) == {"subject_tokens": 1}
    assert not Session.objects.exists()

    clock(days=2)
    assert swept(app.tenant) == {"requests": 1}


def test_a_receipt_lasts_for_the_audit_period(app, clock, settings):
    path = f"/receipts/{app.ok('POST', '/erasures', {'subject': 'nobody'})['id']}"
    clock(days=settings.AUDIT_DAYS - 1)
    assert swept(app.tenant) == {}
    assert app.call("GET", path).status_code == 200

    clock(days=2)
    assert swept(app.tenant)["receipts"] == 1
    assert app.call("GET", path).status_code == 404


def test_the_remains_of_an_erased_subject_go_only_when_they_guard_nothing(app, superuser):
    app.with_token("empty")
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="off")
    app.save("I like tea", subject="buried")
    app.with_token("named")
    for subject in ("empty", "off", "buried"):
        app.ok("POST", "/erasures", {"subject": subject})

    assert swept(app.tenant) == {"subjects": 1}
    assert sorted(values(superuser, "SELECT external_id FROM accounts_subject")) == ["", "", "named"]


def test_idle_runs_do_not_pile_up(tenant, superuser):
    for _ in range(3):
        runs.scheduled_sweep()

    assert values(superuser, "SELECT outcome FROM retention_sweeprun") == ["done"]


def test_the_sweep_is_overdue_until_it_runs(tenant, clock):
    assert not sweep_is_overdue(tenant)
    clock(minutes=16)
    assert sweep_is_overdue(tenant)

    output = StringIO()
    call_command("sweep", stdout=output)

    assert output.getvalue() == "Nothing was due.\n"
    assert not sweep_is_overdue(tenant)
    assert not sweep_is_overdue()


def test_the_sweep_is_scheduled_every_minute():
    assert [job.minutes for job in declared_jobs() if job.function.endswith("scheduled_sweep")] == [1]
