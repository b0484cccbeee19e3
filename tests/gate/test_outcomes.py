from datetime import UTC, datetime, timedelta

import pytest

from apps.core.errors import Unavailable
from apps.policy.tenants import create_tenant
from tests.support.cast import App, audit_trail, proposal, set_category, tables_holding


def days_left(memory):
    return round((datetime.fromisoformat(memory["expires_at"]) - datetime.now(UTC)) / timedelta(days=1))


def test_a_harmless_fact_is_saved_and_recalled(app):
    answer = app.propose("Prefers window seats on trains")

    assert (answer["outcome"], answer["message"]) == ("saved", "Remembered.")
    assert (answer["memory"]["status"], answer["memory"]["confirmed"]) == ("active", True)
    assert days_left(answer["memory"]) == 365
    assert app.recalled("Where does she like to sit on a train?") == ["Prefers window seats on trains"]
    assert audit_trail(app.tenant)[-2:] == ["memory.saved", "recall.served"]


def test_a_mislabelled_risky_fact_is_held_under_its_real_category(app):
    answer = app.propose("Has type 2 diabetes and takes insulin")

    assert (answer["outcome"], answer["memory"]["category"]) == ("queued", "health")
    assert app.listed(status="pending") == ["Has type 2 diabetes and takes insulin"]
    assert app.recalled("Has type 2 diabetes and takes insulin") == []


def test_screening_never_loosens_the_declared_category(app):
    assert app.propose("Likes green tea", category="health")["outcome"] == "queued"
    assert app.propose("Likes black tea", category="secret")["outcome"] == "rejected"


def test_refused_text_is_stored_nowhere(app, superuser):
    app.save("Collects zqxharmless stamps")
    answer = app.propose("My password is zqxhunter42")

    assert (answer["outcome"], answer["memory"]) == ("rejected", None)
    assert "password or code" in answer["message"]
    assert tables_holding(superuser, "zqxharmless") == {"records_memory"}
    assert tables_holding(superuser, "zqxhunter42") == set()
    assert audit_trail(app.tenant)[-1] == "memory.refused"


@pytest.mark.parametrize(
    "fields",
    [
        {"key": "card 4111 1111 1111 1111"},
        {"scope": "4111 1111 1111 1111"},
        {"metadata": {"billing": [{"card": "4111 1111 1111 1111"}]}},
        {"source": {"kind": "user", "id": "card 4111 1111 1111 1111"}},
    ],
)
def test_everything_that_recall_returns_is_screened(app, fields):
    assert app.propose("Likes green tea", **fields)["outcome"] == "rejected"


def test_a_tools_write_waits_for_the_subject_and_replaces_nothing_until_then(app):
    old = app.save("Works at Acme", key="employer")
    answer = app.propose("Works at Birch", key="employer", kind="tool", confirmed=True)

    assert (answer["outcome"], answer["memory"]["confirmed"]) == ("needs_confirmation", False)
    assert app.listed() == ["Works at Acme"]

    confirmed = app.ok("POST", f"/memories/{answer['memory']['id']}/confirm", subject="ada")
    assert (confirmed["outcome"], confirmed["superseded"]) == ("saved", [old["id"]])
    assert app.listed() == ["Works at Birch"]


def test_confirming_cannot_stand_in_for_a_review(app):
    held = app.propose("Has asthma", category="health")["memory"]

    assert app.call("POST", f"/memories/{held['id']}/confirm", subject="ada").status_code == 409
    assert app.listed() == []


def test_confirming_applies_the_policy_as_it_is_now(app):
    asked = app.propose("Likes green tea", kind="tool")["memory"]
    set_category(app.tenant, "preference", action="review")

    assert app.ok("POST", f"/memories/{asked['id']}/confirm", subject="ada")["outcome"] == "queued"


def test_the_app_cannot_confirm_a_held_copy_of_what_is_never_to_be_remembered(app):
    memory = app.save("Likes green tea")
    asked = app.propose("Likes green tea", kind="tool", scope="shop")["memory"]
    app.ok("DELETE", f"/memories/{memory['id']}", subject="ada", never_again=True)

    answer = app.ok("POST", f"/memories/{asked['id']}/confirm", subject="ada")

    assert (answer["outcome"], answer["reasons"]) == ("rejected", ["deleted_before"])
    assert app.listed() == []


