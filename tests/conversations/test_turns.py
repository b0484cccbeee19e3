from datetime import timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone

from apps.accounts.actors import as_system
from apps.conversations.batches import TurnBatch
from apps.conversations.turns import store_turns
from apps.core.scope import tenant_scope
from apps.records.citations import source_words
from tests.support.cast import set_category, tables_holding
from tests.support.talk import batch, quotes, run_worker, send, stored_turns, talk


def test_a_fact_is_extracted_after_the_response_and_cites_its_words(app):
    (result,) = talk(app, {"id": "first", "content": "Hello! I work at Acme."}, ("assistant", "Nice."))
    memory = result["memory"]
    assert (result["outcome"], memory["content"], memory["key"]) == ("saved", "I work at Acme", "employer")
    assert memory["source"] == {"kind": "user", "id": "first"}
    with tenant_scope(app.tenant.id):
        assert list(source_words([memory["id"]]).values()) == [["I work at Acme"]]


def test_resending_stores_and_yields_nothing(tenant):
    sent = TurnBatch(**batch("I live in Oslo", ("assistant", "")))
    first = store_turns(as_system(tenant), sent, extract_now=True)
    again = store_turns(as_system(tenant), sent, extract_now=True)
    assert (first.stored, [answer.memory.content for answer in first.answers]) == (2, ["I live in Oslo"])
    assert (again.stored, again.answers) == (0, [])


def test_turns_are_recalled_only_when_asked_for(app):
    send(app, {"content": "The kayak is in the garage", "speaker": "Ada"}, extract=False)
    assert quotes(app, "Where is the kayak?") == ["The kayak is in the garage"]
    assert app.recalled("Where is the kayak?") == []


def test_what_the_policy_refuses_is_masked_before_storage(app, superuser):
    talk(app, "The kayak is in the garage. My password is hunter2-zebra")
    assert tables_holding(superuser, "kayak") == {"records_turn"}
    assert tables_holding(superuser, "hunter2-zebra") == set()


def test_a_card_number_is_no_name_for_a_speaker(app):
    response = app.call("POST", "/turns", batch({"content": "hi", "speaker": "4111 1111 1111 1111"}))
    assert (response.status_code, response.json()["detail"][:13]) == (422, "turns.speaker")


@pytest.mark.parametrize("switch", [{"memory_enabled": False}, {"paused_categories": ["conversation"]}, None])
def test_nothing_is_stored_when_conversations_are_not_wanted(app, switch):
    assert send(app, "hello")["stored"] == 1
    if switch:
        app.ok("PATCH", "/settings", switch, subject="ada")
    else:
        set_category(app.tenant, "conversation", action="refuse")
    assert send(app, "I live in Oslo")["stored"] == 0
    assert stored_turns(app) == ["hello"]


def test_a_token_cannot_speak_for_the_user(app):
    (result,) = talk(app.with_token(), "I live in Oslo")
    assert (result["memory"]["source"]["kind"], result["memory"]["confirmed"]) == ("assistant", False)
    assert app.recall("Oslo", layers=["turns"])["items"][0]["source"]["kind"] == "assistant"


@pytest.mark.parametrize(
    ("turns", "field"),
    [
        ([{"content": "a\x00b"}], "turns.0.content"),
        ([{"content": "a\ud800"}], "turns.0.content"),
        ([{"content": "a" * 32_001}], "turns.0.content"),
        ([{"content": "hi", "role": "narrator"}], "turns.0.role"),
        ([{"content": "hi", "speaker": "A\x1fB"}], "turns.0.speaker"),
        ([{"content": "hi", "at": "2999-01-01T00:00:00Z"}], "turns.0.at"),
        ([{"content": "hi", "id": "same"}, {"content": "bye", "id": "same"}], "turns.1.id"),
        (["hi"] * 1_001, "turns"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(app, turns, field):
    response = app.call("POST", "/turns", batch(*turns))
    assert response.status_code == 422
    assert f"{field}:" in response.json()["detail"]
    assert stored_turns(app) == []


def test_positions_count_up_across_calls_and_pages_follow_them(app):
    first = {"id": "a", "content": "one"}
    send(app, first, {"content": None, "role": "assistant"}, extract=False)
    assert send(app, first, "three", extract=False) == {"stored": 1, "job": None}
    page = app.ok("GET", "/turns", subject="ada", conversation="chat", limit=2)
    rest = app.ok("GET", "/turns", subject="ada", conversation="chat", cursor=page["next"])
    assert [each["content"] for each in page["items"] + rest["items"]] == ["one", "", "three"]
    assert (page["next"], rest["next"]) == (1, None)


def test_a_token_may_neither_list_nor_delete_a_conversation(app):
    send(app, "hello")
    for method in ("GET", "DELETE"):
        assert app.with_token().call(method, "/turns", conversation="chat").status_code == 403


def test_an_expired_turn_goes_for_good_and_its_memory_stays(app, superuser):
    sent = batch("I live in Oslo. The kayak is red.")
    app.ok("POST", "/turns", sent)
    run_worker()
    assert tables_holding(superuser, "kayak") == {"records_turn"}
    with time_machine.travel(timezone.now() + timedelta(days=31)):
        assert quotes(app, "kayak") == []
        call_command("sweep")
        assert app.ok("POST", "/turns", sent)["stored"] == 0
        assert app.listed() == ["I live in Oslo"]
    assert tables_holding(superuser, "kayak") == set()
