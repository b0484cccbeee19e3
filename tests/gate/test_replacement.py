from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from django.db import connection

from tests.support.cast import proposal


def at_once(app, bodies):
    def post(body):
        try:
            return app.ok("POST", "/memories", body)["outcome"]
        finally:
            connection.close()

    with ThreadPoolExecutor(len(bodies)) as pool:
        return sorted(pool.map(post, bodies))


def test_the_same_key_replaces_and_history_stays(app):
    old = app.save("Acme", key="employer")
    answer = app.propose("Birch", key="employer")

    assert answer["superseded"] == [old["id"]]
    assert app.listed(key="employer") == ["Birch"]
    assert [version["content"] for version in app.memory(answer["memory"]["id"])["history"]] == ["Acme"]


def test_a_key_has_one_value_in_each_scope(app):
    app.save("Prefers short answers", key="length", scope="support")
    app.save("Prefers long answers", key="length", scope="design")

    assert len(app.listed(key="length")) == 2
    assert app.listed(key="length", scope="design") == ["Prefers long answers"]


def test_supersedes_replaces_even_a_memory_that_was_replaced_meanwhile(app):
    first = app.save("Drives a hatchback")
    app.save("Rides a cargo bike", supersedes=first["id"])
    app.save("Takes the tram", supersedes=first["id"])

    assert app.listed() == ["Takes the tram"]


def test_supersedes_cannot_name_another_subjects_memory(app):
    bobs = app.save("Drives a hatchback", subject="bob")

    assert app.call("POST", "/memories", proposal("Takes the tram", supersedes=bobs["id"])).status_code == 404
    assert app.listed("bob") == ["Drives a hatchback"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [("I work at Acme", "I now work at Birch"), ("I love olives", "I hate olives")],
)
def test_a_plain_reversal_replaces_without_a_key(app, earlier, later):
    app.save(earlier)
    memory = app.save(later)

    assert app.recalled(earlier) == [later]
    assert [version["content"] for version in app.memory(memory["id"])["history"]] == [earlier]


def test_similar_wording_alone_replaces_nothing(app):
    app.save("I work at Acme")
    app.save("I run Acme's book club")
    austin = app.save("Lives in Austin")

    assert app.propose("Lives in Denver")["conflicts"] == [austin["id"]]
    assert len(app.listed()) == 4
    assert all(item["possibly_outdated"] for item in app.recall("Lives in", limit=2)["items"])


def test_the_latest_observed_value_wins_in_any_order_of_arrival(app):
    values = [("Acme", "2024-01-01"), ("Birch", "2025-01-01"), ("Cedar", "2026-01-01")]
    for number, order in enumerate(permutations(values)):
        for content, day in order:
            last = app.propose(content, subject=f"s{number}", key="employer", observed_at=day)
        assert app.listed(f"s{number}") == ["Cedar"]
    assert (last["outcome"], last["reasons"]) == ("rejected", ["outdated"])


@pytest.mark.parametrize("step", [1, -1])
def test_a_later_guess_does_not_beat_a_confirmed_value(app, step):
    writes = [("Acme", "user", "2024-01-01"), ("Birch", "assistant", "2025-01-01")]
    for content, kind, day in writes[::step]:
        answer = app.propose(content, key="employer", kind=kind, observed_at=day)

    assert len(answer["conflicts"]) == 1
    (item,) = app.recall("Acme or Birch?")["items"]
    assert (item["content"], item["possibly_outdated"]) == ("Acme", True)

    app.ok("POST", f"/memories/{item['conflicts'][0]}/confirm", subject="ada")
    (item,) = app.recall("Acme or Birch?")["items"]
    assert (item["content"], item["possibly_outdated"]) == ("Birch", False)


def test_a_held_write_replaces_nothing(app):
    old = app.save("Walks to work", key="commute")
    answer = app.propose("Takes a taxi to work", key="commute", category="health", supersedes=old["id"])

    assert (answer["outcome"], answer["superseded"]) == ("queued", [])
    assert app.listed() == ["Walks to work"]


def test_a_late_retry_does_not_undo_a_newer_value(app):
    first = proposal("Acme", key="employer")
    app.ok("POST", "/memories", first)
    app.save("Birch", key="employer")

    assert app.ok("POST", "/memories", first)["reasons"] == ["outdated"]
    assert app.listed() == ["Birch"]


def test_a_value_can_go_back_under_one_source_id(app):
    for plan in ("free", "team", "free"):
        app.save(plan, key="plan", source={"kind": "app", "id": "billing"})

    assert app.listed() == ["free"]


def test_an_expired_value_does_not_hold_its_key(app, time_machine):
    app.save("Acme", key="employer")
    time_machine.move_to(datetime.now(UTC) + timedelta(days=366))

    assert app.propose("Acme", key="employer")["outcome"] == "saved"
    assert app.listed() == ["Acme"]


def test_eight_identical_writes_at_once_make_one_row(app):
    assert at_once(app, [proposal("Likes green tea")] * 8) == ["duplicate"] * 7 + ["saved"]
    assert app.listed() == ["Likes green tea"]


def test_values_for_one_key_at_once_leave_one_active(app):
    at_once(app, [proposal(name, key="employer") for name in ("Acme", "Birch", "Cedar", "Dune")])

    assert (len(app.listed()), len(app.listed(status="superseded"))) == (1, 3)
