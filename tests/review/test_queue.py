import re
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape

from apps.accounts.actors import as_system
from apps.core.scope import tenant_scope
from apps.gate.proposals import Origin, Proposal
from apps.gate.writes import propose_all
from apps.policy.screening import unreadable_fix
from apps.policy.tenants import create_tenant
from apps.records.citations import citing_words
from apps.records.models import Memory, Turn
from apps.review.team import team_view
from tests.review.desk import (
    ASTHMA,
    DIABETES,
    GRANT,
    TEA,
    at_once,
    case_path,
    hold,
    later,
    screen_of,
    take_step,
)
from tests.support.cast import Staff, audit_trail, proposal


def contents(cases):
    return [case["memory"]["content"] for case in cases]


def next_for(staff, query=""):
    found = re.search(r"queue/([0-9a-f-]{36})/", staff.client.post(staff.path(f"queue/next/{query}")).url)
    return found and found[1]


def renew(staff, case, since=None):
    body = {"version": case["version"], "since": int((since or timezone.now()).timestamp())}
    return staff.client.post(staff.path(case_path(case, "lease/")), body)


def test_the_riskiest_come_first_then_the_oldest_and_filters_narrow(app, desk):
    for content, category in ((TEA, "address"), (ASTHMA, "health"), (DIABETES, "health"), (GRANT, "access")):
        hold(app, content, category)
    assert contents(desk.cases()) == [GRANT, ASTHMA, DIABETES, TEA]
    assert contents(desk.cases(category="health")) == contents(desk.cases(risk=2)) == [ASTHMA, DIABETES]
    assert desk.cases(only="second_approval") == desk.cases(only="due_soon") == []
    desk.decide(desk.cases()[0])
    assert contents(desk.cases(only="second_approval")) == [GRANT]


def test_paging_misses_nothing_while_cases_are_decided(app, desk):
    with time_machine.travel(timezone.now(), tick=False):
        held = [
            hold(app, TEA, category, subject=f"s{n}") for n, category in enumerate(["health", "address"] * 4)
        ]
    seen, query = [], {}
    while True:
        page = desk.ok("GET", "/reviews", limit=3, **query)
        seen += [case["memory"]["id"] for case in page["items"]]
        desk.decide(page["items"][-1])
        if not page["next"]:
            break
        query = {"cursor": page["next"]}
    assert sorted(seen) == sorted(memory["id"] for memory in held)


@pytest.mark.parametrize("cursor", ["x", "1.2.3", f"1.{10**30}.{'0' * 32}", f"{10**30}.1.{'0' * 32}"])
def test_a_made_up_cursor_breaks_nothing(desk, cursor):
    assert desk.call("GET", "/reviews", cursor=cursor).status_code in (200, 422)


def test_a_dormant_case_joins_the_queue_when_its_subject_is_active(app, desk, reviewer):
    row = Proposal(**proposal(ASTHMA, category="health", kind="import"))
    propose_all(as_system(app.tenant), [row], Origin.BULK_IMPORT)
    assert (desk.cases(), screen_of(reviewer, "queue/count/"), team_view(reviewer.actor).open_cases) == (
        [],
        "",
        0,
    )
    app.save(TEA)
    assert (contents(desk.cases()), screen_of(reviewer, "queue/count/")) == ([ASTHMA], "1")


def test_a_lease_keeps_others_off_until_it_runs_out(app, desk, reviewer, admin):
    case = desk.case_of(hold(app))
    assert ASTHMA in screen_of(reviewer, case_path(case))
    assert desk.refusal(case) == desk.refusal(case, "reject") == (409, "leased")
    assert ASTHMA not in screen_of(admin, case_path(case))
    assert next_for(admin) is None
    with later(minutes=2):
        assert renew(reviewer, case).content == b""
    with later(minutes=4):
        assert take_step(admin, case, "approve").status_code == 409
    with later(minutes=6):
        assert next_for(admin) == case["id"]
        assert b"Another reviewer" in renew(reviewer, case).content


def test_a_forgotten_tab_lets_go(app, desk, reviewer):
    case, opened = desk.case_of(hold(app)), timezone.now()
    screen_of(reviewer, case_path(case))
    with later(minutes=31):
        assert renew(reviewer, case, opened).status_code == 286
        assert desk.decide(case)["status"] == "approved"


