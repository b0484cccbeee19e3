"""What a caller with few rights can learn or undo by writing."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.gate.test_edits import edit
from tests.review.desk import ASTHMA, DIABETES, Desk, hold, later
from tests.support.cast import proposal, tables_holding


def pause(app, memory):
    app.ok("POST", f"/memories/{memory['id']}/pause", subject="ada")


def approved(app, *arguments, **decision):
    memory, desk = hold(app, *arguments), Desk.at(app.tenant)
    desk.decide(desk.case_of(memory), **decision)
    return app.memory(memory["id"])


@pytest.mark.parametrize("state", ["paused", "held", "topic_off", "memory_off"])
def test_a_token_can_neither_read_reword_nor_delete_what_it_may_not_use(app, state):
    token = app.with_token()
    memory = hold(app) if state == "held" else app.save("Likes green tea")
    switches = {"topic_off": {"paused_categories": ["preference"]}, "memory_off": {"memory_enabled": False}}
    app.ok("PATCH", "/settings", switches.get(state, {}), subject="ada")
    if state == "paused":
        pause(app, memory)

    calls = [("PATCH", {}), ("PATCH", {"content": "Likes oolong tea"}), ("DELETE", None)]
    assert [token.call(method, f"/memories/{memory['id']}", body).status_code for method, body in calls] == [
        404
    ] * 3
    assert app.memory(memory["id"])["content"] == memory["content"]


def test_a_token_can_correct_and_withdraw_a_held_guess_but_not_read_it(app):
    token, guess = app.with_token(), hold(app, kind="assistant")

    assert edit(token, guess)["memory"]["content"] == ""
    assert edit(token, guess, content=DIABETES)["memory"]["content"] == DIABETES
    token.ok("DELETE", f"/memories/{guess['id']}")
    assert app.listed(status="pending") == []


def test_a_tokens_edit_does_not_let_a_tools_write_in(app):
    asked = app.propose("Likes green tea", kind="tool")["memory"]

    assert edit(app.with_token(), asked, content="Likes green tea a lot")["outcome"] == "needs_confirmation"


def test_a_token_that_repeats_a_paused_memory_learns_nothing_of_it(app):
    memory = app.save("Likes green tea", metadata={"shop": "Kettle Corner"})
    pause(app, memory)
    token, body = app.with_token(), proposal("Likes green tea")

    for answer in (
        token.ok("POST", "/memories", body),
        *token.ok("POST", "/memories/batch", {"items": [body]})["results"],
    ):
        assert (answer["outcome"], answer["memory"]["metadata"]) == ("duplicate", {})
    assert app.propose("Likes green tea")["memory"]["metadata"] == {"shop": "Kettle Corner"}


def test_a_key_that_may_only_write_reads_nothing_back(app):
    memory = app.save("Likes green tea", key="drink", metadata={"shop": "Kettle Corner"})
    rejected, desk = hold(app), Desk.at(app.tenant)
    desk.decide(desk.case_of(rejected), "reject")
    app.ok("PATCH", "/settings", {"blocked_topics": ["my job"]}, subject="ada")
    writer, path = app.with_key("write"), f"/memories/{memory['id']}"

    told = [
        edit(writer, memory),
        edit(writer, memory, scope="support"),
        writer.ok("POST", f"{path}/confirm", subject="ada"),
        writer.ok("POST", f"/memories/{rejected['id']}/appeal", {}, subject="ada"),
        writer.ok("PATCH", "/settings", {}, subject="ada"),
    ]

    assert not [word for word in ("green", "drink", "Kettle", "asthma", "job") if word in str(told)]
    assert "Kettle" in str(edit(app, memory))
    assert writer.save("Plays the cello")["content"] == "Plays the cello"


def test_a_token_is_not_told_which_topics_are_never_kept(app):
    app.ok("PATCH", "/settings", {"blocked_topics": ["my job"]}, subject="ada")

    assert app.ok("GET", "/settings", subject="ada")["blocked_topics"] == ["my job"]
    assert app.with_token().ok("GET", "/settings")["blocked_topics"] == []


def test_a_token_cannot_move_a_confirmed_value_over_another(app):
    app.save("Prefers long answers", key="length")
    scoped = app.save("Prefers short answers", key="length", scope="support")

    assert edit(app.with_token(), scoped, scope=None)["outcome"] == "needs_confirmation"
    assert app.listed(key="length") == ["Prefers long answers"]


def test_an_approval_covers_new_labels_only_if_they_are_harmless(app):
    memory = approved(app, ASTHMA)

    assert edit(app, memory, scope="support", metadata={"channel": "email"})["outcome"] == "saved"
    assert edit(app, memory, metadata={"note": DIABETES})["outcome"] == "queued"


def test_a_repeat_does_not_lift_the_lifetime_that_a_reviewer_set(app):
    approved(app, ASTHMA, lifetime_days=7)
    far = (timezone.now() + timedelta(days=60)).isoformat()

    for fields in ({}, {"expires_at": far}):
        assert app.propose(ASTHMA, category="health", **fields)["outcome"] == "duplicate"
    assert app.listed() == [ASTHMA]
    with later(days=8):
        assert app.listed() == []


@pytest.mark.parametrize("days", [1, 60])
def test_a_guess_does_not_move_the_expiry_of_a_confirmed_memory(app, days):
    stated, guessed = ((timezone.now() + timedelta(days=each)).isoformat() for each in (7, days))
    memory = app.save("Likes green tea", expires_at=stated)

    assert (
        app.with_token().propose("Likes green tea", expires_at=guessed)["memory"]["expires_at"]
        == memory["expires_at"]
    )


def test_a_paused_memory_does_not_come_back_as_its_own_earlier_version(app):
    memory = app.save("Likes green tea")
    edit(app, memory, metadata={"channel": "email"})
    later_on = edit(app, memory, content="Likes green tea with lemon")["memory"]
    assert app.recalled("tea", as_of=memory["observed_at"]) == ["Likes green tea"]
    pause(app, later_on)

    assert app.recalled("tea", as_of=memory["observed_at"]) == []


def test_a_held_write_never_becomes_a_second_copy_of_a_paused_one(app):
    paused = app.save("Likes green tea")
    asked, other = (app.propose(text, kind="tool")["memory"] for text in ("Plays the cello", "Rides a bike"))
    pause(app, paused)

    assert edit(app, other, content="Likes green tea")["memory"]["id"] == paused["id"]
    edit(app, paused, content="Plays the cello")
    assert app.ok("POST", f"/memories/{asked['id']}/confirm", subject="ada")["memory"]["id"] == paused["id"]
    assert (app.listed(), app.listed(status="paused")) == ([], ["Plays the cello"])


def test_deleting_takes_an_expired_copy_that_no_sweep_has_seen(app, superuser):
    app.save("Likes green tea", expires_at=(timezone.now() + timedelta(days=1)).isoformat())
    with later(days=2):
        again = app.save("Likes green tea")
        assert tables_holding(superuser, "green tea")
        app.ok("DELETE", f"/memories/{again['id']}", subject="ada")

    assert not tables_holding(superuser, "green tea")
