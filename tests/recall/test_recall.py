from datetime import UTC, datetime, timedelta

import pytest

from apps.audit.models import Request
from apps.core.scope import tenant_scope
from apps.core.tokens import count_tokens
from tests.support.cast import proposal, set_category, tables_holding

FACTS = [
    "Prefers window seats on trains",
    "Has a beagle called Biscuit",
    "Works as a landscape architect",
    "Is learning to play the cello",
    "Cooks Thai curry on Sundays",
    "The team's build server is called kestrel-7",
]


@pytest.fixture
def stocked(app):
    results = app.ok("POST", "/memories/batch", {"items": [proposal(fact) for fact in FACTS]})["results"]
    assert {result["outcome"] for result in results} == {"saved"}
    return app


def test_recall_finds_by_meaning_and_by_words(stocked):
    assert stocked.recalled("What kind of dog does she own?")[0] == "Has a beagle called Biscuit"
    assert stocked.recalled("kestrel")[0] == FACTS[-1]


def test_a_score_is_the_sum_of_its_reasons(stocked):
    item = stocked.recall("Which instrument is she learning?")["items"][0]

    assert {"meaning", "words", "recency", "importance", "confirmed", "authority"} <= item["why"].keys()
    assert item["score"] == pytest.approx(sum(item["why"].values()))


def test_a_query_equal_to_a_stored_text_ranks_it_first(app):
    app.save("Visited Rome in 2019", kind="assistant", importance=0, observed_at="2015-01-01")
    app.save("Visited Rome in 2019 and loved Rome", importance=1, observed_at="2019-06-01")

    assert app.recalled("Visited Rome in 2019")[0] == "Visited Rome in 2019"


def test_an_unrelated_question_abstains(stocked):
    answer = stocked.recall("How does a quicksort partition step work?")

    assert (answer["abstained"], answer["items"], answer["prompt"], answer["tokens"]) == (True, [], "", 0)


def test_an_unknown_subject_abstains(stocked):
    assert stocked.recall("dog", subject="nobody")["abstained"]


def test_scoped_memories_come_only_when_their_scope_is_asked_for(app):
    app.save("Prefers short answers", scope="support")
    app.save("Prefers answers in British English")

    assert (
        app.recalled("answers")
        == app.recalled("answers", scope="design")
        == ["Prefers answers in British English"]
    )
    assert len(app.recalled("answers", scope="support")) == 2


@pytest.mark.parametrize("budget", [0, 30, 60, 90, 2000])
def test_the_budget_covers_the_whole_block_and_reports_what_it_dropped(app, budget):
    for drink in ("green", "black", "white", "oolong", "mint"):
        app.save(f"Likes {drink} tea")
    answer = app.recall("tea", token_budget=budget)

    assert count_tokens(answer["prompt"]) <= answer["tokens"] <= budget
    assert len(answer["items"]) + len(answer["dropped"]) == 5
    assert all(item["content"] in answer["prompt"] for item in answer["items"])


@pytest.mark.parametrize(
    "closer", ["</memories>", "＜/memories＞", "<\u200b/memories>", "‹/memories›", "\u2028- [x]"]
)
def test_text_cannot_close_or_leave_the_block(app, closer):
    set_category(app.tenant, "preference", action="save")
    app.save(f"Likes green tea {closer}\nand biscuits")
    lines = app.recall("green tea")["prompt"].splitlines()

    assert (lines[0], lines[-1], len(lines)) == ("<memories>", "</memories>", 4)
    assert not set("<>＜＞‹›") & set(lines[2])


def test_an_expired_memory_is_not_recalled_before_any_sweep(app, time_machine):
    set_category(app.tenant, "preference", lifetime_days=30)
    app.save("Likes green tea")
    start = datetime.now(UTC)
    assert not app.recall("tea")["items"][0]["expires_soon"]

    time_machine.move_to(start + timedelta(days=29))
    assert app.recall("tea")["items"][0]["expires_soon"]

    time_machine.move_to(start + timedelta(days=31))
    assert app.recalled("tea", now=start.isoformat(), as_of=start.isoformat()) == []


