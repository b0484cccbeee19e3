from typing import TypedDict

import pytest
from langgraph.config import get_store
from langgraph.graph import START, StateGraph
from memory_console_client import NotSaved
from memory_console_client.langgraph_store import MemoryConsoleStore

from tests.support.adapters import run
from tests.support.cast import tables_holding

ADA, BOB = ("memories", "ada"), ("memories", "bob")


@pytest.fixture
def store(memory, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    return MemoryConsoleStore(memory, subject_at=1)


class State(TypedDict):
    user: str
    said: str
    known: list[str]


def test_a_graph_remembers_across_runs_for_each_user(store):
    def look_up_and_note(state):
        namespace = ("memories", state["user"])
        known = [
            item.value["text"] for item in get_store().search(namespace, query="Which dog do they have?")
        ]
        get_store().put(namespace, str(len(known)), {"text": state["said"]})
        return {"known": known}

    graph = (
        StateGraph(State).add_node(look_up_and_note).add_edge(START, "look_up_and_note").compile(store=store)
    )

    assert graph.invoke({"user": "ada", "said": "Has a beagle called Biscuit"})["known"] == []
    assert graph.invoke({"user": "bob", "said": "Grows roses"})["known"] == []
    assert run(graph.ainvoke({"user": "ada", "said": "Likes tea"}))["known"] == [
        "Has a beagle called Biscuit"
    ]


@pytest.mark.parametrize(
    "values",
    [
        [
            {"text": "Likes tea", "rank": 1},
            {"text": "Likes tea", "rank": 2},
            {"text": "likes tea", "rank": 2},
        ],
        [{"drink": "tea"}, {"drink": "coffee", "cups": [1, 2]}, {"drink": "tea"}],
    ],
)
@pytest.mark.parametrize("key", ["drink", "a long name " * 12])
def test_get_returns_what_was_last_put_until_it_is_deleted(store, key, values):
    for value in values:
        store.put(ADA, key, value)
        assert (store.get(ADA, key).value, run(store.aget(ADA, key)).namespace) == (value, ADA)

    store.delete(ADA, key)
    assert store.get(ADA, key) is None


def test_search_keeps_to_its_prefix_and_filter(store, app):
    store.put(ADA, "a", {"text": "Likes green tea", "kind": "drink"})
    store.put((*ADA, "work"), "a", {"text": "Likes tea at her desk", "kind": "habit"})
    store.put((*ADA, "work"), "b", {"kind": "habit", "break": "tea at four"})
    store.put(("notes", "ada"), "a", {"text": "Bought tea"})
    store.put(BOB, "a", {"text": "Likes black tea"})

    for query in (None, "tea"):
        assert len(store.search(ADA, query=query)) == 3
        assert len(store.search(ADA, query=query, offset=2)) == 1
        habits = store.search(ADA, query=query, filter={"kind": {"$eq": "habit"}})
        assert sorted((item.namespace, item.key) for item in habits) == [
            ((*ADA, "work"), "a"),
            ((*ADA, "work"), "b"),
        ]
    assert store.list_namespaces(prefix=("*", "ada"), max_depth=2) == [ADA, ("notes", "ada")]

    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="ada")
    assert (store.search(ADA), store.search(ADA, query="tea"), store.get(ADA, "a")) == ([], [], None)


def test_a_call_that_would_span_users_or_cannot_be_filtered_is_an_error(store):
    for call in (lambda: store.search(("memories",)), store.list_namespaces):
        with pytest.raises(ValueError, match="no call spans users"):
            call()
    with pytest.raises(ValueError, match="equality"):
        store.search(ADA, filter={"rank": {"$gt": 1}})


def test_a_held_or_refused_put_is_told(store, memory):
    with pytest.raises(NotSaved, match="reviewer"):
        store.put(ADA, "a", {"text": "Has type 2 diabetes"})
    told = []
    MemoryConsoleStore(memory, subject_at=1, on_unsaved=told.append).put(
        ADA, "b", {"text": "Likes tea", "password": "hunter42"}
    )

    assert [answer["outcome"] for answer in told] == ["rejected"]
    assert store.search(ADA) == []
    store.delete(ADA, "a")
    assert memory.memories("ada", status="pending")["items"] == []


def test_the_subjects_edit_and_erasure_reach_the_store(store, memory, superuser):
    store.put(ADA, "a", {"text": "Collects zqxstamps"})
    memory.correct("ada", memory.memories("ada")["items"][0]["id"], content="Collects coins")
    assert store.get(ADA, "a").value == {"text": "Collects coins"}

    memory.erase("ada")
    assert (store.get(ADA, "a"), tables_holding(superuser, "zqxstamps")) == (None, set())
