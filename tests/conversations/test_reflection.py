import pytest

from apps.conversations import reflection
from apps.conversations.reflection import reflect_on_changes
from apps.core.scope import tenant_scope
from apps.records.citations import source_words
from tests.conversations.test_jobs import reading
from tests.support.cast import set_category
from tests.support.scripted_llm import scripted_llm
from tests.support.talk import send, stored_turns

HIKING = ["I love hiking in the hills", "I go hiking most weekends", "I belong to a hiking club"]


def reflections(app):
    memories = app.ok("GET", "/memories", subject="ada")["items"]
    return [memory for memory in memories if memory["source"]["id"] == "reflection"]


@pytest.fixture
def facts(app):
    app.save("I drink green tea")
    return [
        app.save(words, category=kind)
        for words, kind in zip(HIKING, ["preference", "interest", "interest"], strict=True)
    ]


def test_a_reflection_is_inferred_cites_its_ground_and_is_made_once(app, facts):
    reflect_on_changes()
    reflect_on_changes()
    (made,) = reflections(app)
    assert (made["content"], made["confirmed"], made["category"]) == (
        "A recurring topic: hiking",
        False,
        "interest",
    )
    assert made["expires_at"] == min(fact["expires_at"] for fact in facts)
    with tenant_scope(app.tenant.id):
        assert [sorted(words) for words in source_words([made["id"]]).values()] == [sorted(HIKING)]


def test_subjects_that_did_not_change_are_left_alone(app, monkeypatch):
    app.save("I drink green tea")
    reflect_on_changes()
    app.save("I drink green tea", subject="bob")
    visited = []
    monkeypatch.setattr(reflection, "reflect", lambda actor, subject: visited.append(subject.external_id))
    reflect_on_changes()
    assert visited == ["bob"]


@pytest.mark.parametrize("obstacle", ["scope", "paused", "sensitive"])
def test_it_takes_three_usable_plain_facts_of_one_scope(app, facts, obstacle):
    if obstacle == "scope":
        app.ok("PATCH", f"/memories/{facts[0]['id']}", {"scope": "travel"}, subject="ada")
    elif obstacle == "paused":
        app.ok("POST", f"/memories/{facts[0]['id']}/pause", subject="ada")
    else:
        set_category(app.tenant, "preference", action="review")
    reflect_on_changes()
    assert reflections(app) == []


@pytest.mark.parametrize("how", ["deleted", "replaced", "paused", "corrected", "switched off"])
def test_a_reflection_falls_with_what_it_cites(app, facts, how):
    reflect_on_changes()
    assert len(reflections(app)) == 1
    path = f"/memories/{facts[0]['id']}"
    if how == "replaced":
        app.save("I prefer the beach", supersedes=facts[0]["id"])
    else:
        call = {
            "deleted": ("DELETE", path),
            "paused": ("POST", f"{path}/pause"),
            "corrected": ("PATCH", path, {"content": "I love the beach"}),
            "switched off": ("PATCH", "/settings", {"paused_categories": ["preference"]}),
        }[how]
        app.ok(*call, subject="ada")
    assert reflections(app) == []
    assert set(HIKING[1:]) <= set(app.listed())


def test_a_deleted_reflection_does_not_return_in_other_words(app, facts):
    with scripted_llm({"insight": "Hiking is a regular hobby"}, reading({"insight": "Keen on hiking"})):
        reflect_on_changes()
        (made,) = reflections(app)
        assert made["content"] == "Hiking is a regular hobby"
        app.ok("DELETE", f"/memories/{made['id']}", subject="ada")
        reflect_on_changes()
    assert reflections(app) == []


@pytest.mark.parametrize("insight", [None, "Goes hiking in Peru", "Has climbed 14 hills", "Owns a yacht"])
def test_an_llm_may_invent_nothing(app, facts, insight):
    with scripted_llm({"insight": insight}) as server:
        reflect_on_changes()
    assert (len(server.requests), app.listed(status="pending"), reflections(app)) == (1, [], [])


def test_deleting_a_reflection_takes_no_words_from_turns(app, facts):
    send(app, "My recurring topic is hiking", extract=False)
    reflect_on_changes()
    app.ok("DELETE", f"/memories/{reflections(app)[0]['id']}", subject="ada")
    assert stored_turns(app) == ["My recurring topic is hiking"]
