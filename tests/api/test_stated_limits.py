"""The limits of docs/limits.md that need no large request: the last value is taken, and the next refused."""

from uuid import uuid4

import pytest

from apps.documents import disputes, library
from apps.retention import categories
from tests.support.cast import App, proposal
from tests.support.talk import batch

QUESTION = {"subject": "ada", "query": "tea"}
TERMS = {"content": "Be kind."}


def names(count):
    return [f"name {number}" for number in range(count)]


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def write(**fields):
    return "POST", "/memories", proposal("Likes green tea") | fields


def recall(**fields):
    return "POST", "/recall", QUESTION | fields


def turn(**fields):
    return "POST", "/turns", batch({"content": "Hello", **fields})


LIMITS = {
    "content": (2_000, lambda size: write(content=("Likes green teas " * 200)[:size])),
    "subject": (255, lambda size: write(subject="a" * size)),
    "source.id": (255, lambda size: write(source={"kind": "user", "id": "a" * size})),
    "key": (100, lambda size: write(key="a" * size)),
    "scope": (100, lambda size: write(scope="a" * size)),
    "metadata": (6, lambda size: write(metadata=nested(size))),
    "state": (8_192, lambda size: recall(state={"a": "a" * (size - len('{"a":""}'))})),
    "limit": (200, lambda size: recall(limit=size)),
    "groups": (200, lambda size: recall(groups=names(size))),
    "groups.0": (100, lambda size: recall(groups=["a" * size])),
    "conversation": (255, lambda size: ("POST", "/turns", batch("Hello") | {"conversation": "a" * size})),
    "turns.0.id": (255, lambda size: turn(id="a" * size)),
    "turns.0.speaker": (100, lambda size: turn(speaker="a" * size)),
    "blocked_topics": (50, lambda size: ("PATCH", "/settings?subject=bob", {"blocked_topics": names(size)})),
    "name": (255, lambda size: ("PUT", f"/documents/{'a' * size}", TERMS)),
    "topic": (100, lambda size: ("PUT", "/documents/terms", TERMS | {"topic": "a" * size})),
}


@pytest.fixture
def key(tenant):
    return App.of(tenant, ["read", "write", "admin"])


def refusal(response):
    return response.status_code, response.json().get("detail", "").partition(":")[0]


def test_each_field_is_taken_up_to_its_limit_and_refused_by_name_past_it(key, subtests):
    for field, (limit, request) in LIMITS.items():
        with subtests.test(field):
            key.ok(*request(limit))
            assert refusal(key.call(*request(limit + 1))) == (422, field)


def test_a_page_and_a_list_of_replaced_ids_are_bounded(key):
    key.ok("GET", "/memories", subject="ada", limit=1_000)
    assert refusal(key.call("GET", "/memories", subject="ada", limit=1_001)) == (422, "limit")
    detail = key.call(*write(supersedes=[str(uuid4()) for _ in range(21)])).json()["detail"]
    assert detail.startswith("supersedes")
    assert "at most 20" in detail


def test_a_tenant_has_only_so_many_categories(key, monkeypatch):
    monkeypatch.setattr(categories, "MAX_CATEGORIES", len(key.ok("GET", "/categories")["items"]) + 1)
    new = {"purpose": "To plan trips.", "action": "save"}

    key.ok("POST", "/categories", new | {"slug": "travel"})
    assert "at most" in key.call("POST", "/categories", new | {"slug": "hotels"}).json()["detail"]


@pytest.mark.parametrize(
    ("module", "limit", "refused"),
    [(library, "MAX_CHUNKS", (413, "content")), (disputes, "MAX_ON_A_TOPIC", (422, "topic"))],
)
def test_a_document_too_many_is_refused_and_not_stored(key, monkeypatch, module, limit, refused):
    monkeypatch.setattr(module, limit, 2)
    answers = [key.call("PUT", f"/documents/{name}", TERMS | {"topic": "tone"}) for name in "abc"]

    assert list(map(refusal, answers)) == [(200, ""), (200, ""), refused]
    assert key.call("GET", "/documents/c").status_code == 404


def test_a_document_keeps_only_its_latest_versions(key, monkeypatch, superuser):
    monkeypatch.setattr(library, "VERSIONS_KEPT", 2)
    for days in (30, 14, 7):
        key.ok("PUT", "/documents/refunds", {"content": f"Refunds take {days} days."})

    kept = superuser.execute("SELECT version FROM documents_document ORDER BY 1")
    assert [version for (version,) in kept] == [2, 3]
