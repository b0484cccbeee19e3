from uuid import uuid4

import pytest

from apps.audit.models import Request
from tests.monitoring.traffic import board, stored
from tests.support.cast import audit_trail

QUERY = "Which tea does she like?"


@pytest.fixture
def served(app):
    """A request's id, and the id of the memory that it returned."""
    memory = app.save("Likes green tea")
    return app.recall(QUERY)["request_id"], memory["id"]


def send(caller, request_id, **fields):
    return caller.call("POST", "/telemetry", {"request_id": request_id, **fields})


def is_flagged(app):
    return app.recall(QUERY)["items"][0]["possibly_outdated"]


def test_reports_join_the_requests_own_row_and_can_be_repeated_or_corrected(app, served):
    request_id, memory_id = served
    for _ in range(2):
        send(app, request_id, used=[memory_id], cost=0.02, task_success=False)
    answer = send(app, request_id, task_success=True, latency_ms=900).json()

    expected = {"used": [memory_id], "cost": 0.02, "task_success": True, "latency_ms": 900}
    assert answer == {"request_id": request_id, **expected}
    assert [each.report for each in stored(app.tenant, Request, kind="recall")] == [expected]
    assert board(app.tenant).figures["cost"] == 0.02


def test_a_memory_reported_outdated_is_flagged_and_counts_as_stale_once(app, served):
    request_id, memory_id = served
    assert not is_flagged(app)

    for outdated in ([memory_id], [memory_id], []):
        assert send(app, request_id, outdated=outdated).json()["outdated"] == [memory_id]

    assert board(app.tenant).figures["stale_rate"] == 50
    assert is_flagged(app)
    assert audit_trail(app.tenant).count("memory.outdated") == 1


def test_a_late_report_does_not_flag_a_memory_that_was_corrected_since(app, served):
    request_id, memory_id = served
    app.ok("PATCH", f"/memories/{memory_id}", {"content": "Likes black tea"}, subject="ada")

    assert send(app, request_id, outdated=[memory_id]).status_code == 200
    assert not is_flagged(app)


def test_a_report_after_an_erasure_is_still_counted(app, served):
    request_id, memory_id = served
    app.ok("POST", "/erasures", {"subject": "ada"})

    assert send(app, request_id, outdated=[memory_id], cost=1).status_code == 200
    assert board(app.tenant).totals["cost"] == 1


def test_somebody_elses_request_looks_like_none(app, outsider, served):
    answers = [send(outsider, served[0]), send(app.with_token("bob"), served[0]), send(app, str(uuid4()))]

    assert {(each.status_code, each.content) for each in answers} == {(404, answers[0].content)}


def test_only_items_that_were_returned_can_be_named(app, served):
    other = app.save("Likes jazz", subject="bob")["id"]

    for field in ("used", "outdated"):
        answer = send(app, served[0], **{field: [other]})
        assert (answer.status_code, answer.json()["detail"].split(":")[0]) == (422, field)


def test_only_numbers_and_ids_are_taken(app, served):
    bad = [{"answer": "text"}, {"cost": -1}, {"cost": "1"}, {"citations": True}, {"cache_hit": "yes"}]

    assert [send(app, served[0], **fields).status_code for fields in bad] == [422] * len(bad)


def test_a_token_may_say_what_it_used_but_not_mark_its_own_work(app, served):
    request_id, memory_id = served
    token = app.with_token()

    assert send(token, request_id, used=[memory_id], outdated=[memory_id]).status_code == 200
    assert send(token, request_id, task_success=True).status_code == 403


def test_reporting_needs_the_read_or_write_permission(app, served):
    request_id, memory_id = served
    answers = {name: send(app.with_key(name), request_id, cost=1) for name in ("read", "write", "erase")}

    assert {name: each.status_code for name, each in answers.items()} == {
        "read": 200,
        "write": 200,
        "erase": 403,
    }
    assert send(app.with_key("read").with_token(), request_id, outdated=[memory_id]).status_code == 403
