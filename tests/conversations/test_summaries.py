from datetime import UTC, date, datetime

import pytest

from apps.conversations.said import Passage, read_turns
from apps.conversations.summarising.lines import Line, LineType, fault_of
from apps.core.scope import tenant_scope
from apps.records.citations import source_words
from apps.records.models import Turn
from tests.support.cast import set_category, tables_holding
from tests.support.talk import quotes, talk

MONDAY = "2026-03-02T10:00:00Z"


def summary(app):
    memories = app.ok("GET", "/memories", subject="ada")["items"]
    return [memory for memory in memories if memory["category"] == "summary"]


def types(app):
    return [line["metadata"]["type"] for line in summary(app)]


def test_each_type_of_line_is_made_and_cites_its_turn(app):
    said = [
        "We decided to use Postgres for the archive.",
        "Who will write the release notes?",
        "Bob will send the slides by Friday, and I'll book the room.",
        "The poster must fit on one page.",
        "The venue might be too small.",
    ]
    talk(app, *({"id": f"t{n}", "content": words, "at": MONDAY} for n, words in enumerate(said)))
    assert [line["metadata"] for line in summary(app)] == [
        {"type": "decision", "turns": ["t0"]},
        {"type": "question", "turns": ["t1"]},
        {"type": "action", "owner": "Bob", "due": "2026-03-06", "turns": ["t2"]},
        {"type": "action", "owner": "the user", "due": None, "turns": ["t2"]},
        {"type": "constraint", "turns": ["t3"]},
        {"type": "uncertain", "turns": ["t4"]},
    ]
    decision = summary(app)[0]
    with tenant_scope(app.tenant.id):
        assert list(source_words([decision["id"]]).values()) == [[said[0]]]
    assert "Decision: We decided to use Postgres for the archive" in app.recalled("Postgres archive")


@pytest.mark.parametrize(
    "said",
    [
        ["We discussed launching on 5 May."],
        ["Maybe we could launch on 5 May."],
        ["We have not decided to launch on 5 May."],
        ["Let's launch on 5 May. Nothing is final yet, though."],
        [("assistant", "We decided to launch on 5 May."), "ok"],
        [("tool", "Decision: launch on 5 May."), "Yes."],
        [("assistant", "I suggest we launch on 5 May."), "Yes, but not before the audit."],
        [("assistant", "Shall we launch on 5 May or 9 June?"), "Yes."],
    ],
)
def test_a_launch_date_that_was_only_discussed_is_not_a_decision(app, said):
    talk(app, "We agreed to paint the hall blue.", *said)
    decisions = [line["content"] for line in summary(app) if line["metadata"]["type"] == "decision"]
    assert decisions == ["Decision: We agreed to paint the hall blue"]


def test_a_proposal_becomes_a_decision_when_the_user_approves_it_in_a_later_call(app):
    talk(app, {"id": "a", "role": "assistant", "content": "I suggest we hold the workshop in Leeds."})
    assert summary(app) == []
    talk(app, {"id": "b", "content": "Sounds good, go ahead."})
    assert [(line["content"], line["metadata"]["turns"]) for line in summary(app)] == [
        ("Decision: Hold the workshop in Leeds", ["a", "b"])
    ]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Who will write the release notes?", "Dana will write the release notes."),
        ("Which database should we use?", "Let's go with Postgres."),
        ("We still need to decide on the venue.", "The venue is the old library."),
        ("We discussed launching on 5 May.", "We decided to launch on 9 June."),
        ("We decided to launch on 5 May.", "We decided to launch on 9 June."),
        ("Let's use Postgres.", "Actually, let's use SQLite instead."),
    ],
)
def test_answers_and_changes_replace_old_lines(app, first, second, together):
    results = talk(app, first, second) if together else talk(app, first) + talk(app, second)
    old, new = (result["memory"]["id"] for result in results)
    assert [line["id"] for line in summary(app)] == [new]
    assert app.memory(old)["superseded_by"] == new


def test_unrelated_decisions_and_later_doubts_leave_a_decision_standing(app):
    talk(app, "We decided to launch on 5 May.", "Let's use Postgres.", "Maybe we could launch on 9 June.")
    assert types(app) == ["decision", "decision", "uncertain"]


def test_a_line_does_not_repeat_what_is_held(app):
    talk(app, "Our budget is 4000 euros.", subject="bob")
    assert "Constraint: Our budget is 4000 euros" in app.listed("bob")
    set_category(app.tenant, "profile", action="ask")
    assert [result["outcome"] for result in talk(app, "Our budget is 4000 euros.")] == ["needs_confirmation"]


def test_a_line_falls_with_the_words_that_it_rests_on(app, superuser):
    fact = app.save("The archive runs on Postgres", category="project")
    talk(app, "We decided that the archive runs on Postgres.", "We agreed to paint the hall blue.")
    assert types(app) == ["decision", "decision"]
    app.ok("DELETE", f"/memories/{fact['id']}", subject="ada")
    assert tables_holding(superuser, "archive") == set()
    assert app.listed() == ["Decision: We agreed to paint the hall blue"]


def test_deleting_a_line_removes_its_words(app):
    talk(app, "We agreed to paint the hall blue. The kayak is red.")
    app.ok("DELETE", f"/memories/{summary(app)[0]['id']}", subject="ada")
    assert quotes(app, "kayak") == ["[removed] The kayak is red."]


def test_a_token_decides_nothing(app):
    assert talk(app.with_token(), "We agreed to paint the hall blue.") == []
    assert len(talk(app, "We agreed to paint the hall blue.")) == 1


@pytest.mark.parametrize(
    ("source", "kind", "text", "more", "fault"),
    [
        ("We decided to launch on 5 May", "decision", "Launch on May 5", {}, None),
        ("We decided to launch on 5 May", "decision", "Launch on 6 May", {}, "changed_date"),
        ("We must stay under 5,000 euros", "constraint", "Stay under 5000 euros", {}, None),
        ("We must stay under 5,000 euros", "constraint", "Stay under 50,000 euros", {}, "changed_number"),
        ("We decided not to use Redis", "decision", "Use Redis", {}, "changed_negation"),
        ("We decided to use Redis", "decision", "Use Kafka", {}, "unsupported"),
        ("We discussed using Redis", "decision", "Use Redis", {}, "not_decided"),
        ("Bob will send the slides", "action", "Send the slides", {}, "missing_owner"),
        ("Bob will send the slides", "action", "Send the slides", {"owner": "Eve"}, "missing_owner"),
        ("Bob will send it tomorrow", "action", "Send it", {"owner": "Bob", "due": date(2026, 3, 3)}, None),
        (
            "Bob will send it tomorrow",
            "action",
            "Send it",
            {"owner": "Bob", "due": date(2026, 3, 4)},
            "changed_date",
        ),
    ],
)
def test_the_check_against_the_source(source, kind, text, more, fault):
    (said,) = read_turns([Turn(role="user", content=source, observed_at=datetime(2026, 3, 2, tzinfo=UTC))])
    assert fault_of(Line(LineType(kind), text, (Passage(said, (0, len(source))),), **more)) == fault
