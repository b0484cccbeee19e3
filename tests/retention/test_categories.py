from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from apps.retention import categories, policy_changes
from apps.retention.sweep.runs import sweep
from tests.support.cast import audit_trail, set_category

TRAVEL = {"slug": "travel", "purpose": "To plan trips.", "action": "save", "lifetime_days": 10}


@pytest.fixture
def policy_app(app):
    return app.with_key("admin")


def days_left(app, memory, subject="ada"):
    expires_at = datetime.fromisoformat(app.memory(memory["id"], subject)["expires_at"])
    return round((expires_at - timezone.now()) / timedelta(days=1))


def change(policy_app, slug="preference", **fields):
    return policy_app.ok("PATCH", f"/categories/{slug}", fields)


def test_any_key_lists_categories_and_only_an_admin_key_changes_them(app):
    listed = {each["slug"]: each for each in app.with_key("write").ok("GET", "/categories")["items"]}

    assert (listed["health"]["action"], listed["health"]["lifetime_days"]) == ("review", 365)
    assert app.call("PATCH", "/categories/health", {"action": "save"}).status_code == 403
    assert app.call("POST", "/categories/health/preview", {"action": "save"}).status_code == 403
    assert app.call("POST", "/categories", TRAVEL).status_code == 403


def test_a_new_category_takes_writes_in_its_own_tenant(app, policy_app, outsider):
    assert policy_app.ok("POST", "/categories", TRAVEL)["label"] == "Travel"

    assert days_left(app, app.save("I like window seats", category="travel")) == 10
    assert outsider.call("PATCH", "/categories/travel", {"action": "ask"}).status_code == 404
    assert "category.created" in audit_trail(app.tenant)


@pytest.mark.parametrize("slug", ["preference", "override", "untrusted_source", "Two words", "", "a\n"])
def test_a_slug_must_be_plain_and_free(policy_app, slug):
    response = policy_app.call("POST", "/categories", TRAVEL | {"slug": slug})

    assert response.status_code == 422
    assert response.json()["detail"].startswith("slug")


@pytest.mark.parametrize(
    "fields",
    [
        {"lifetime_days": 0},
        {"lifetime_days": 10**12},
        {"lifetime_days": True},
        {"grace_days": -1},
        {"action": "maybe"},
        {"guidance": "\0"},
        {"label": " "},
        {"lifetime": 3},
    ],
)
def test_a_bad_change_names_its_field(policy_app, fields):
    response = policy_app.call("PATCH", "/categories/preference", fields)

    assert response.status_code == 422
    assert response.json()["detail"].startswith(next(iter(fields)))


def test_an_unstorable_slug_is_not_found(policy_app):
    assert policy_app.call("PATCH", "/categories/%00", {"action": "ask"}).status_code == 404


@pytest.mark.parametrize("slug", ["secret", "identifier"])
def test_secrets_and_identifiers_cannot_be_loosened(policy_app, slug):
    response = policy_app.call("PATCH", f"/categories/{slug}", {"action": "review_two", "lifetime_days": 1})

    assert (response.status_code, response.json()["code"]) == (422, "always_refused")


def test_a_loosened_category_gets_a_lifetime(policy_app):
    assert change(policy_app, "special", action="review")["lifetime_days"] == 90


def test_a_preview_says_what_the_change_then_does(app, policy_app, outsider, time_machine):
    time_machine.move_to(timezone.now())
    app.save("I like tea")
    theirs = outsider.save("I like tea")
    time_machine.shift(timedelta(days=100))
    recent = app.save("I like jazz", subject="bob")
    project = app.save("I am building a shed", category="project")

    preview = policy_app.ok("POST", "/categories/preference/preview", {"lifetime_days": 20})

    assert (preview["stored"], preview["expire_at_once"], preview["expire_sooner"]) == (2, 1, 1)
    assert {"days": 30, "before": 0, "after": 2} in preview["expired_within"]
    assert "I like tea" in app.listed()

    change(policy_app, lifetime_days=20)

    assert "I like tea" not in app.listed()
    assert (days_left(app, recent, "bob"), days_left(app, project), days_left(outsider, theirs)) == (
        20,
        180,
        265,
    )
    assert audit_trail(app.tenant).count("category.changed") == 1


