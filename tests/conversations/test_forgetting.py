from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from apps.core.scope import tenant_scope
from apps.records.citations import source_words
from apps.records.models import Turn
from apps.records.passages import moved, overlap, without
from tests.support.cast import set_category, tables_holding
from tests.support.talk import batch, quotes, run_worker, send, stored_turns, talk


def delete(app, memory):
    return app.ok("DELETE", f"/memories/{memory['id']}", subject="ada")


def learned(app, *said, **fields):
    return [result["memory"] for result in talk(app, *said, **fields)]


def test_deleting_removes_the_source_its_echo_and_repeats_and_leaves_siblings(app, superuser):
    home, employer = learned(
        app, "I live in Oslo and I work at Acme.", ("assistant", "Oslo is lovely! How is life at Acme?")
    )
    send(app, "As I said, in Oslo is where I live. The kayak is red.", conversation="other", extract=False)
    assert tables_holding(superuser, "Oslo") == {"records_memory", "records_turn"}

    delete(app, home)

    assert tables_holding(superuser, "Oslo") == set()
    assert stored_turns(app) == ["[removed] and I work at Acme.", "[removed]! How is life at Acme?"]
    assert "The kayak is red." in stored_turns(app, conversation="other")[0]
    assert app.listed() == ["I work at Acme"]
    assert quotes(app, "Oslo") == []
    with tenant_scope(app.tenant.id):
        assert list(source_words([employer["id"]]).values()) == [["I work at Acme"]]


def test_a_turn_with_nothing_left_keeps_no_vector_or_terms(app):
    (memory,) = learned(app, "I live in Oslo")
    with tenant_scope(app.tenant.id):
        assert Turn.objects.filter(embedding__isnull=False).count() == 1
    delete(app, memory)
    with tenant_scope(app.tenant.id):
        assert [
            (vector, bytes(terms)) for vector, terms in Turn.objects.values_list("embedding", "terms")
        ] == [(None, b"")]


def test_a_summary_that_an_app_wrote_goes_with_a_fact_that_it_repeats(app, superuser):
    first = app.save("I collect fossils")
    app.save("I play chess")
    app.save("The user collects fossils and plays chess", category="summary")
    delete(app, first)
    assert tables_holding(superuser, "fossils") == set()
    assert app.listed() == ["I play chess"]


def test_a_directly_written_memory_takes_only_its_own_part_of_the_turn_that_it_names(app):
    send(app, {"id": "t", "content": "I like tea and jazz"}, extract=False)
    jazz = app.save("Enjoys jazz", source={"kind": "user", "id": "t"})
    app.save("Enjoys tea", source={"kind": "user", "id": "t"})
    delete(app, jazz)
    assert stored_turns(app) == ["I like tea and [removed]"]


def test_a_rejected_memory_loses_its_words(app):
    set_category(app.tenant, "profile", action="review")
    talk(app, "I live in Oslo. The kayak is red.")
    reviewer = app.with_key("review")
    (case,) = reviewer.ok("GET", "/reviews")["items"]
    assert stored_turns(app) == ["I live in Oslo. The kayak is red."]
    decision = {"decision": "reject", "version": case["version"], "reason": "Not needed"}
    reviewer.ok("POST", f"/reviews/{case['id']}/decision", decision)
    assert stored_turns(app) == quotes(app, "kayak") == ["[removed]. The kayak is red."]


def test_a_correction_removes_the_old_words(app):
    (memory,) = learned(app, "I live in Oslo. The kayak is red.")
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": "I live in Bergen"}, subject="ada")
    assert stored_turns(app) == quotes(app, "kayak") == ["[removed]. The kayak is red."]


def test_the_words_of_a_held_memory_are_withheld_until_it_is_let_in(app):
    set_category(app.tenant, "profile", action="ask")
    send(app, "I live in Oslo. The kayak is red.", ("assistant", "Oslo suits a kayak."))
    assert quotes(app, "kayak") == []
    run_worker()
    assert quotes(app, "kayak") == ["[removed]. The kayak is red."]
    (held,) = app.ok("GET", "/memories", subject="ada", status="pending")["items"]
    app.ok("POST", f"/memories/{held['id']}/confirm", subject="ada")
    assert sorted(quotes(app, "kayak")) == ["I live in Oslo. The kayak is red.", "Oslo suits a kayak."]


