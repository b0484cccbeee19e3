"""Drives the unmodified mem0 client against a live server."""

import importlib
from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cast import tables_holding

ADA = {"user_id": "ada"}


@pytest.fixture
def connect(live_server, monkeypatch, tmp_path):
    # The package reads these as it is imported.
    monkeypatch.setenv("MEM0_TELEMETRY", "false")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path))
    mem0 = importlib.import_module("mem0")
    return lambda caller: mem0.MemoryClient(api_key=caller.secret, host=f"{live_server.url}/mem0")


@pytest.fixture
def client(app, connect):
    return connect(app)


def keep(client, text, user_id="ada", **options):
    return client.add(text, user_id=user_id, infer=False, **options)["results"][0]["id"]


def texts(answer):
    return sorted(result["memory"] for result in answer["results"])


def test_a_memory_is_added_searched_listed_read_updated_and_deleted(client):
    memory_id = keep(client, "Likes green tea", metadata={"channel": "web"}, timestamp=1_700_000_000)

    (found,) = client.search("What does she drink?", filters=ADA)["results"]
    assert (found["id"], found["metadata"], found["user_id"]) == (memory_id, {"channel": "web"}, "ada")
    assert 0 < found["score"] < 1
    assert client.search("What does she drink?", filters=ADA, threshold=0.99)["results"] == []
    assert client.get(memory_id)["created_at"] == "2023-11-14T22:13:20Z"

    client.update(memory_id, text="Likes oolong tea")
    assert texts(client.get_all(filters=ADA)) == ["Likes oolong tea"]
    assert [
        (step["event"], step["old_memory"], step["new_memory"]) for step in client.history(memory_id)
    ] == [
        ("ADD", None, "Likes green tea"),
        ("UPDATE", "Likes green tea", "Likes oolong tea"),
    ]

    client.delete(memory_id)
    assert client.get_all(filters=ADA)["count"] == 0


def test_facts_are_drawn_from_a_conversation_however_often_it_is_resent(client):
    messages = [
        {"role": "system", "content": "I am a helpful assistant who loves trains."},
        {"role": "user", "content": "I work at Acme."},
        {"role": "assistant", "content": "Noted."},
        {"role": "user", "content": "I now work at Birch."},
    ]
    for end in (2, 3, 4, 4, 2):
        last = client.add(messages[:end], user_id="ada", agent_id="planner")

    assert (last["results"], "sent before" in last["message"]) == ([], True)
    (kept,) = client.get_all(filters={"AND": [ADA, {"agent_id": "planner"}]})["results"]
    assert "Birch" in kept["memory"]


def test_a_lone_statement_is_kept_and_its_event_can_be_read(client):
    answer = client.add("Likes green tea", user_id="ada")

    assert (
        texts(answer)
        == texts(client.client.get(f"/v1/event/{answer['event_id']}/").json())
        == ["Likes green tea"]
    )


def test_held_and_refused_writes_are_reported_outside_the_results(client):
    messages = [
        {"role": "user", "content": text} for text in ("Has type 2 diabetes", "My password is hunter42")
    ]
    answer = client.add(messages, user_id="ada", infer=False)

    assert (answer["results"], len(answer["held"]), answer["refused"][0]["reasons"]) == ([], 1, ["secret"])
    with pytest.raises(Exception, match="no such memory"):
        client.get(answer["held"][0]["id"])


def test_an_update_that_is_refused_or_held_raises(client):
    memory_id = keep(client, "Likes green tea")

    with pytest.raises(Exception, match="password or code"):
        client.update(memory_id, text="My password is hunter42")
    assert client.get(memory_id)["memory"] == "Likes green tea"
    with pytest.raises(Exception, match="a reviewer has to approve"):
        client.update(memory_id, text="Has type 2 diabetes")