def test_what_a_change_expires_still_gets_its_grace_period_and_stays_expired(app, policy_app, time_machine):
    time_machine.move_to(timezone.now())
    app.save("I like tea")
    time_machine.shift(timedelta(days=80))
    change(policy_app, lifetime_days=1)
    change(policy_app, lifetime_days=365)

    assert app.listed() == []
    assert sweep()[0].counts == {"expired": 1}


def test_a_longer_lifetime_keeps_to_a_requested_expiry(app, policy_app):
    plain = app.save("I like tea")
    brief = app.save("I like jazz", expires_at=(timezone.now() + timedelta(days=5)).isoformat())

    change(policy_app, lifetime_days=500)

    assert (days_left(app, plain), days_left(app, brief)) == (500, 5)


def test_a_shorter_grace_period_brings_the_purge_forward(app, policy_app, time_machine):
    time_machine.move_to(timezone.now())
    app.save("I like tea")
    time_machine.shift(timedelta(days=370))
    assert "purged" not in sweep()[0].counts
    assert policy_app.ok("POST", "/categories/preference/preview", {"grace_days": 3})["purged_at_once"] == 1

    change(policy_app, grace_days=3)

    assert sweep()[0].counts == {"purged": 1}


def test_the_sweep_finishes_a_change_and_repeats_it_once(
    app, policy_app, superuser, monkeypatch, time_machine
):
    time_machine.move_to(timezone.now())
    monkeypatch.setattr(categories, "SECONDS_TO_APPLY", 0)
    monkeypatch.setattr(policy_changes, "SUBJECTS_AT_A_TIME", 2)
    memories = {subject: app.save("I like tea", subject=subject) for subject in "abcde"}
    change(policy_app, lifetime_days=20)
    assert sweep()[0].counts == {"policy": 5}

    # As if these had been written under the old policy, and committed only now.
    superuser.execute("UPDATE records_memory SET expires_at = renewed_at + interval '365 days'")
    time_machine.shift(timedelta(minutes=2))
    sweep()

    assert {days_left(app, memory, subject) for subject, memory in memories.items()} == {20}
    assert superuser.execute("SELECT count(*) FROM retention_policychange").fetchone() == (0,)


@pytest.mark.parametrize("action", ["ask", "review"])
def test_refusing_a_category_withdraws_its_held_writes(app, policy_app, superuser, action):
    set_category(app.tenant, "preference", action=action)
    held = app.propose("I like tea")["memory"]
    assert (
        policy_app.ok("POST", "/categories/preference/preview", {"action": "refuse"})["held_withdrawn"] == 1
    )

    change(policy_app, action="refuse")

    assert app.call("POST", f"/memories/{held['id']}/confirm", subject="ada").status_code == 409
    assert app.listed() == app.listed(status="pending") == []
    assert superuser.execute("SELECT 1 FROM review_case WHERE status = 'open'").fetchone() is None


def test_an_asked_write_goes_to_review_once_its_category_does(app, policy_app):
    set_category(app.tenant, "preference", action="ask")
    held = app.propose("I like tea")["memory"]

    change(policy_app, action="review")

    assert app.ok("POST", f"/memories/{held['id']}/confirm", subject="ada")["outcome"] == "queued"


def test_an_open_case_needs_two_approvals_once_its_category_does(app, policy_app, superuser):
    set_category(app.tenant, "preference", action="review")
    app.propose("I like tea")

    change(policy_app, action="review_two")

    assert superuser.execute("SELECT approvals_needed, version FROM review_case").fetchall() == [(2, 2)]


def test_one_approval_does_not_carry_an_asked_write_past_review_by_two(app, policy_app, superuser):
    set_category(app.tenant, "preference", action="ask")
    held = app.propose("I like tea")["memory"]
    superuser.execute("UPDATE records_memory SET approved = true")

    change(policy_app, action="review_two")

    assert app.ok("POST", f"/memories/{held['id']}/confirm", subject="ada")["outcome"] == "queued"
