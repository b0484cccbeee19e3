from datetime import timedelta

import time_machine
from django.utils import timezone

from tests.panel.visitor import words_of
from tests.support.cast import App

TEA = "I prefer green tea"


def test_switching_off_stops_use_and_learning_and_loses_nothing(app, ada):
    app.save(TEA)
    ada.post("settings/memory/", memory="off")
    assert (app.recalled("Which tea?"), app.propose("I like jazz")["outcome"]) == ([], "rejected")
    assert ada.listed() == [TEA]
    assert "Memory is off" in ada.reads()
    ada.post("settings/memory/", memory="on")
    assert app.recalled("Which tea?") == [TEA]


def test_a_topic_is_switched_off_without_touching_those_not_offered(app, ada):
    app.save(TEA)
    app.ok("PATCH", "/settings", {"paused_categories": ["health", "project"]}, subject="ada")
    ada.post("settings/topics/", offered=["preference", "project"], on=["project"])
    assert app.ok("GET", "/settings", subject="ada")["paused_categories"] == ["preference", "health"]
    assert app.recalled("Which tea?") == []
    assert "Preferences Switched off" in ada.reads()


def test_a_shorter_lifetime_asks_before_it_forgets_anything(app, ada):
    with time_machine.travel(timezone.now() - timedelta(days=40)):
        app.save(TEA)
    assert "is saved" in ada.post("settings/lifetime/", days=90).text
    assert "1 memory or message is older" in ada.post("settings/lifetime/", days=30).text
    assert app.listed() == [TEA]
    ada.post("settings/lifetime/", days=30, sure="")
    assert app.listed() == []


def test_a_listed_topic_is_never_kept_until_it_is_removed(app, ada):
    ada.post("settings/never-keep/", words="football")
    assert app.propose("I play football on Sundays")["reasons"] == ["blocked_topic"]
    ada.post("settings/never-keep/", remove="football")
    app.save("I play football on Sundays")


def test_a_full_list_of_topics_says_so(app, ada):
    app.ok("PATCH", "/settings", {"blocked_topics": [f"topic {n}" for n in range(50)]}, subject="ada")
    assert "up to 50 topics" in words_of(ada.post("settings/never-keep/", words="football"))


def test_a_connected_assistant_is_shown_and_can_be_disconnected(app, ada):
    app.with_token()
    made = app.ok(
        "POST", "/subject-tokens", {"subject": "ada", "name": "Desk helper", "lifetime_seconds": 999_999}
    )
    shown = ada.reads("settings/")
    assert ("Desk helper" in shown, shown.count("Disconnect")) == (True, 1)
    assistant = App(app.tenant, made["token"])
    assert assistant.call("GET", "/memories").status_code == 200
    assert "Desk helper" not in ada.post(f"settings/disconnect/{made['id']}/").text
    assert assistant.call("GET", "/memories").status_code == 401