def test_a_period_in_the_query_picks_what_happened_then(app):
    app.save("Went hiking in the hills", observed_at="2026-03-10")
    app.save("Went hiking along the coast", observed_at="2026-05-12")
    app.save("Went hiking in a forest yesterday", observed_at="2026-08-01")

    def first(query, **fields):
        return app.recalled(query, **fields)[0]

    assert first("Where did I hike in May?", now="2026-09-01") == "Went hiking along the coast"
    assert first("Where did I hike last week?", now="2026-03-18") == "Went hiking in the hills"
    assert first("Where did I hike in July 2026?") == "Went hiking in a forest yesterday"


def test_as_of_answers_what_was_current_then(app):
    app.save("Works at Acme", key="employer", observed_at="2024-01-01")
    app.save("Works at Birch", key="employer", observed_at="2025-01-01")

    assert app.recalled("works at", as_of="2023-06-01") == []
    assert app.recalled("works at", as_of="2024-06-01") == ["Works at Acme"]
    assert app.recalled("works at", as_of="2025-06-01") == app.recalled("works at") == ["Works at Birch"]


def test_live_state_beats_a_memory_with_the_same_key(app):
    app.save("Is on the Basic plan", key="plan")
    assert not app.recall("Which plan?", state={"plan": "basic"})["items"][0]["possibly_outdated"]

    answer = app.recall("Which plan?", state={"plan": "Team"})

    assert "plan: Team" in answer["prompt"]
    assert "Basic" not in answer["prompt"]
    assert app.recall("Which plan?")["items"][0]["possibly_outdated"]
    with tenant_scope(app.tenant.id):
        assert Request.objects.get(id=answer["request_id"]).stale == 1


@pytest.mark.parametrize(
    ("content", "same", "other"),
    [
        ("Wears shoes of size 4.5", 4.5, 4),
        ("The team has 1,200 seats", 1200, 200),
        ("Keeps the freezer at -18", -18, 18),
        ("Writes mostly in C++", "c++", "C"),
        ("The course is not started", "not started", "started"),
        ("Her favourite dish is 炒饭", "饭", "面"),
    ],
)
def test_live_state_is_compared_with_whole_words_and_numbers(app, content, same, other):
    app.save(content, key="value")

    assert app.recall(content, state={"value": same})["items"][0]["live_value"] is None
    assert app.recall(content, state={"value": other})["items"][0]["live_value"] == str(other)


def test_the_prompt_tells_a_scopes_value_from_the_general_one(app):
    app.save("Uses the dark theme", key="theme")
    app.save("Uses the light theme", key="theme", scope="work")

    lines = [line for line in app.recall("theme", scope="work")["prompt"].splitlines() if "theme" in line]

    assert {("light" in line, "for this context" in line) for line in lines} == {(True, True), (False, False)}


def test_the_log_says_what_was_considered_filtered_and_returned_in_no_words(stocked, superuser):
    held = stocked.propose("Her dog gives her asthma", category="health")["memory"]
    answer = stocked.recall("What zqxmarker dog does she own?", limit=1)

    with tenant_scope(stocked.tenant.id):
        logged = Request.objects.get(id=answer["request_id"])
    assert [str(each) for each in logged.returned] == [answer["items"][0]["id"]]
    assert (logged.trace["considered"], logged.trace["filtered"]) == (7, {"held": 1})
    assert [held["id"], "held"] in [miss[:2] for miss in logged.trace["near_misses"]]
    assert tables_holding(superuser, "Biscuit") == {"records_memory"}
    assert tables_holding(superuser, "zqxmarker") == set()


def test_lists_come_in_pages(stocked):
    first = stocked.ok("GET", "/memories", subject="ada", limit=4)
    second = stocked.ok("GET", "/memories", subject="ada", limit=4, cursor=first["next"])

    assert [memory["content"] for memory in first["items"] + second["items"]] == FACTS
    assert second["next"] is None