def test_leaving_a_case_frees_it(app, desk, reviewer):
    first, second = desk.case_of(hold(app)), desk.case_of(hold(app, DIABETES))
    screen_of(reviewer, case_path(first))
    screen_of(reviewer, case_path(second))
    assert [case["leased"] for case in desk.cases()] == [False, True]
    screen_of(reviewer, "queue/")
    assert [case["leased"] for case in desk.cases()] == [False, False]


def test_reviewers_who_start_at_once_get_different_cases(app, reviewer, admin):
    hold(app)
    hold(app, DIABETES)
    assert len(set(at_once(lambda: next_for(reviewer), lambda: next_for(admin))) - {None}) == 2


def test_the_next_case_is_one_that_the_reviewer_can_move_forward(app, desk, reviewer):
    take_step(reviewer, desk.case_of(hold(app, GRANT, "access")), "approve")
    hold(app, subject="off")
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="off")
    hold(app, subject="paused")
    app.ok("PATCH", "/settings", {"paused_categories": ["health"]}, subject="paused")
    skipped, free = desk.case_of(hold(app)), desk.case_of(hold(app, DIABETES))
    assert free["id"] in take_step(reviewer, skipped, "skip").url
    assert take_step(reviewer, free, "approve").url == reviewer.path("queue/")
    assert next_for(reviewer, "?category=legal") is None
    assert next_for(reviewer) == skipped["id"]


def test_a_look_is_logged_for_the_subject_but_not_each_reload_or_renewal(app, desk, reviewer):
    case = desk.case_of(hold(app))
    for _ in range(2):
        screen_of(reviewer, "queue/")
    for _ in range(2):
        screen_of(reviewer, case_path(case))
        renew(reviewer, case)
    looks = audit_trail(app.tenant, action="case.viewed", actor_id=reviewer.user.id, subject_id__isnull=False)
    assert len(looks) == 2


def test_a_reviewer_sees_only_what_the_case_needs(app, desk, reviewer):
    ada = {"subject": "ada@example.com"}
    app.save("I like green tea with honey", **ada)
    paused = app.save("I like green tea in the morning", **ada)
    app.save("I collect green tea from Japan", category="interest", **ada)
    app.save("My bicycle is red", **ada)
    app.save("I like green tea with lemon", subject="bob")
    hold(app, "I like green tea at night", **ada)
    source = {"kind": "user", "id": "ada@example.com/7"}
    case = desk.case_of(hold(app, TEA, source=source, metadata={"for": "ada@example.com"}, **ada))
    assert all(word in screen_of(reviewer, case_path(case)) for word in ("honey", "morning", "Japan"))
    app.ok("POST", f"/memories/{paused['id']}/pause", **ada)
    app.ok("PATCH", "/settings", {"paused_categories": ["interest"]}, **ada)
    screen = screen_of(reviewer, case_path(case))
    assert "honey" in screen
    assert [
        word for word in ("morning", "Japan", "bicycle", "lemon", "at night", "ada@") if word in screen
    ] == []


def test_a_paused_memory_that_would_be_replaced_is_counted_but_not_shown(app, desk, reviewer):
    old = app.save(TEA, key="about")
    case = desk.case_of(hold(app, key="about"))
    assert TEA in screen_of(reviewer, case_path(case))
    app.ok("POST", f"/memories/{old['id']}/pause", subject="ada")
    screen = screen_of(reviewer, case_path(case))
    assert TEA not in screen
    assert "one memory that the subject has stopped using" in screen


def test_the_case_shows_the_words_that_it_came_from(app, desk, reviewer):
    turn = {"id": "t1", "role": "user", "content": "I have asthma and I use an inhaler every day."}
    app.ok("POST", "/turns", {"subject": "ada", "conversation": "c", "turns": [turn], "extract": False})
    case = desk.case_of(hold(app, source={"kind": "user", "id": "t1"}))
    with tenant_scope(app.tenant.id):
        citing_words(Memory.objects.get(), Turn.objects.get(), (0, len(turn["content"]))).save()
    assert "every day" in screen_of(reviewer, case_path(case))


