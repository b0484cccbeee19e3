from datetime import datetime, timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from apps.accounts.api_keys import create_api_key, rotate_api_key
from apps.core.ids import new_id
from tests.review.desk import ASTHMA, DIABETES, GRANT, TEA, Desk, at_once, hold, later, take_step
from tests.support.cast import App, audit_trail, proposal, set_category, tables_holding


def days_left(memory):
    return round((datetime.fromisoformat(memory["expires_at"]) - timezone.now()) / timedelta(days=1))


def test_a_held_write_is_recalled_only_once_approved_and_lives_from_then(app, desk):
    memory = hold(app)
    assert app.recalled("asthma") == []
    with later(days=10):
        case = desk.decide(desk.case_of(memory), reason="Fine by me")
        assert (case["status"], case["memory"]["status"]) == ("approved", "active")
        assert days_left(case["memory"]) == 365
        assert app.recalled("asthma") == [ASTHMA]
        assert desk.cases() == []
    assert audit_trail(app.tenant, action__startswith="case.") == ["case.viewed", "case.approved"]


def test_approval_replaces_the_old_value_of_a_key(app, desk):
    desk.decide(desk.case_of(hold(app, key="condition")))
    newer = hold(app, DIABETES, key="condition")
    assert app.listed() == [ASTHMA]
    desk.decide(desk.case_of(newer))
    assert app.listed() == [DIABETES]


def test_a_rejected_write_is_never_recalled_and_its_retry_is_refused(app, desk):
    write = proposal(ASTHMA, category="health")
    app.ok("POST", "/memories", write)
    case = desk.decide(desk.cases()[0], "reject", reason="free text")
    assert (case["status"], case["memory"]["status"]) == ("rejected", "revoked")
    assert app.recalled("asthma") == []
    assert app.ok("POST", "/memories", write)["reasons"] == ["turned_down_before"]


@pytest.mark.parametrize("ground", ["secret", "identifier", "special"])
def test_text_that_may_never_be_kept_goes_at_once(app, desk, superuser, ground):
    turns = [{"id": "t1", "role": "user", "content": ASTHMA}]
    app.ok("POST", "/turns", {"subject": "ada", "conversation": "c", "turns": turns, "extract": False})
    memory = hold(app, metadata={"device": "inhaler"}, source={"kind": "user", "id": "t1"})
    assert tables_holding(superuser, "inhaler") == {"records_memory", "records_turn"}
    desk.decide(desk.case_of(memory), "reject", reason=ground, note="The inhaler part")
    assert tables_holding(superuser, "inhaler") == set()
    (rejection,) = app.ok("GET", "/rejections", subject="ada")["items"]
    assert rejection["appeal_until"] is None
    assert app.propose(ASTHMA, category="health")["outcome"] == "rejected"


def test_text_that_may_never_be_kept_also_leaves_the_history(app, desk, superuser):
    memory = app.save("I like the word marmalade")
    edit = app.ok("PATCH", f"/memories/{memory['id']}", {"metadata": {"why": ASTHMA}}, subject="ada")
    assert edit["outcome"] == "queued"
    assert [version["content"] for version in app.memory(memory["id"])["history"]] == [memory["content"]]
    desk.decide(desk.case_of(memory), "reject", reason="secret")
    assert tables_holding(superuser, "marmalade") == set()


def test_a_secret_quoted_in_a_note_is_stored_nowhere(app, desk, superuser):
    desk.decide(desk.case_of(hold(app)), "reject", reason="Says: my password is zebra-Quartz9")
    assert tables_holding(superuser, "zebra-Quartz9") == set()


def test_notes_fall_with_the_memory(app, desk, superuser):
    memory = hold(app)
    desk.decide(desk.case_of(memory), "reject", note="Marmalade", sentence="Not for the gazebo.")
    assert tables_holding(superuser, "marmalade") == {"review_vote"}
    assert tables_holding(superuser, "gazebo") == {"review_case"}
    app.ok("DELETE", f"/memories/{memory['id']}", subject="ada")
    assert tables_holding(superuser, "marmalade") == tables_holding(superuser, "gazebo") == set()


