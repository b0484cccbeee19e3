import re
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.panel.visitor import Visitor, sentences_of, words_of
from tests.review.desk import ASTHMA, Desk, hold
from tests.support.cast import proposal, tables_holding
from tests.support.talk import talk

TEA = "I prefer green tea"
COFFEE = "I prefer black coffee"
HIKING = "I enjoy hiking in the mountains"


def test_the_list_groups_by_topic_and_says_how_each_is_known(app, ada):
    app.save(HIKING, category="interest", kind="assistant", scope="trip_planning")
    app.save(TEA)
    app.recall("Which tea?")

    assert ada.listed() == [TEA, HIKING]
    tea, hiking = ada.reads().split(TEA)[1].split(HIKING)
    for fact in ("You told us", "Everywhere", "To answer in the way you like", "A conversation", "Interests"):
        assert fact in tea
    assert f"Last used {timezone.now():%-d %b %Y}" in tea
    assert f"Will be forgotten {timezone.now() + timedelta(days=365):%-d %b %Y}" in tea
    for fact in ("The assistant guessed", "Only in “trip planning”", "No use on record"):
        assert fact in hiking


def test_a_memory_shows_the_words_it_came_from(app, ada):
    talk(app, "Hello there. I prefer aisle seats on long flights.")
    assert re.search("I prefer aisle seats on long flights.? The words it came from", ada.reads())


def test_a_last_use_beyond_the_searched_log_is_not_called_never(app, ada, monkeypatch):
    monkeypatch.setattr("apps.recall.activity.REQUESTS_SEARCHED", 2)
    app.save(TEA)
    for query in ("Which tea?", "Quantum chromodynamics", "Quantum chromodynamics"):
        app.recall(query)
    assert "Last used Not since" in ada.reads()


def test_search_and_filters_narrow_the_list(app, ada):
    app.save(TEA)
    app.save(
        HIKING,
        category="interest",
        kind="assistant",
        expires_at=(timezone.now() + timedelta(days=2)).isoformat(),
    )

    found = ada.post(words="Mountain hikes")
    assert (sentences_of(found), found.redirect_chain) == ([HIKING], [])
    assert "Nothing matches" in ada.post(words="%").text
    assert ada.listed(topic="preference") == ada.listed(show="confirmed") == [TEA]
    assert ada.listed(show="guessed") == ada.listed(show="ending") == [HIKING]
    assert ada.listed(words="hiking", page="nonsense") == [TEA, HIKING]


def test_every_memory_is_on_exactly_one_page_and_a_search_survives_turning(app, ada):
    contents = [f"Owns the model train number {number}" for number in range(30)]
    app.ok("POST", "/memories/batch", {"items": [proposal(each) for each in [*contents, TEA]]})
    pages = [sentences_of(ada.post(words="train", turn_to=number)) for number in (1, 2)]
    assert sorted(pages[0] + pages[1]) == sorted(contents)


def test_what_is_new_stays_marked_for_one_visit(app, tenant):
    app.save(TEA)
    held = hold(app)
    first = Visitor(app)
    assert first.listed(show="new") == []
    first.post("memories/add/", content="I like short answers", topic="preference")
    app.save(HIKING, category="interest")
    desk = Desk.at(tenant)
    desk.decide(desk.case_of(held))

    second = Visitor(app)
    assert "2 are new since your last visit" in second.reads()
    assert second.listed(show="new") == [HIKING, ASTHMA]
    assert Visitor(app).listed(show="new") == []


def test_adding_says_what_the_gate_decided(app, ada, superuser):
    def add(content, topic="preference"):
        return ada.post("memories/add/", content=content, topic=topic)

    assert "We will remember that" in add(TEA).text
    assert "We already remember that" in add(TEA).text
    assert "A member of staff will check this" in add(ASTHMA, "health").text
    assert "Write what you would like us to remember" in add(" \u200b ").text
    refused = add("My card number is 4111 1111 1111 1111")
    assert refused.status_code == 422
    assert "It contains a card or ID number" in refused.text
    assert "My card number is" in refused.text
    assert app.listed() == [TEA]
    assert tables_holding(superuser, "4111 1111") == set()