def test_a_language_that_cannot_be_screened_comes_with_the_fix(app, desk, reviewer):
    case = desk.case_of(hold(app, "ฉันชอบดื่มชาเขียวทุกเช้า", "preference"))
    assert "unreadable" in case["reasons"]
    assert escape(unreadable_fix()) in screen_of(reviewer, case_path(case))


def test_bulk_rejection_leaves_alone_what_changed_since_the_preview(app, desk, reviewer, admin):
    cases = [desk.case_of(hold(app, *each)) for each in ((ASTHMA,), (DIABETES,), (GRANT, "access"))]
    screen_of(admin, case_path(cases[1]))
    desk.decide(cases[2], lifetime_days=3)
    body = {"cases": [f"{case['id']}:1" for case in cases], "ground": "not_needed", "confirmed": ""}
    answer = reviewer.client.post(reviewer.path("queue/reject/"), body, follow=True).content.decode()
    assert all(words in answer for words in ("Rejected 1 case.", "Another reviewer", "has changed"))
    assert contents(desk.cases()) == [GRANT, DIABETES]


@pytest.mark.parametrize(
    ("rest", "body"),
    [
        ("queue/reject/", {"cases": "nonsense"}),
        ("queue/{id}/", {"step": "approve"}),
        ("queue/{id}/", {"step": "bless", "version": 1}),
        ("queue/{id}/", {"step": "reject", "version": 1, "ground": "other", "note": "a\x00"}),
        ("queue/{id}/lease/", {"version": "x"}),
        ("queue/next/?risk=9", {}),
    ],
)
def test_a_bad_form_is_refused(app, desk, reviewer, rest, body):
    case = desk.case_of(hold(app))
    assert reviewer.client.post(reviewer.path(rest.format(**case)), body).status_code == 422


def test_the_team_view_measures_decisions_even_after_their_cases_are_gone(app, desk, other_desk, reviewer):
    memories = [hold(app, subject=subject) for subject in "abc"]
    with later(hours=2):
        for subject, memory, appeal_ends in zip("ab", memories, ("approve", "reject"), strict=False):
            desk.decide(desk.case_of(memory), "reject")
            app.ok("POST", f"/memories/{memory['id']}/appeal", {}, subject=subject)
            other_desk.decide(other_desk.case_of(memory), appeal_ends)
            app.ok("POST", "/erasures", {"subject": subject})
        team = team_view(reviewer.actor)
    assert (team.open_cases, team.decisions, team.overturn_percent) == (1, 4, 50)
    assert round(team.median_wait / timedelta(hours=1)) == 1
    assert sorted((each.approved, each.rejected) for each in team.reviewers) == [(0, 0), (0, 2), (1, 1)]


def test_the_team_is_warned_of_too_few_people_and_of_lapsing_cases(app, tenant, reviewer):
    hold(app)
    assert "Too few reviewers" in screen_of(reviewer, "team/")
    Staff(tenant, "admin")
    Staff(tenant, "privacy_officer")
    assert "needed for appeals" in screen_of(reviewer, "team/")
    Staff(tenant, "reviewer")
    assert team_view(reviewer.actor).warnings == []
    with later(days=13):
        assert team_view(reviewer.actor).warnings == ["1 case will lapse within 2 days unless it is decided."]


def test_a_personal_tenant_is_pointed_to_the_panel(db):
    owner = Staff(create_tenant("Home", personal=True), "admin")
    assert all("Needs your answer" in screen_of(owner, rest) for rest in ("queue/", "team/"))


def test_no_page_takes_more_queries_for_a_longer_queue(app, desk, reviewer):
    def queries(size):
        for number in range(size):
            app.save(f"I like green tea number {number}", subject=f"{size}")
            case = desk.case_of(hold(app, f"I like green tea in room {number}", subject=f"{size}"))
        counts = []
        for rest in ("queue/", case_path(case), "team/"):
            screen_of(reviewer, rest)
            with CaptureQueriesContext(connection) as captured:
                assert reviewer.client.get(reviewer.path(rest)).status_code == 200
            counts.append(len(captured))
        return counts

    assert queries(1) == queries(8)
