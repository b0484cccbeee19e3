import subprocess
import sys
from datetime import UTC, datetime

import httpx
import memory_console_client as errors
import pytest
from memory_console_client import AsyncClient, Client, calls

from tests.support.adapters import CLIENT_FOLDER, run


def test_the_whole_loop_runs_through_the_client(app, memory):
    then = datetime(2026, 1, 1, tzinfo=UTC)
    saved = memory.remember("ada", "Likes green tea", category="preference", source="user", observed_at=then)[
        "memory"
    ]
    held = memory.remember_many(
        [{"subject": "ada", "content": "Has asthma", "category": "health", "source": saved["source"]}]
    )
    assert held[0]["outcome"] == "queued"

    reviewer = memory.acting_as(app.with_key("review").secret)
    (case,) = reviewer.reviews()["items"]
    reviewer.decide(case["id"], case["version"], "approve")
    memory.correct("ada", saved["id"], content="Likes oolong tea")
    assert memory.confirm("ada", saved["id"])["outcome"] == "saved"
    assert [each["content"] for each in memory.memories("ada")["items"]] == ["Likes oolong tea", "Has asthma"]
    assert memory.memory("ada", saved["id"])["history"][0]["observed_at"] == "2026-01-01T00:00:00Z"
    assert "oolong" in memory.recall("ada", "tea")["prompt"]
    assert memory.set_paused("ada", saved["id"], True)
    assert memory.forget("ada", saved["id"])["counts"]["memories"] == 1

    memory.acting_as(app.with_key("admin").secret).put_document("help/../refunds", "Refunds take 14 days.")
    recalled = memory.recall("ada", "refunds")
    assert recalled["items"][0]["source"]["id"] == "help/../refunds"
    job = memory.add_turns("ada", "c", [{"id": "1", "role": "user", "content": "Hello"}])["job"]
    assert memory.job("ada", job)["status"] == "pending"
    minted = memory.subject_token("ada")
    assert memory.acting_as(minted["token"]).settings(None)["memory_enabled"]
    assert memory.revoke_subject_token("ada", minted["id"])
    assert not memory.change_settings("ada", memory_enabled=False)["memory_enabled"]
    assert len(memory.export("ada")["memories"]) == memory.erase("ada")["counts"]["memories"] == 1


def test_the_async_client_has_the_same_methods(app, live_server):
    async def remember_and_recall():
        async with AsyncClient(live_server.url, app.secret) as client:
            await client.remember("ada", "Likes green tea", category="preference", source="user")
            return await client.recall("ada", "tea")

    assert run(remember_and_recall())["items"][0]["content"] == "Likes green tea"


def test_each_failure_has_its_own_exception(memory):
    with pytest.raises(errors.InvalidRequest, match="category"):
        memory.remember("ada", "Likes green tea", category="none", source="user")
    with pytest.raises(errors.Unauthenticated):
        memory.acting_as("").recall("ada", "tea")
    with pytest.raises(errors.Forbidden, match="`review` permission"):
        memory.reviews()
    with pytest.raises(errors.NotFound):
        memory.memory("ada", "..")


def scripted(*outcomes):
    seen = []

    def answer(request):
        seen.append(request.content)
        outcome = outcomes[min(len(seen), len(outcomes)) - 1]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return Client(secret="key", transport=httpx.MockTransport(answer)), seen


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr(calls, "FIRST_WAIT_SECONDS", 0)


def test_a_write_is_retried_with_the_same_source(no_waiting):
    client, seen = scripted(
        httpx.ReadTimeout("slow"), httpx.Response(503), httpx.Response(200, json={"outcome": "duplicate"})
    )

    assert client.remember("ada", "Likes tea", category="preference", source="user")["outcome"] == "duplicate"
    assert (len(seen), len(set(seen))) == (3, 1)


@pytest.mark.parametrize(
    ("outcome", "tries", "error"),
    [
        (httpx.ReadTimeout("slow"), 1, errors.Unavailable),
        (httpx.Response(503), 1, errors.Unavailable),
        (httpx.ConnectError("refused"), 4, errors.Unavailable),
        (httpx.Response(429), 4, errors.RateLimited),
        (httpx.Response(429, headers={"Retry-After": "55"}), 1, errors.RateLimited),
        (httpx.Response(200, html="<p>Another server</p>"), 1, errors.Unavailable),
    ],
)
def test_an_erasure_is_retried_only_if_the_server_cannot_have_acted(no_waiting, outcome, tries, error):
    client, seen = scripted(outcome)

    with pytest.raises(error):
        client.erase("ada")
    assert len(seen) == tries


def test_the_client_does_not_import_django():
    check = "import sys, memory_console_client; print(sorted({'httpx', 'django', 'mcp'} & set(sys.modules)))"

    assert (
        subprocess.check_output([sys.executable, "-c", check], cwd=CLIENT_FOLDER, text=True) == "['httpx']\n"
    )
