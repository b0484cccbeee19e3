import pytest

from apps.retention.sweep.runs import sweep
from tests.review.desk import ASTHMA, hold, later
from tests.support.cast import audit_trail, tables_holding


@pytest.fixture
def rejected(app, desk):
    memory = hold(app)
    desk.decide(desk.case_of(memory), "reject", reason="not_needed", note="Looks like small talk")
    return memory


def appeal(app, memory, subject="ada", **body):
    return app.call("POST", f"/memories/{memory['id']}/appeal", body, subject=subject)


def rejections(app):
    return app.ok("GET", "/rejections", subject="ada")["items"]


def test_the_subject_reads_the_sentence_but_not_the_note(app, rejected):
    (rejection,) = rejections(app)
    assert rejection["memory"]["content"] == ASTHMA
    assert rejection["sentence"] == "We do not need this in order to help you."
    assert rejection["appeal_until"]
    assert "small talk" not in str(rejection)


def test_an_appeal_goes_to_another_reviewer_who_can_overturn(app, desk, other_desk, rejected):
    assert appeal(app, rejected, statement="I want you to know this").json()["status"] == "pending"
    assert desk.cases() == []
    (case,) = other_desk.cases()
    assert (case["appealed"], case["statement"]) == (True, "I want you to know this")
    assert desk.refusal(case) == desk.refusal(case, "reject") == (403, "own_rejection")
    assert app.recalled("asthma") == []
    other_desk.decide(case)
    assert app.recalled("asthma") == [ASTHMA]
    assert rejections(app) == []
    assert "case.appealed" in audit_trail(app.tenant)


def test_a_failed_appeal_removes_the_text_at_once_and_is_the_last(app, other_desk, rejected, superuser):
    appeal(app, rejected, statement="My inhaler matters")
    assert appeal(app, rejected).json()["code"] == "already_appealed"
    assert tables_holding(superuser, "inhaler")
    other_desk.decide(other_desk.case_of(rejected), "reject", sentence="We cannot keep this.")
    assert tables_holding(superuser, "inhaler") == set()
    (rejection,) = rejections(app)
    assert (rejection["sentence"], rejection["appeal_until"]) == ("We cannot keep this.", None)
    assert appeal(app, rejected).json()["code"] == "already_appealed"


def test_the_window_closes_after_fourteen_days(app, rejected):
    with later(days=14, minutes=1):
        assert rejections(app) == []
        assert appeal(app, rejected).json()["code"] == "not_appealable"


def test_rejected_text_and_its_note_go_when_the_window_closes(rejected, superuser):
    with later(days=13):
        sweep()
    assert tables_holding(superuser, "inhaler")
    assert tables_holding(superuser, "small talk")
    with later(days=14, minutes=1):
        sweep()
    assert tables_holding(superuser, "inhaler") == tables_holding(superuser, "small talk") == set()


def test_an_appeal_on_the_last_day_has_its_full_time(app, other_desk, rejected):
    with later(days=13):
        appeal(app, rejected)
    with later(days=20):
        sweep()
        other_desk.decide(other_desk.case_of(rejected))
        assert app.recalled("asthma") == [ASTHMA]


def test_an_appeal_that_lapses_takes_its_text_along_without_a_grace_period(app, rejected, superuser):
    appeal(app, rejected, statement="It matters on flights")
    with later(days=13):
        sweep()
    assert tables_holding(superuser, "inhaler")
    assert tables_holding(superuser, "on flights")
    with later(days=14, minutes=1):
        sweep()
    assert tables_holding(superuser, "inhaler") == tables_holding(superuser, "on flights") == set()


def test_a_secret_in_the_statement_is_stored_nowhere(app, rejected, superuser):
    assert appeal(app, rejected, statement="My password is zebra-Quartz9").status_code == 200
    assert tables_holding(superuser, "zebra-Quartz9") == set()


def test_only_the_subject_or_their_app_appeals(app, outsider, rejected):
    app.save("I like jazz", subject="bob")
    assert appeal(app, rejected, subject="bob").status_code == 404
    assert appeal(outsider, rejected).status_code == 404
    assert appeal(app.with_token(), rejected).status_code == 403
    assert app.with_token().call("GET", "/rejections").status_code == 403


def test_there_is_no_appeal_while_memory_is_off(app, rejected):
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="ada")
    assert appeal(app, rejected).status_code == 409