def test_filters_narrow_before_ranking_and_find_a_repeat_under_its_own_run(client):
    for number in range(12):
        keep(client, f"Likes tea blend {number}", agent_id="barista", metadata={"shelf": number})
    keep(client, "Enjoys a warm drink", agent_id="planner", run_id="one")
    assert len(client.add("Enjoys a warm drink", user_id="ada", run_id="two", infer=False)["duplicates"]) == 1

    def search(*filters):
        return texts(client.search("tea", top_k=2, filters={"AND": [ADA, *filters]}))

    assert search({"agent_id": "planner"}) == search({"run_id": "two"}) == ["Enjoys a warm drink"]
    assert search({"NOT": {"agent_id": "barista"}}) == ["Enjoys a warm drink"]
    assert search({"metadata": {"shelf": {"in": [3, 11]}}}) == ["Likes tea blend 11", "Likes tea blend 3"]
    assert (
        search({"created_at": {"lte": "2020-01-01"}}) == search({"categories": {"contains": "health"}}) == []
    )
    assert len(search({"created_at": {"lte": datetime.now(UTC).date().isoformat()}})) == 2
    page = client.get_all(filters=ADA, page=2, page_size=10)
    assert (page["count"], len(page["results"]), page["next"]) == (13, 3, None)


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"agent_id": "planner"},
        {"user_id": "*"},
        {"user_id": {"in": ["ada", "bob"]}},
        {"user_id": {"ne": "bob"}},
        {"OR": [ADA, {"user_id": "bob"}]},
        {"NOT": [ADA]},
        {"AND": [ADA, {"keywords": {"icontains": "tea"}}]},
        {"AND": [ADA, {"metadata": {"shelf": {"gt": 3}}}]},
    ],
)
def test_a_filter_that_is_unsupported_or_not_for_one_user_is_an_error(app, filters):
    app.save("Likes green tea")

    assert search_with(app, filters).status_code == 422


def test_a_user_ored_with_an_agent_gets_only_that_users_memories(client):
    keep(client, "Likes green tea")
    keep(client, "Likes black tea", user_id="bob", agent_id="barista")

    assert texts(client.search("tea", filters={"OR": [ADA, {"agent_id": "barista"}]})) == ["Likes green tea"]


def test_nothing_erases_more_than_the_one_user_named(client, superuser):
    keep(client, "Collects zqxstamps")
    keep(client, "Likes green tea", run_id="one")
    keep(client, "Plays the cello", user_id="bob", run_id="one")
    for sweeping in (
        client.reset,
        lambda: client.delete_all(user_id=None),
        lambda: client.delete_all(user_id="*"),
        lambda: client.delete_all(run_id="one"),
        lambda: client.delete_users(user_id=""),
        lambda: client.delete_users(run_id="one"),
    ):
        with pytest.raises(Exception, match=r"refused|Name"):
            sweeping()

    client.delete_all(filters={"AND": [ADA, {"run_id": "one"}]})
    assert texts(client.get_all(filters=ADA)) == ["Collects zqxstamps"]
    client.delete_all(user_id="ada")
    assert tables_holding(superuser, "zqxstamps") == set()
    assert texts(client.get_all(filters={"user_id": "bob"})) == ["Plays the cello"]
    client.delete_users(user_id="bob")
    assert client.get_all(filters={"user_id": "bob"})["count"] == 0


def test_batches_update_and_delete(client):
    first, second = keep(client, "Likes green tea"), keep(client, "Plays the cello")
    changes = [
        {"memory_id": first, "text": "Likes oolong tea"},
        {"memory_id": second, "text": "My PIN is 4821"},
    ]

    assert client.batch_update(changes)["message"] == "Updated 1, held 0, refused 1."
    client.batch_delete([{"memory_id": second}])
    assert texts(client.get_all(filters=ADA)) == ["Likes oolong tea"]


def test_an_expiration_date_is_kept(client):
    day = (datetime.now(UTC) + timedelta(days=5)).date().isoformat()
    added = client.add("I am learning the cello.", user_id="ada", expiration_date=day)

    assert client.get(added["results"][0]["id"])["expiration_date"] == day


def test_another_tenant_or_subjects_token_cannot_reach_a_memory_by_id(app, outsider, client, connect):
    memory_id = keep(client, "Likes green tea")
    assert connect(app.with_token("ada")).get(memory_id)["memory"] == "Likes green tea"

    for stranger in (connect(outsider), connect(app.with_token("bob"))):
        for call in (stranger.get, stranger.history, stranger.delete):
            with pytest.raises(Exception, match="no such memory"):
                call(memory_id)


def search_with(app, filters):
    body = {"query": "tea", "filters": filters}
    headers = {"Authorization": f"Token {app.secret}"}
    return Client().post("/mem0/v3/memories/search/", body, content_type="application/json", headers=headers)


WORDS = "AND OR NOT user_id agent_id metadata categories created_at memory_ids in ne gte lte * ada 2026-01-01"
NAMES = st.sampled_from(WORDS.split()) | st.text(max_size=3)
TREES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=8,
)


@given(name=NAMES, tree=TREES)
def test_no_filter_causes_a_server_error_or_reaches_another_user(app, name, tree):
    if not app.listed("bob"):
        app.save("Likes green tea")
        app.save("Likes black tea", subject="bob")
    response = search_with(app, {"AND": [ADA, {name: tree}]})

    assert response.status_code in (200, 422)
    assert b"black" not in response.content