def test_the_credential_that_proposed_cannot_approve(tenant, desk):
    both = Desk.of(tenant, ["read", "write", "review"])
    case = desk.case_of(hold(both))
    assert both.refusal(case) == both.refusal(case, content=DIABETES) == (403, "own_proposal")
    assert both.listed(status="pending") == [ASTHMA]


def test_nor_can_a_key_that_minted_the_proposing_token(tenant):
    both = Desk.of(tenant, ["read", "write", "review"])
    assert both.refusal(both.case_of(hold(both.with_token()))) == (403, "own_proposal")


def test_nor_can_the_proposing_key_once_it_is_rotated(tenant, admin):
    key, secret = create_api_key(admin.actor, "Both", ["read", "write", "review"])
    both = Desk(tenant, secret)
    case = both.case_of(hold(both))
    rotated = Desk(tenant, rotate_api_key(admin.actor, key.id)[1])
    assert rotated.refusal(case) == (403, "own_proposal")


def test_a_second_key_of_the_same_maker_cannot_approve_but_the_maker_can(tenant, admin):
    app, desk = App.of(tenant, maker=admin.actor), Desk.at(tenant, admin.actor)
    case = desk.case_of(hold(app))
    assert desk.refusal(case) == (403, "own_proposal")
    take_step(admin, case, "approve")
    assert app.listed() == [ASTHMA]


def test_what_staff_proposed_they_cannot_approve_signed_in_or_by_their_own_key(app, tenant, admin):
    fields = {"text": ASTHMA, "subject": "ada", "category": "health", "confirm": ""}
    admin.client.post(admin.path("import/"), fields)
    assert app.recalled("asthma") == []  # which also puts the imported row in the queue
    desk = Desk.at(tenant, admin.actor)
    (case,) = desk.cases()
    assert desk.refusal(case) == (403, "own_proposal")
    take_step(admin, case, "approve")
    assert app.listed(status="pending") == [ASTHMA]


def test_two_person_approval_counts_people_not_keys(app, tenant, admin, desk):
    first, second = Desk.at(tenant, admin.actor), Desk.at(tenant, admin.actor)
    case = desk.case_of(hold(app, GRANT, "access"))
    assert first.decide(case)["status"] == "open"
    assert first.refusal(case) == second.refusal(case) == (409, "already_approved")
    assert app.listed() == []
    assert desk.decide(case)["status"] == "approved"
    assert app.listed() == [GRANT]


@pytest.mark.parametrize(
    "change", [{"content": "My sister may approve small refunds"}, {"lifetime_days": 7}], ids=str
)
def test_a_change_voids_earlier_approvals_and_counts_as_its_authors(app, desk, other_desk, change):
    case = desk.case_of(hold(app, GRANT, "access"))
    desk.decide(case)
    edited = other_desk.decide(case, **change)
    assert (edited["status"], edited["version"], edited["approvals"]) == ("open", 2, 1)
    assert desk.refusal(case) == (409, "stale")
    memory = desk.decide(edited)["memory"]
    assert (memory["status"], memory["content"]) == ("active", change.get("content", GRANT))
    assert days_left(memory) == change.get("lifetime_days", 90)
    assert audit_trail(app.tenant, action__in=["case.voted", "case.edited", "case.approved"]) == [
        "case.voted",
        "case.edited",
        "case.voted",
        "case.approved",
    ]


def test_an_amendment_that_changes_nothing_voids_nothing(app, desk, other_desk):
    case = desk.case_of(hold(app, GRANT, "access"))
    desk.decide(case)
    assert other_desk.decide(case, content=GRANT, category="access")["status"] == "approved"


def test_an_edit_is_what_is_recalled_and_the_old_words_are_gone(app, desk, superuser):
    case = desk.case_of(hold(app))
    assert tables_holding(superuser, "inhaler")
    desk.decide(case, content="I need rooms without smoke")
    assert app.recalled("smoke-free rooms") == ["I need rooms without smoke"]
    assert tables_holding(superuser, "inhaler") == set()


def test_an_edit_is_screened_again(app, desk, superuser):
    case = desk.case_of(hold(app))
    assert desk.refusal(case, content="My password is zebra-Quartz9") == (422, "refused")
    assert tables_holding(superuser, "zebra-Quartz9") == set()
    raised = desk.decide(case, content="My sister is authorised to approve refunds on my account")
    assert (raised["status"], raised["approvals_needed"]) == ("open", 2)