@pytest.mark.parametrize("how", ["paused", "replaced", "switched off"])
def test_the_words_of_a_memory_out_of_use_are_withheld(app, how):
    (memory,) = learned(app, "I work at Acme")
    assert quotes(app, "work at Acme") == ["I work at Acme"]
    if how == "paused":
        app.ok("POST", f"/memories/{memory['id']}/pause", subject="ada")
    elif how == "replaced":
        talk(app, "I now work at Birch")
    else:
        app.ok("PATCH", "/settings", {"paused_categories": ["profile"]}, subject="ada")
    assert quotes(app, "work at Acme") == (["I now work at Birch"] if how == "replaced" else [])


@pytest.mark.parametrize("memory_first", [True, False])
@pytest.mark.parametrize(
    ("content", "source"), [("Resident of Oslo", "t"), ("The user lives in Oslo", "elsewhere")]
)
def test_a_directly_written_held_memory_withholds_its_words(app, memory_first, content, source):
    set_category(app.tenant, "profile", action="ask")
    steps = [
        lambda: app.propose(content, category="profile", source={"kind": "user", "id": source}),
        lambda: send(app, {"id": "t", "content": "I live in Oslo. The kayak is red."}, extract=False),
    ]
    for step in steps if memory_first else steps[::-1]:
        step()
    assert quotes(app, "kayak") == ["[removed]. The kayak is red."]


def test_a_deleted_fact_is_not_learned_or_stored_again(app, superuser):
    sent = batch("I live in Oslo")
    app.ok("POST", "/turns", sent)
    run_worker()
    delete(app, app.ok("GET", "/memories", subject="ada")["items"][0])
    assert app.ok("POST", "/turns", sent)["stored"] == 0
    assert talk(app, "Well, I live in Oslo, any tips?", ("assistant", "You live in Oslo.")) == []
    assert tables_holding(superuser, "Oslo") == set()


def test_a_late_job_does_not_bring_back_a_deleted_fact(app, superuser):
    memory = app.save("I live in Oslo")
    send(app, "I live in Oslo")
    delete(app, memory)
    run_worker()
    assert tables_holding(superuser, "Oslo") == set()


def test_neither_a_queued_job_nor_a_resent_turn_undoes_an_erasure(app, superuser):
    sent = batch("I live in Oslo")
    app.ok("POST", "/turns", sent)
    assert tables_holding(superuser, "Oslo") == {"records_turn"}
    app.ok("POST", "/erasures", {"subject": "ada"})
    run_worker()
    assert app.ok("POST", "/turns", sent)["stored"] == 0
    assert talk(app, "hi") == []
    assert tables_holding(superuser, "Oslo") == set()


def test_a_deleted_conversation_stays_deleted_and_its_memories_stay(app, superuser):
    sent = batch("I live in Oslo. The kayak is red.")
    app.ok("POST", "/turns", sent)
    run_worker()
    assert app.ok("DELETE", "/turns", subject="ada", conversation="chat")["counts"]["turns"] == 1
    assert app.ok("POST", "/turns", sent)["stored"] == 0
    assert tables_holding(superuser, "kayak") == set()
    assert app.listed() == ["I live in Oslo"]


def test_a_fact_can_be_learned_again_after_it_expired(app):
    set_category(app.tenant, "profile", lifetime_days=2)
    talk(app, "I work at Acme")
    with time_machine.travel(timezone.now() + timedelta(days=3)):
        assert quotes(app, "work at Acme") == []
        assert [result["outcome"] for result in talk(app, "I work at Acme")] == ["saved"]
        assert stored_turns(app) == ["[removed]", "I work at Acme"]


_SPANS = st.tuples(st.integers(0, 25), st.integers(1, 5)).map(lambda pair: (pair[0], sum(pair)))


@given(_SPANS, st.lists(_SPANS, max_size=4))
def test_a_span_keeps_its_words_when_others_are_removed(span, removed):
    text = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = without(text, removed)[slice(*moved(text, span, removed))]
    if any(overlap(span, other) for other in removed):
        assert "[removed]" in words
    else:
        assert words == text[slice(*span)]
