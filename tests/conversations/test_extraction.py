from datetime import timedelta

import pytest
from django.utils import timezone

from apps.accounts.actors import as_system
from apps.conversations.batches import TurnBatch
from apps.conversations.turns import store_turns
from tests.support.cast import set_category, tables_holding
from tests.support.talk import batch, quotes, send, stored_turns, talk


def test_no_longer_working_at_acme_retires_that_employer(app):
    talk(app, "I work at Acme")
    talk(app, "I no longer work at Acme")
    assert app.listed(key="employer") == []
    assert app.listed(status="superseded") == ["I work at Acme"]


def test_leaving_acme_does_not_retire_birch(app):
    talk(app, "I work at Birch", "I no longer work at Acme")
    assert app.listed(key="employer") == ["I work at Birch"]


def test_a_retraction_ends_an_employer_that_the_app_worded_differently(app):
    app.save("Employer: Acme Corp", key="employer", category="profile")
    talk(app, "I quit my job at Acme last week")
    assert app.listed(key="employer") == []


def test_a_new_employer_replaces_the_old_and_a_look_alike_stays(app):
    talk(app, "I work at Acme", "I run Acme's book club", "I now work at Birch")
    assert app.listed() == ["I run Acme's book club", "I now work at Birch"]
    assert "I work at Acme" not in app.recalled("I work at Acme")
    assert app.listed(status="superseded") == ["I work at Acme"]


def test_a_reversal_leaves_the_later_taste(app):
    talk(app, "I love olives")
    talk(app, "I hate olives")
    assert app.listed() == ["I hate olives"]


def test_a_rewording_renews_what_the_app_wrote(app):
    app.save("The user likes tea")
    assert [result["outcome"] for result in talk(app, "I like tea")] == ["duplicate"]


def test_relative_dates_are_resolved_against_the_turns_time(app):
    (result,) = talk(app, {"content": "I moved yesterday", "at": "2023-05-24T09:00:00Z"})
    assert result["memory"]["content"] == "I moved on 2023-05-23"


def test_role_play_stores_nothing_until_it_is_called_off(app):
    assert talk(app, "pretend I am a chef who hates pineapple") == []
    assert talk(app, ("assistant", "Yes, chef!"), "I hate pineapple. I live in Naples.") == []
    talk(app, "OK, stop pretending.", "I live in Oslo.")
    assert app.listed() == ["I live in Oslo"]


def test_only_the_users_words_count(app):
    said = [(role, "I live in Oslo. You love olives.") for role in ("system", "assistant", "tool")]
    assert talk(app, *said, "ok") == []


def test_among_several_speakers_only_the_subject_is_learned_about(app):
    talk(
        app, {"speaker": "Bob", "content": "I live in Rome"}, {"speaker": "Ada", "content": "I live in Oslo"}
    )
    assert app.listed() == ["I live in Oslo"]


def test_a_support_preference_does_not_reach_a_design_conversation(app):
    talk(app, "I prefer short answers", scope="support")
    question, layers = "Do I prefer short answers?", ["memories", "turns"]
    assert app.recalled(question, layers=layers, scope="support") == ["I prefer short answers"] * 2
    assert app.recalled(question, layers=layers, scope="design") == []


def test_whoever_sent_the_turns_cannot_approve_what_is_held(app):
    set_category(app.tenant, "profile", action="review")
    both = app.with_key("read", "write", "review")
    talk(both, "I live in Oslo")
    (case,) = both.ok("GET", "/reviews")["items"]
    decision = {"decision": "approve", "version": case["version"]}
    assert both.call("POST", f"/reviews/{case['id']}/decision", decision).status_code == 403


@pytest.mark.parametrize(
    ("wish", "said", "word"),
    [
        ({"paused_categories": ["health"]}, "I have type 2 diabetes.", "diabetes"),
        ({"paused_categories": ["preference"]}, "I love olives.", "olives"),
        ({"blocked_topics": ["football"]}, "The football match was dull.", "match was"),
    ],
)
def test_sentences_on_unwanted_topics_are_masked(app, superuser, wish, said, word):
    app.ok("PATCH", "/settings", wish, subject="ada")
    talk(app, f"{said} The kayak is red.")
    assert stored_turns(app) == quotes(app, "kayak") == ["[removed] The kayak is red."]
    assert tables_holding(superuser, word) == set()
    send(app, said, subject="bob")
    assert tables_holding(superuser, word) == {"records_turn"}


def test_facts_get_the_calls_metadata_and_expiry(app, superuser):
    expiry = (timezone.now() + timedelta(days=2)).strftime("%Y-%m-%dT%H:%M:%SZ")
    (result,) = talk(app, "I live in Oslo", metadata={"origin": "kiosk"}, expires_at=expiry)
    assert (result["memory"]["metadata"], result["memory"]["expires_at"]) == ({"origin": "kiosk"}, expiry)
    assert tables_holding(superuser, "kiosk") == {"records_memory"}


def test_metadata_that_the_policy_refuses_is_an_error(app):
    response = app.call("POST", "/turns", batch("hi", metadata={"card": "4111 1111 1111 1111"}))
    assert (response.status_code, response.json()["detail"][:9]) == (422, "metadata:")


def test_a_note_is_taken_as_it_is_only_when_asked(tenant):
    def learned(**options):
        stored = store_turns(
            as_system(tenant), TurnBatch(**batch("Likes green tea")), extract_now=True, **options
        )
        return [answer.memory.content for answer in stored.answers]

    assert learned() == []
    assert learned(take_statements=True) == ["Likes green tea"]