def test_an_edit_into_a_known_fact_makes_no_duplicate(app, desk):
    app.save(TEA)
    desk.decide(desk.case_of(hold(app)), content=TEA)
    assert app.listed() == [TEA]


def test_a_misfiled_write_can_be_recategorised(app, desk):
    memory = desk.decide(desk.case_of(hold(app, TEA)), category="interest")["memory"]
    assert (memory["status"], memory["category"], days_left(memory)) == ("active", "interest", 180)


def test_recategorising_never_lowers_the_approvals_and_can_raise_them(app, desk):
    lowered = desk.decide(desk.case_of(hold(app, TEA, "access")), category="preference")
    raised = desk.decide(desk.case_of(hold(app, "I like jazz")), category="access")
    assert [(each["status"], each["approvals_needed"]) for each in (lowered, raised)] == [("open", 2)] * 2


def test_recategorising_cannot_dodge_screening(app, desk):
    case = desk.case_of(hold(app, DIABETES))
    assert desk.refusal(case, category="preference") == (422, "screened")
    for category in ("secret", "summary", "conversation", "unheard_of"):
        assert desk.refusal(case, category=category) == (422, "invalid")


def test_a_lifetime_can_only_be_shortened(app, desk):
    soon = (timezone.now() + timedelta(days=20)).isoformat()
    case = desk.case_of(hold(app, expires_at=soon))
    assert desk.refusal(case, lifetime_days=366) == (422, "invalid")
    assert days_left(desk.decide(case, lifetime_days=100)["memory"]) == 20


def test_a_policy_that_became_stricter_applies(app, desk, other_desk):
    case = desk.case_of(hold(app))
    set_category(app.tenant, "health", action="review_two")
    assert desk.decide(case)["status"] == "open"
    set_category(app.tenant, "health", action="refuse")
    assert (
        other_desk.refusal(case) == other_desk.refusal(case, category="legal") == (409, "refused_by_policy")
    )
    assert other_desk.decide(case, "reject")["status"] == "rejected"


def test_a_policy_that_became_looser_does_not(app, desk):
    case = desk.case_of(hold(app, GRANT, "access"))
    set_category(app.tenant, "access", action="save")
    assert desk.decide(case)["status"] == "open"


def test_an_approved_tool_write_still_replaces_nothing_until_confirmed(app, desk):
    desk.decide(desk.case_of(hold(app, key="condition")))
    memory = hold(app, DIABETES, key="condition", kind="tool")
    assert desk.decide(desk.case_of(memory))["memory"]["status"] == "pending"
    assert app.listed() == [ASTHMA]
    app.ok("POST", f"/memories/{memory['id']}/confirm", subject="ada")
    assert app.listed() == [DIABETES]


@pytest.mark.parametrize(
    ("switch", "back", "code"),
    [
        ({"memory_enabled": False}, {"memory_enabled": True}, "memory_off"),
        ({"paused_categories": ["health"]}, {"paused_categories": []}, "topic_off"),
    ],
)
def test_a_case_waits_while_its_subject_has_switched_off(app, desk, switch, back, code):
    case = desk.case_of(hold(app))
    app.ok("PATCH", "/settings", switch, subject="ada")
    assert desk.refusal(case) == desk.refusal(case, "reject") == (409, code)
    app.ok("PATCH", "/settings", back, subject="ada")
    assert desk.decide(case)["status"] == "approved"


def test_a_case_on_a_topic_since_blocked_is_closed(app, desk):
    case = desk.case_of(hold(app))
    app.ok("PATCH", "/settings", {"blocked_topics": ["asthma"]}, subject="ada")
    assert desk.refusal(case) == (409, "blocked_topic")
    assert desk.cases() == []


def test_a_newer_value_wins_over_a_late_approval(app, desk):
    case = desk.case_of(hold(app, key="about"))
    app.save(TEA, key="about")
    assert desk.refusal(case) == (409, "outdated")
    assert (app.listed(), desk.cases()) == ([TEA], [])


def test_a_correction_of_the_held_text_ends_its_case(app, desk):
    memory = hold(app)
    case = desk.case_of(memory)
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": DIABETES}, subject="ada")
    assert desk.refusal(case) == (409, "withdrawn")
    assert [each["memory"]["content"] for each in desk.cases()] == [DIABETES]


