"""Two real transactions meet at a subject's lock, in both orders and then left to chance."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.utils import timezone

from apps.retention.sweep.runs import sweep
from tests.review.desk import Desk, at_once, hold
from tests.support.cast import audit_trail, proposal, tables_holding
from tests.support.effort import THOROUGH
from tests.support.server import wait_until
from tests.support.talk import run_worker, send


@pytest.fixture(params=["in order", "in reverse", *(f"at once {number}" for number in range(THOROUGH))])
def race(request, superuser):
    def waiting():
        return superuser.execute("SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted").fetchone()[0]

    def run(call):
        try:
            return call()
        finally:
            connection.close()

    def queue_up(*calls):
        """Each has read what it reads without the lock before either may write."""
        step, started = 1 if request.param == "in order" else -1, []
        with ThreadPoolExecutor(len(calls)) as pool, superuser.transaction():
            superuser.execute("SELECT FROM accounts_subject FOR NO KEY UPDATE")
            for call in calls[::step]:
                started.append(pool.submit(run, call))
                wait_until(lambda: waiting() == len(started))
        return [each.result() for each in started[::step]]

    return queue_up if request.param.startswith("in") else at_once


def erase(app):
    return app.ok("POST", "/erasures", {"subject": "ada"})


def test_an_approval_against_an_erasure_leaves_nothing(app, superuser, race):
    desk = Desk.at(app.tenant)
    case = desk.case_of(hold(app))
    assert tables_holding(superuser, "inhaler")

    decision, receipt = race(partial(desk.send, case, note="Mentions an inhaler"), partial(erase, app))

    assert (decision.status_code, receipt["counts"]["memories"]) in [(200, 1), (409, 1)]
    assert ("case.approved" in audit_trail(app.tenant)) == (decision.status_code == 200)
    assert not tables_holding(superuser, "inhaler")
    assert app.recalled("asthma") == desk.cases() == []


def test_an_extraction_against_an_erasure_leaves_nothing(app, superuser, race):
    send(app, "I live in Oslo.")
    assert tables_holding(superuser, "Oslo")

    race(run_worker, partial(erase, app))
    run_worker()

    assert not tables_holding(superuser, "Oslo")
    assert app.recalled("Oslo", layers=["memories", "summaries", "turns"]) == []


def test_an_extraction_against_switching_off_learns_nothing_afterwards(app, race):
    send(app, "I live in Oslo.")

    race(run_worker, partial(app.ok, "PATCH", "/settings", {"memory_enabled": False}, subject="ada"))

    assert "memory.saved" not in (trail := audit_trail(app.tenant))[trail.index("subject.switched") :]
    assert app.recalled("Oslo") == []


def test_a_sweep_against_a_confirmation_ends_the_memory_only_if_the_caller_is_told(app, race, time_machine):
    memory = app.propose("Likes green tea", kind="tool")["memory"]
    time_machine.move_to(timezone.now() + timedelta(days=15))

    _, answer = race(sweep, partial(app.call, "POST", f"/memories/{memory['id']}/confirm", subject="ada"))

    ending = (answer.status_code, app.recalled("tea"), audit_trail(app.tenant).count("memory.revoked"))
    assert ending in [(200, ["Likes green tea"], 0), (409, [], 1)]


def test_an_edit_against_a_deletion_leaves_neither_text(app, superuser, race):
    path = f"/memories/{app.save('Likes green tea')['id']}"
    assert tables_holding(superuser, "green tea")

    edited, _ = race(
        partial(app.call, "PATCH", path, {"content": "Likes oolong tea"}, subject="ada"),
        partial(app.ok, "DELETE", path, subject="ada"),
    )

    assert edited.status_code in (200, 404)
    assert tables_holding(superuser, "green tea") == tables_holding(superuser, "oolong") == set()


def test_batches_that_name_two_subjects_in_opposite_orders_do_not_deadlock(app, race):
    for subject in ("ada", "bob"):
        app.save("Plays the cello", subject=subject)
    items = [proposal("Likes green tea", subject) for subject in ("ada", "bob")]

    race(*(partial(app.ok, "POST", "/memories/batch", {"items": each}) for each in (items, items[::-1])))

    assert app.listed("ada") == app.listed("bob") == ["Plays the cello", "Likes green tea"]
