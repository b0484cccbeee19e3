"""What is past a limit is refused, and what is just within one is served, in bounded memory."""

import json
import threading
from contextlib import contextmanager

import httpx
import pytest

from apps.gate import screened, writes
from tests.support.cast import proposal
from tests.support.server import running_server
from tests.support.talk import batch

MIB = 1024 * 1024
BODY_LIMIT = 16 * MIB
NEXT_TO_NOTHING = 8 * MIB
# One character outside the basic plane makes Python keep a whole text at four bytes a character.
MEMORY_CAP = 200 * MIB
QUESTION = {"subject": "ada", "query": "tea"}
CHAT = {"subject": "ada", "conversation": "chat", "window": 8_000}


def said(text):
    return {"role": "user", "content": text}


def filled(start, piece, end):
    return start + piece * ((BODY_LIMIT - len(start) - len(end)) // len(piece)) + end


def in_chunks(body):
    return (body[at : at + MIB] for at in range(0, len(body), MIB))


class Watched:
    """A real server, whose web processes' memory is sampled during each request."""

    def __init__(self, server, client):
        self.server, self.client = server, client
        self.headers = {"Authorization": f"Bearer {server.create_key(permissions='read,write,admin')}"}
        assert self.post("/api/v1/memories", proposal("Likes green tea")).status_code == 200

    def post(self, path, body, **headers):
        content = json.dumps(body, ensure_ascii=False).encode() if isinstance(body, dict) else body
        method = "PUT" if "/documents/" in path else "POST"
        return self.client.request(method, path, content=content, headers=self.headers | headers)

    @contextmanager
    def growing_at_most(self, cap):
        processes, done = self.server.child("web").children(recursive=True), threading.Event()
        assert processes

        def size():
            return sum(process.memory_info().rss for process in processes)

        def watch():
            while not done.wait(0.005):
                sizes.append(size())

        sizes, watcher = [size()], threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
        assert max(sizes) - sizes[0] < cap
        assert self.post("/api/v1/recall", QUESTION).json()["items"]


@pytest.fixture(scope="module")
def web():
    with (
        running_server("--workers", "1") as server,
        httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client,
    ):
        yield Watched(server, client)


# First, while the process has no freed memory to hide growth in.
@pytest.mark.parametrize("send", [bytes, in_chunks])
@pytest.mark.parametrize(
    ("path", "status"),
    [("/api/v1/memories", 401), ("/mem0/v3/memories/add/", 401), ("/accounts/login/", 413)],
)
def test_a_strangers_large_body_costs_next_to_nothing(web, path, status, send):
    form = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": "memory_console_csrf=" + "a" * 32}
    web.post(path, b"password=a", Authorization="", **form)

    with web.growing_at_most(NEXT_TO_NOTHING):
        response = web.post(path, send(filled(b"password=", b"%41", b"")), Authorization="", **form)

    assert response.status_code == status


def fields(count):
    return dict.fromkeys(map(str, range(count)), 0)


PAST_A_LIMIT = {
    "body": ("/memories", lambda: b" " * (BODY_LIMIT + 1), 413, "16,777,216"),
    "body in chunks": ("/memories", lambda: in_chunks(b" " * (BODY_LIMIT + 1)), 413, "16,777,216"),
    "empty lists": ("/memories/batch", lambda: filled(b'{"items":[', b"[],", b"[]]}"), 413, "250,000"),
    "short strings": ("/memories/batch", lambda: filled(b'{"items":[', b'"ab",', b"0]}"), 413, "250,000"),
    "after a backslash": ("/recall", lambda: filled(b'["\\\\",', b"{},", b'""]'), 413, "250,000"),
    "nesting": ("/recall", lambda: b"[" * 200_000, 400, "JSON"),
    "a long number": ("/recall", lambda: filled(b'{"limit":', b"9", b"}"), 400, "JSON"),
    "unknown fields": ("/recall", lambda: QUESTION | fields(200_000), 413, "2,000"),
    "unknown fields of turns": ("/turns", lambda: batch(*[fields(240)] * 1_000), 422, "turns.0"),
    "content": ("/memories", lambda: proposal("🍵" + "a, " * 5_000_000), 422, "2000"),
    "metadata": ("/memories", lambda: proposal("Tea", metadata={"a": "a" * 16_000_000}), 422, "8,192"),
    "query": ("/recall", lambda: QUESTION | {"query": "a" * 8_001}, 422, "8000"),
    "items": ("/memories/batch", lambda: {"items": [0] * 200_000}, 422, "1000"),
    "maximal items": (
        "/memories/batch",
        lambda: {"items": [proposal("tea " * 500, metadata={"note": "tea " * 2_000})] * 1_000},
        413,
        "2,500,000",
    ),
    "turns": ("/turns", lambda: batch(*["Hello"] * 1_001), 422, "1000"),
    "a turn": ("/turns", lambda: batch("a" * 32_001), 422, "32000"),
    "maximal turns": ("/turns", lambda: batch(*["tea " * 8_000] * 500), 413, "2,500,000"),
    "ligatures": ("/turns", lambda: batch(*["\ufdfa" * 32_000] * 70), 413, "2,500,000"),
    "messages": ("/context", lambda: CHAT | {"messages": [said("Hello")] * 20_001}, 422, "20000"),
    "a message": ("/context", lambda: CHAT | {"messages": [said("ab " * 5_000_000)]}, 422, "window"),
    "a document": ("/documents/terms", lambda: {"content": "a" * 1_000_001}, 422, "1000000"),
    "passages": ("/documents/terms", lambda: {"content": "# a\nb\n" * 160_000}, 413, "5,000"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_what_is_past_a_limit_is_refused_by_name_in_bounded_memory(web, name):
    path, body, status, limit = PAST_A_LIMIT[name]

    with web.growing_at_most(MEMORY_CAP):
        response = web.post(f"/api/v1{path}", body())

    assert (response.status_code, limit in response.json()["detail"]) == (status, True), response.text


WITHIN_THE_LIMITS = {
    "messages": ("/context", lambda: CHAT | {"messages": [said('Tea, "please", [1] {2}. ' * 25)] * 20_000}),
    "body in chunks": ("/recall", lambda: in_chunks(filled(json.dumps(QUESTION).encode(), b" ", b""))),
    "a long name": ("/memories", lambda: proposal("Tea", metadata={"tea time " * 450: [0] * 2_000})),
}


@pytest.mark.parametrize("name", WITHIN_THE_LIMITS)
def test_what_is_just_within_the_limits_is_served_in_bounded_memory(web, name):
    path, body = WITHIN_THE_LIMITS[name]

    with web.growing_at_most(MEMORY_CAP):
        response = web.post(f"/api/v1{path}", body())

    assert response.status_code == 200, response.text


def test_a_maximal_query_against_a_large_subject_is_served_in_bounded_memory(web):
    assert web.post("/api/v1/memories", proposal("Drinks tea in May", subject="bob")).status_code == 200
    with web.server.superuser() as database:
        database.execute(
            """CREATE TEMP TABLE copies AS SELECT m.* FROM records_memory AS m, generate_series(1, 20000)
               WHERE content = 'Drinks tea in May';
               UPDATE copies SET id = gen_random_uuid(); INSERT INTO records_memory SELECT * FROM copies"""
        )
    query = " ".join(f"tea{number} in May, tea" for number in range(1_000))[:8_000]

    with web.growing_at_most(MEMORY_CAP):
        response = web.post(
            "/api/v1/recall", {"subject": "bob", "query": query, "limit": 200, "token_budget": 10**6}
        )

    assert len(response.json()["items"]) == 200


def test_a_batch_of_mem0_updates_has_the_same_limit_on_text(app, client, monkeypatch):
    change = {"memory_id": app.save("Likes green tea")["id"], "text": "Likes oolong tea"}
    monkeypatch.setattr(screened, "MAX_CHARACTERS_IN_A_CALL", 20)

    body, headers = {"memories": [change] * 2}, {"Authorization": f"Token {app.secret}"}
    response = client.put("/mem0/v1/batch/", body, content_type="application/json", headers=headers)

    assert (response.status_code, app.listed()) == (413, ["Likes green tea"])


def test_a_batch_that_is_screened_in_portions_keeps_each_verdict_with_its_item(app, monkeypatch):
    monkeypatch.setattr(screened, "_PORTION", 60)
    texts = [
        "Likes green tea",
        "My password is hunter42",
        "Plays the cello",
        "Has type 2 diabetes",
        "Rides a bike",
    ]

    results = app.ok("POST", "/memories/batch", {"items": list(map(proposal, texts))})["results"]

    assert [each["outcome"] for each in results] == ["saved", "rejected", "saved", "queued", "saved"]


def test_a_full_subject_takes_no_more_until_something_is_deleted(app, monkeypatch):
    monkeypatch.setattr(writes, "MAX_MEMORIES_FOR_A_SUBJECT", 2)
    first, _ = app.save("Likes green tea"), app.save("Plays the cello")

    assert app.propose("Rides a bike")["reasons"] == ["too_many_memories"]
    app.save("Rides a bike", subject="bob")
    app.ok("DELETE", f"/memories/{first['id']}", subject="ada")
    app.save("Rides a bike")
