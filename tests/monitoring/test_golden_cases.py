from datetime import timedelta
from uuid import UUID

import pytest
import time_machine
from django.utils import timezone

from apps.accounts.models import Tenant
from apps.accounts.staff_looks import look_at
from apps.core.errors import Invalid, NotFound
from apps.monitoring.alerts import open_alerts
from apps.monitoring.golden.cases import add_invented_case, add_real_case, change_invented_case, get_case
from apps.monitoring.golden.inputs import Asking, InventedCase
from apps.monitoring.jobs import rerun_golden_cases
from apps.monitoring.ranking import set_weights
from apps.recall.weights import Weights
from apps.records.index_cache import cached_subjects
from tests.monitoring.traffic import stored
from tests.support.cast import Staff, audit_trail, set_category, tables_holding

TEA = {"content": "Likes green tea", "expect": "wanted"}


def invented(*memories, query="Which tea does she like?"):
    return InventedCase(name="Tea", query=query, memories=memories)


def row_counts(superuser):
    tables = superuser.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
    return {name: superuser.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


@pytest.fixture
def real(admin, app):
    wanted, unwanted = (UUID(app.save(each)["id"]) for each in ("Likes green tea", "Plays chess"))
    reader = look_at(admin.actor, "ada", "A complaint")
    return add_real_case(reader, Asking(query="Which tea, Zebulon?", limit=1), wanted, unwanted, None)


def test_invented_memories_meet_the_real_gate_and_filters(admin):
    unwanted = [
        {"content": "Likes mint tea", "key": "tea", "age_days": 9},
        {"content": "Has asthma and drinks tea for it", "category": "health"},
        {"content": "The tea shop password is hunter2", "category": "secret"},
        {"content": "Is planning a tea party", "category": "project", "age_days": 200},
        {"content": "Wants tea at meetings", "scope": "work"},
    ]
    memories = [*({**each, "expect": "unwanted"} for each in unwanted), TEA | {"key": "tea"}]

    case = add_invented_case(admin.actor, invented(*memories))

    assert case.verdict == "passed"
    assert [each[3] for each in case.placings] == [
        "replaced",
        "held",
        "rejected",
        "expired",
        "other_scope",
        "",
    ]


def test_a_run_leaves_no_row_and_no_cache_entry_behind(admin, superuser):
    held = {"content": "Has asthma", "category": "health", "expect": "unwanted"}
    case = add_invented_case(admin.actor, invented(TEA, held))
    before, cached = row_counts(superuser), cached_subjects()

    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        rerun_golden_cases()

    assert get_case(admin.actor, case.id).ran_at > case.ran_at
    assert row_counts(superuser) == before
    assert cached_subjects() <= cached


def test_cases_rerun_after_a_change_of_policy_or_ranking_and_not_otherwise(admin):
    case = add_invented_case(admin.actor, invented(TEA, query="What does she drink?"))

    def verdict_and_alerts():
        rerun_golden_cases()
        return get_case(admin.actor, case.id).verdict, [alert.kind for alert in open_alerts(admin.tenant)]

    assert verdict_and_alerts() == ("passed", [])
    assert get_case(admin.actor, case.id).ran_at == case.ran_at
    set_category(admin.tenant, "preference", action="review")
    assert verdict_and_alerts() == ("failed", ["golden_failing"])
    set_category(admin.tenant, "preference", action="save")
    assert verdict_and_alerts() == ("passed", [])
    set_weights(admin.actor, Weights(min_meaning=1))
    assert verdict_and_alerts() == ("failed", ["golden_failing"])


def test_weights_are_stored_as_differences_and_reach_recall(admin, app):
    app.save("Likes green tea")
    admin.client.post(admin.path("ranking/"), Weights(words=2).model_dump() | {"step": "apply"})

    assert stored(admin.tenant, Tenant)[0].ranking == {"words": 2}
    assert app.recall("green tea")["items"][0]["why"]["words"] == 2
    assert audit_trail(admin.tenant).count("ranking.changed") == 1
    too_big = Weights().model_dump() | {"words": 6, "step": "apply"}
    assert admin.client.post(admin.path("ranking/"), too_big).status_code == 422


def test_an_edited_case_is_run_again_and_must_expect_something(admin):
    case = add_invented_case(admin.actor, invented(TEA))
    assert TEA["content"] in admin.client.get(admin.path(f"golden-cases/{case.id}/edit/")).text

    assert (
        change_invented_case(admin.actor, case.id, invented(TEA | {"expect": "unwanted"})).verdict == "failed"
    )
    with pytest.raises(Invalid):
        change_invented_case(admin.actor, case.id, invented(TEA | {"expect": "either"}))
    admin.client.post(admin.path(f"golden-cases/{case.id}/delete/"))
    assert open_alerts(admin.tenant) == []


def test_a_real_case_copies_no_memory_and_is_read_only_with_a_reason(admin, real, superuser):
    colleague = Staff(admin.tenant, "admin")
    pages = ["golden-cases/", *(f"golden-cases/{real.id}/{rest}" for rest in ("", "edit/", "delete/"))]

    assert real.verdict == "passed"
    assert tables_holding(superuser, "green tea") == {"records_memory"}
    assert "Zebulon" in admin.client.get(admin.path(pages[1])).text
    seen = "".join(colleague.client.get(colleague.path(each)).text for each in pages)
    assert "Zebulon" not in seen
    assert "green tea" not in seen


@pytest.mark.parametrize("gone", ["subject", "wanted_id", "unwanted_id"])
def test_a_real_case_goes_with_its_subject_or_either_memory(app, real, superuser, gone):
    assert "Zebulon" in app.call("GET", "/export", subject="ada").text

    if gone == "subject":
        app.ok("POST", "/erasures", {"subject": "ada"})
    else:
        app.ok("DELETE", f"/memories/{getattr(real, gone)}", subject="ada")

    assert tables_holding(superuser, "Zebulon") == set()


def test_a_subjects_own_choice_does_not_fail_a_real_case(admin, app, real):
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="ada")
    admin.client.post(admin.path("golden-cases/run/"))

    assert get_case(admin.actor, real.id).verdict == "skipped"


def test_a_real_case_cannot_name_another_subjects_memory(admin, app):
    app.save("Likes green tea")
    bobs = app.save("Likes jazz", subject="bob")["id"]

    with pytest.raises(NotFound):
        add_real_case(look_at(admin.actor, "ada", "A complaint"), Asking(query="Music?"), bobs, None, None)