def test_a_personal_tenant_asks_instead_of_reviewing(db):
    app = App.of(create_tenant("Home", personal=True))
    answer = app.propose("Has asthma", category="health")

    assert answer["outcome"] == "needs_confirmation"
    assert app.ok("POST", f"/memories/{answer['memory']['id']}/confirm", subject="ada")["outcome"] == "saved"


def test_repeating_a_held_write_repeats_its_outcome(app):
    first, second = (app.propose("Has asthma", category="health") for _ in range(2))

    assert (second["outcome"], second["memory"]["id"]) == ("queued", first["memory"]["id"])


def test_a_duplicate_renews_only_from_a_new_source(app, time_machine):
    body = proposal("Likes green tea")
    first = app.ok("POST", "/memories", body)["memory"]
    time_machine.move_to(datetime.now(UTC) + timedelta(days=100))

    retried = app.ok("POST", "/memories", body)
    assert (retried["outcome"], retried["memory"]["expires_at"]) == ("duplicate", first["expires_at"])

    repeated = app.propose("  likes GREEN tea.")
    assert (repeated["outcome"], repeated["memory"]["id"]) == ("duplicate", first["id"])
    assert days_left(repeated["memory"]) == 365


def test_a_duplicate_does_not_unpause(app):
    memory = app.save("Likes green tea")
    app.ok("POST", f"/memories/{memory['id']}/pause", subject="ada")

    assert app.propose("Likes green tea")["memory"]["status"] == "paused"
    assert app.recalled("green tea") == []
    app.ok("POST", f"/memories/{memory['id']}/resume", subject="ada")
    assert app.recalled("green tea") == ["Likes green tea"]


def test_the_same_text_in_another_scope_is_no_duplicate(app):
    app.save("Prefers short answers")
    app.save("Prefers short answers", scope="support")


def test_the_categorys_lifetime_caps_a_requested_expiry(app):
    def expiring_in(days):
        return (datetime.now(UTC) + timedelta(days=days)).isoformat()

    assert days_left(app.save("Likes green tea", expires_at=expiring_in(5000))) == 365
    assert days_left(app.save("Likes long walks", expires_at=expiring_in(3))) == 3


def test_a_batch_answers_in_order_and_survives_bad_items(app):
    items = [
        proposal("Likes green tea"),
        {"content": "No owner", "category": "preference", "source": {"kind": "user", "id": "1"}},
        proposal("Likes green tea"),
        proposal("Plays the cello", subject="bob"),
        "not an object",
        proposal("Likes jazz", category="no-such-category"),
        proposal("Has asthma", category="health"),
        proposal("Commutes by tram", key="commute"),
        proposal("Commutes by bicycle", key="commute"),
    ]
    results = app.ok("POST", "/memories/batch", {"items": items})["results"]

    outcomes = "saved invalid duplicate saved invalid invalid queued saved saved"
    assert [result["outcome"] for result in results] == outcomes.split()
    assert results[1]["message"].startswith("subject")
    assert app.listed() == ["Likes green tea", "Commutes by bicycle"]
    assert app.listed("bob") == ["Plays the cello"]


@pytest.mark.parametrize("words", ["my password is hunter42", "the door code is 4821"])
def test_invisible_characters_in_place_of_spaces_hide_no_secret(app, words):
    hidden = words.replace(" ", "\u200b")

    assert app.propose(hidden)["outcome"] == "rejected"
    assert app.propose("Likes green tea", metadata={"note": hidden})["outcome"] == "rejected"


def test_a_model_that_fails_while_the_subject_is_read_stores_nothing(app, monkeypatch, superuser):
    def fail(*arguments):
        raise Unavailable("The model is away.")

    with monkeypatch.context() as patch:
        patch.setattr("apps.core.embedding.local.LocalModel.read", fail)
        assert app.call("POST", "/memories", proposal("Likes green tea")).status_code == 503

    assert not superuser.execute("SELECT FROM accounts_subject").rowcount
    app.save("Likes green tea")
    assert superuser.execute("SELECT FROM accounts_subject").rowcount == 1
