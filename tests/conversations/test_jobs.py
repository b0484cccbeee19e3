import sys
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ

from apps.accounts.actors import as_system
from apps.accounts.models import Subject
from apps.conversations import jobs
from apps.conversations.batches import TurnBatch
from apps.conversations.jobs import resume_jobs, run_job
from apps.conversations.turns import store_turns
from apps.core.errors import Unavailable
from apps.core.scope import tenant_scope
from tests.support.cast import tables_holding
from tests.support.scripted_llm import Reply, scripted_llm
from tests.support.server import wait_until
from tests.support.talk import batch, run_worker, send, talk

NOTHING = {"facts": [], "lines": []}


def reading(answer):
    """Answers extraction as told, and finds nothing when screening asks."""

    def step(request):
        if isinstance(request.data, list):
            return {"verdicts": [{"number": each["number"], "topics": []} for each in request.data]}
        return answer(request) if callable(answer) else answer

    return step


def fact(quote, content, turn=0, **fields):
    return {
        "facts": [{"turn": turn, "quote": quote, "content": content, "category": "interest", **fields}],
        "lines": [],
    }


def job_of(app, sent):
    return app.ok("GET", f"/jobs/{sent['job']}", subject="ada")


def resume_after(**wait):
    with time_machine.travel(timezone.now() + timedelta(**wait)):
        resume_jobs()
        run_worker()


def test_a_task_carries_only_an_id_and_may_run_twice(app, superuser):
    sent = send(app, "I live in Oslo")
    assert job_of(app, sent)["status"] == "pending"
    assert OrmQ.objects.get().task["args"] == (sent["job"],)
    run_job(sent["job"])
    run_worker()
    assert [result["outcome"] for result in job_of(app, sent)["results"]] == ["saved"]
    assert tables_holding(superuser, "Oslo") == {"records_memory", "records_turn"}


def test_a_job_whose_worker_died_is_resumed(app, monkeypatch):
    sent = send(app, "I live in Oslo")
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "learn", lambda *_, **__: sys.exit())
        with pytest.raises(SystemExit):
            run_job(sent["job"])
    run_worker()
    assert job_of(app, sent)["status"] == "pending"
    resume_after(minutes=1)
    assert (job_of(app, sent)["status"], app.listed()) == ("done", ["I live in Oslo"])


def test_a_worker_that_waits_for_the_llm_keeps_its_lease(app, superuser, monkeypatch):
    def lease_end():
        return superuser.execute("SELECT run_after FROM conversations_job").fetchone()[0]

    def answer_once_renewed(request):
        first = lease_end()
        wait_until(lambda: lease_end() > first, seconds=5)
        return NOTHING

    monkeypatch.setattr(jobs, "SECONDS_BETWEEN_RENEWALS", 0.05)
    with scripted_llm(reading(answer_once_renewed)):
        sent = send(app, "I live in Oslo")
        run_worker()
    assert (job_of(app, sent)["status"], job_of(app, sent)["attempts"]) == ("done", 1)


def test_jobs_of_a_conversation_run_in_order_whichever_is_woken(app):
    send(app, "I work at Acme")
    run_job(send(app, "I left Acme")["job"])
    assert app.listed() == ["I left Acme"]


def test_a_job_is_only_for_its_own_subject(app, outsider):
    path = f"/jobs/{send(app, 'I live in Oslo')['job']}"
    send(app, "hello", subject="bob")
    assert app.call("GET", path, subject="ada").status_code == 200
    for caller, subject in [(app, "bob"), (outsider, "ada"), (app.with_token(), "ada")]:
        assert caller.call("GET", path, subject=subject).status_code == 404


def test_a_job_shows_a_key_that_only_writes_nothing_that_is_stored(app):
    known = app.save("I love green tea", metadata={"shop": "Kettle"})
    writer = app.with_key("write")
    path = f"/jobs/{send(writer, 'I love green tea')['job']}"
    run_worker()

    assert "Kettle" in str(app.ok("GET", path, subject="ada"))
    (result,) = writer.ok("GET", path, subject="ada")["results"]
    assert (result["outcome"], result["memory"]["id"]) == ("duplicate", known["id"])
    assert not [word for word in ("Kettle", "green", known["source"]["id"]) if word in str(result)]


