import random
from itertools import pairwise

import pytest

from apps.accounts.actors import as_system
from apps.conversations.batches import TurnBatch
from apps.conversations.context.history import cost_of
from apps.conversations.turns import store_turns


def user(content):
    return {"role": "user", "content": content}


def chatter(count):
    return [
        {"role": ("user", "assistant")[number % 2], "content": f"What about item {number} on the shelf list?"}
        for number in range(count)
    ]


def context(app, messages, window=2_000, **fields):
    body = {"subject": "ada", "conversation": "c", "messages": messages, "window": window, **fields}
    return app.ok("POST", "/context", body)


def text(answer):
    return "\n".join(str(message.get("content")) for message in answer["messages"])


def test_the_system_prompt_leads_and_the_question_ends(app):
    app.save("Has a beagle called Biscuit", category="interest")
    messages = [*chatter(2), user("What should I feed my dog?")]
    answer = context(app, messages, system="Be kind.", state={"plan": "team"})

    assert answer["messages"][0] == {"role": "system", "content": "Be kind."}
    assert answer["messages"][1:3] == messages[:2]
    assert [message["content"].split("\n")[0] for message in answer["messages"][3:]] == [
        "<memories>",
        "<live_state>",
        "What should I feed my dog?",
    ]


def test_standing_preferences_come_whatever_the_question_but_only_in_their_scope(app):
    app.save("Prefers short answers")
    app.save("Wants replies in a formal tone", scope="support")
    app.save("Collects stamps", category="interest")
    question = [user("How does a quicksort partition step work?")]

    assert "formal tone" in text(context(app, question, scope="support"))
    in_design = text(context(app, question, scope="design"))
    assert "Prefers short answers" in in_design
    assert "formal tone" not in in_design
    assert "stamps" not in in_design


def test_with_memory_off_the_context_remembers_nothing(app):
    app.save("Prefers short answers")
    assert len(context(app, [user("Hello")])["messages"]) == 2
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="ada")

    assert context(app, [user("Hello")])["messages"] == [user("Hello")]


def test_live_state_takes_the_place_of_the_memory_that_it_contradicts(app):
    memory = app.save("Uses the blue theme", key="theme")
    assert "blue" in text(context(app, [user("Hello")]))

    answer = context(app, [user("Hello")], state={"theme": "green"})

    assert ("blue" in text(answer), "theme: green" in text(answer)) == (False, True)
    assert [(each["id"], each["reason"]) for each in answer["dropped"]] == [
        (memory["id"], "overruled_by_state")
    ]


@pytest.mark.parametrize(
    ("said", "question", "wanted"),
    [
        ("By the way, I live in Tromsø.", "Which coat should I buy?", "Tromsø"),
        ("The venue for the workshop is the Kestrel Hall.", "Where is the workshop venue?", "Kestrel"),
    ],
)
def test_a_fact_from_turn_6_is_in_the_context_at_turn_200(app, said, question, wanted):
    messages = chatter(199)
    messages[6] = user(said)
    turns = [{"id": str(number), **message} for number, message in enumerate(messages)]
    store_turns(
        as_system(app.tenant), TurnBatch(subject="ada", conversation="c", turns=turns), extract_now=True
    )

    answer = context(app, [*messages, user(question)])

    assert user(said) not in answer["messages"]
    assert wanted in text(answer)
    assert answer["tokens_by_source"]["history"] <= 800
    assert answer["dropped"][-1]["layer"] == "history"


def test_the_start_of_a_long_conversations_prompt_seldom_changes(app):
    messages = chatter(400)
    starts = [context(app, messages[:end])["messages"][0]["content"] for end in range(301, 381, 2)]

    assert 1 <= sum(before != after for before, after in pairwise(starts)) <= 8


def test_the_window_and_every_budget_hold_and_tool_calls_keep_their_results(app):
    chance = random.Random(3)
    for number in range(12):
        app.save(f"Likes garden plan {number} with tall hedges", key=f"plan {number}")
    for _ in range(40):
        messages = []
        for number in range(chance.randrange(1, 30)):
            messages.append(user("garden words " * chance.randrange(1, 12)))
            calls = [f"call-{number}-{each}" for each in range(chance.randrange(3))]
            if calls:
                messages.append(
                    {"role": "assistant", "content": None, "tool_calls": [{"id": each} for each in calls]}
                )
                messages += [
                    {"role": "tool", "tool_call_id": each, "content": "result " * chance.randrange(40)}
                    for each in calls
                ]
        window, reserved = chance.randrange(120, 1_500), chance.randrange(50)
        answer = context(app, messages, window, system="Be kind.", reserve_output=reserved, state={"a": "b"})

        assert sum(map(cost_of, answer["messages"])) <= answer["tokens"] <= window - reserved
        assert all(
            spent <= answer["budgets"].get(part, window) for part, spent in answer["tokens_by_source"].items()
        )
        assert [each for each in messages if each["role"] == "user"][-1] in answer["messages"]
        called = [call["id"] for each in answer["messages"] for call in each.get("tool_calls", [])]
        assert called == [each["tool_call_id"] for each in answer["messages"] if each["role"] == "tool"]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"messages": [user("word " * 500)]}, "messages: The latest user message takes"),
        ({"system": "word " * 150}, "system: It takes"),
        ({"reserve_output": 200}, "reserve_output"),
        ({"messages": [{"role": "assistant", "content": "Hello"}]}, "messages"),
        ({"messages": [user("a\ud800b")]}, "messages"),
        ({"messages": [user("Hi") | {"name": "a\ud800b"}]}, "messages"),
    ],
)
def test_what_cannot_fit_or_be_read_gets_a_clear_error(app, fields, named):
    body = {"subject": "ada", "conversation": "c", "messages": [user("Hello")], "window": 200} | fields
    response = app.call("POST", "/context", body)

    assert (response.status_code, response.json()["detail"][: len(named)]) == (422, named)