def test_an_edit_reaches_recall_and_can_be_undone(app, ada):
    path = f"memories/{app.save(TEA)['id']}/"
    assert "Your change is saved" in ada.post(path, content=COFFEE).text
    assert app.recalled("What do I prefer to drink?") == [COFFEE]
    assert sentences_of(ada.get(path)) == [TEA]

    (version,) = app.memory(path.split("/")[1])["history"]
    ada.post(f"{path}restore/{version['id']}/")
    assert app.listed() == [TEA]


def test_saving_untouched_lines_changes_nothing(app, ada):
    memory = app.save("Likes tea\nand scones", kind="assistant")
    assert (
        "nothing to change" in ada.post(f"memories/{memory['id']}/", content="Likes tea\r\nand scones").text
    )
    assert app.memory(memory["id"])["history"] == []


def test_a_held_edit_says_that_the_old_words_are_out_of_use(app, ada):
    answer = ada.post(f"memories/{app.save(TEA)['id']}/", content=ASTHMA)
    assert "The earlier wording is no longer used" in answer.text
    assert (sentences_of(answer), app.listed()) == ([ASTHMA], [])


def test_several_memories_are_paused_resumed_confirmed_and_kept_longer(app, ada):
    soon = (timezone.now() + timedelta(days=2)).isoformat()
    ids = [app.save(each, kind="assistant", expires_at=soon)["id"] for each in (TEA, HIKING)]

    assert "stopped using 2 memories" in ada.post(action="pause", ids=ids).text
    assert (app.listed(), len(ada.listed(show="paused"))) == ([], 2)
    ada.post(action=f"resume {ids[0]}", ids=ids)
    assert app.listed() == [TEA]
    ada.post(action="confirm", ids=ids)
    assert [app.memory(each)["confirmed"] for each in ids] == [True, True]
    ada.post(action=f"keep {ids[0]}")
    with time_machine.travel(timezone.now() + timedelta(days=3)):
        assert Visitor(app).listed() == [TEA]


def test_several_memories_move_to_another_place(app, ada):
    ids = [app.save(TEA)["id"], app.save(HIKING, scope="everywhere")["id"]]
    path = ada.post(action="move", ids=ids).redirect_chain[0][0].removeprefix("/panel/")
    assert "Changed where 2 memories apply" in ada.post(path, place="in:everywhere").text
    assert [app.memory(each)["scope"] for each in ids] == ["everywhere", "everywhere"]
    ada.post(path, place="everywhere")
    assert [app.memory(each)["scope"] for each in ids] == [None, None]


@pytest.mark.parametrize(("choice", "outcome"), [({"never_again": "on"}, "rejected"), ({}, "saved")])
def test_deleting_leaves_no_text_and_can_keep_the_fact_out(app, ada, superuser, choice, outcome):
    memory = app.save(TEA)
    ada.post(words="green tea")
    assert tables_holding(superuser, "green tea")
    assert "1 memory is deleted" in ada.post(f"memories/delete/?ids={memory['id']}", **choice).text
    assert tables_holding(superuser, "green tea") == set()
    assert app.propose(TEA)["outcome"] == outcome


def test_deleting_takes_the_words_out_of_the_stored_conversation(app, ada, superuser):
    (result,) = talk(app, "I prefer aisle seats on long flights.")
    assert "records_turn" in tables_holding(superuser, "aisle seats")
    ada.post(f"memories/delete/?ids={result['memory']['id']}")
    assert tables_holding(superuser, "aisle seats") == set()


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({"action": "pause"}, 200, "Tick at least one"),
        ({"action": "pause", "ids": "nonsense"}, 404, "could not find that"),
        ({"action": "pause", "ids": [f"{n:032x}" for n in range(101)]}, 413, "at most 100"),
        ({"words": "a\x00b"}, 200, "Null characters"),
    ],
)
def test_bad_input_is_explained(app, ada, fields, status, said):
    app.save(TEA)
    response = ada.post(**fields)
    assert response.status_code == status
    assert said in words_of(response)