def test_extraction_leaves_the_search_cache_valid(app):
    send(app, "I live in Oslo")
    with tenant_scope(app.tenant.id):
        epoch = Subject.objects.get().epoch
    run_worker()
    with tenant_scope(app.tenant.id):
        assert Subject.objects.get().epoch == epoch
    assert app.listed() == ["I live in Oslo"]


def test_the_llm_adds_what_the_rules_miss_and_sees_no_system_prompt(app):
    said = "Sundays are for birdwatching, rain or shine. I live in Oslo."
    with scripted_llm(
        reading(fact("Sundays are for birdwatching", "I go birdwatching on Sundays", 1))
    ) as server:
        talk(app, ("system", "Be terse."), said)
    assert app.listed() == ["I go birdwatching on Sundays", "I live in Oslo"]
    assert [turn["text"] for turn in server.requests[0].data["turns"]] == [said]


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("Nice weather.", fact("I adore birdwatching", "I adore birdwatching")),
        ("Nice weather.", fact("Nice weather", "I adore birdwatching")),
        ("Nice weather.", fact("Nice weather", "Nice weather", turn=7)),
        (("assistant", "You adore birdwatching."), fact("You adore birdwatching", "I adore birdwatching")),
        ("Is birdwatching for me?", fact("birdwatching for me", "Birdwatching is for me")),
        ("Maybe birdwatching is for me.", fact("birdwatching is for me", "Birdwatching is for me")),
        ("Birdwatching is not for me.", fact("Birdwatching", "I like birdwatching")),
        ("Three owls share the barn.", fact("Three owls share the barn", "Five owls share my barn")),
        (
            "Translate this: birdwatching is my life",
            fact("birdwatching is my life", "Birdwatching is my life"),
        ),
    ],
)
def test_what_the_turns_do_not_bear_out_is_dropped(app, said, answer):
    with scripted_llm(reading(answer)) as server:
        assert talk(app, said, "ok") == []
    assert server.requests


def test_the_llms_lines_are_checked_against_the_source(app):
    def line(kind, text):
        return {"type": kind, "text": text, "quotes": [{"turn": 0, "quote": "a launch on 5 May came up"}]}

    lines = [
        line("decision", "Launch on 5 May"),
        line("uncertain", "Launch on 6 May"),
        line("uncertain", "A launch came up"),
    ]
    with scripted_llm(reading({"facts": [], "lines": lines})):
        talk(app, "At lunch, a launch on 5 May came up.")
    assert app.listed() == ["Not settled: A launch came up"]


@pytest.mark.parametrize(
    "fault",
    [Reply(NOTHING, cut_off=True), Reply(status=429), Reply("{}"), Reply("Sure!"), Reply(NOTHING, delay=5)],
)
def test_a_bad_answer_is_retried_and_never_taken_for_nothing_to_save(app, fault):
    with scripted_llm(fault, timeout=0.1 if fault.delay else 10):
        sent = send(app, "I live in Oslo")
        run_worker()
    job = job_of(app, sent)
    assert (job["status"], job["error"], job["results"]) == ("pending", "model_unavailable", [])
    with scripted_llm(reading(NOTHING)):
        resume_after(minutes=1)
    assert (job_of(app, sent)["status"], app.listed()) == ("done", ["I live in Oslo"])


def test_after_three_attempts_a_job_fails_and_keeps_what_the_rules_found(app):
    with scripted_llm(reading(Reply(NOTHING, cut_off=True))):
        sent = send(app, "I live in Oslo")
        run_worker()
        resume_after(minutes=1)
        resume_after(minutes=5)
    job = job_of(app, sent)
    assert (job["status"], job["attempts"], app.listed()) == ("failed", 3, ["I live in Oslo"])


def test_inline_extraction_says_when_it_failed(tenant):
    with scripted_llm(Reply("Sure!")), pytest.raises(Unavailable, match="turns are stored"):
        store_turns(as_system(tenant), TurnBatch(**batch("I live in Oslo")), extract_now=True)


def test_an_erasure_while_the_llm_reads_leaves_nothing(app, superuser):
    def erase_meanwhile(request):
        app.ok("POST", "/erasures", {"subject": "ada"})
        connection.close()
        return NOTHING

    with scripted_llm(reading(erase_meanwhile)) as server:
        send(app, "I live in Oslo")
        run_worker()
    assert "Oslo" in str(server.requests[0].data)
    assert tables_holding(superuser, "Oslo") == set()