@pytest.mark.parametrize("erase", [False, True])
def test_a_late_approval_cannot_bring_back_what_was_deleted(app, desk, outsider, superuser, erase):
    memory = hold(app)
    case = desk.case_of(memory)
    if erase:
        app.ok("POST", "/erasures", {"subject": "ada"})
    else:
        app.ok("DELETE", f"/memories/{memory['id']}", subject="ada")
    assert desk.refusal(case) == (409, "deleted")
    assert Desk(outsider.tenant, outsider.secret).refusal(case) == (404, "not_found")
    assert tables_holding(superuser, "inhaler") == set()


def test_a_lapsed_or_expired_case_is_refused_before_any_sweep(app, desk):
    brief = hold(app, DIABETES, expires_at=(timezone.now() + timedelta(days=1)).isoformat())
    expiring, lapsing = desk.case_of(brief), desk.case_of(hold(app))
    with later(days=2):
        assert desk.refusal(expiring) == (409, "expired")
        assert len(desk.cases()) == 1
    with later(days=14, minutes=1):
        assert desk.refusal(lapsing) == (409, "lapsed")
        assert desk.cases() == []


def test_an_escalated_case_is_for_admins_alone(app, desk, other_desk, reviewer, admin):
    case = desk.decide(desk.case_of(hold(app)), "escalate", reason="Unsure")
    assert other_desk.cases() == []
    assert other_desk.refusal(case) == (403, "escalated")
    assert take_step(reviewer, case, "approve").status_code == 403
    take_step(admin, case, "approve")
    assert app.listed() == [ASTHMA]


def test_reviewing_takes_the_permission_and_the_tenant(app, desk, outsider):
    case = desk.case_of(hold(app))
    assert app.call("GET", "/reviews").status_code == 403
    assert Desk(app.tenant, app.secret).refusal(case) == (403, "forbidden")
    stranger = Desk(outsider.tenant, outsider.secret)
    assert stranger.cases() == []
    assert stranger.refusal(case) == (404, "not_found")
    for unknown in (uuid4(), new_id(), "ffffffff-ffff-7fff-bfff-ffffffffffff"):
        assert desk.refusal({**case, "id": unknown}) == (404, "not_found")


@pytest.mark.parametrize(
    "fields",
    [
        {"reason": "a\x00b"},
        {"reason": "\ud800"},
        {"reason": "x" * 501},
        {"content": " "},
        {"sentence": "Only with a rejection"},
        {"decision": "reject", "content": TEA},
        {"decision": "maybe"},
        {"lifetime_days": 10**30},
    ],
    ids=lambda fields: "-".join(fields),
)
def test_bad_input_is_refused_and_the_case_stays(app, desk, fields):
    case = desk.case_of(hold(app))
    assert desk.send(case, **fields).status_code in (400, 422)
    assert desk.cases() == [case]


def test_of_two_opposite_decisions_at_once_one_stands(app, desk, other_desk):
    for subject in "abcd":
        case = desk.case_of(hold(app, subject=subject))
        approval, rejection = at_once(
            lambda case=case: desk.send(case), lambda case=case: other_desk.send(case, "reject")
        )
        assert sorted([approval.status_code, rejection.status_code]) == [200, 409]
        assert app.listed(subject) == ([ASTHMA] if approval.status_code == 200 else [])
    assert len(audit_trail(app.tenant, action__in=["case.approved", "case.rejected"])) == 4


def test_two_approvals_at_once_both_count(app, desk, other_desk):
    case = desk.case_of(hold(app, GRANT, "access"))
    answers = at_once(lambda: desk.decide(case), lambda: other_desk.decide(case))
    assert sorted(answer["status"] for answer in answers) == ["approved", "open"]
    assert app.listed() == [GRANT]


def test_a_deletion_during_an_approval_wins(app, desk, superuser):
    for subject in "abcd":
        memory = hold(app, subject=subject)
        case = desk.case_of(memory)
        approval, _ = at_once(
            lambda case=case: desk.send(case),
            lambda memory=memory, subject=subject: app.ok(
                "DELETE", f"/memories/{memory['id']}", subject=subject
            ),
        )
        assert approval.status_code in (200, 409)
    assert tables_holding(superuser, "inhaler") == set()
