import re
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.audit.models import Event
from apps.core.scope import tenant_scope
from tests.importing.samples import HELD, MEM0, SECRET, Importer
from tests.support.cast import tables_holding

MIXED = f"subject,content,colour\nada,Likes green tea,red\nada,{HELD},\nada,{SECRET},\n"


@pytest.fixture
def run(tenant, tmp_path):
    return Importer(tmp_path)


def later(days):
    return time_machine.travel(timezone.now() + timedelta(days))


def memories(app):
    return app.ok("GET", "/export", subject="ada")["memories"]


def test_each_row_passes_the_gate_and_refused_text_goes_nowhere(run, app, superuser):
    output = run(MIXED)
    assert "1 saved, 1 held, 1 refused" in output
    assert "Refused line 4: It contains a password or code." in output
    assert "not imported: colour" in output
    assert "walrus" not in output
    assert tables_holding(superuser, "green tea")
    assert not tables_holding(superuser, "walrus")
    with tenant_scope(app.tenant.id):
        counts = Event.objects.get(action="import.finished").details
    assert counts == {"format": "csv", "saved": 1, "held": 1, "refused": 1, "duplicate": 0, "skipped": 0}


def test_a_source_id_finds_its_memory(run, app):
    run(MEM0)
    app.save("Likes green tea")
    assert app.listed(source_id=MEM0[0]["id"]) == ["Prefers window seats"]


def test_running_again_changes_nothing(run, app):
    table = MIXED.replace("colour", "key") + "ada,Uses the basic plan,plan\nada,Uses the team plan,plan\n"
    run(table)
    before = memories(app)
    assert sorted(each["status"] for each in before) == ["active", "active", "pending", "superseded"]
    with later(3):
        assert "0 saved, 0 held, 2 refused, 3 already there" in run(table)
        assert memories(app) == before


def test_running_again_brings_back_nothing_deleted_erased_or_expired(run, app):
    table = "subject,content\nada,Likes green tea\nbob,Likes jazz\ncy,Likes chess\n"
    assert "3 saved" in run(table)
    app.ok("DELETE", f"/memories/{memories(app)[0]['id']}", subject="ada")
    app.ok("POST", "/erasures", {"subject": "bob"})
    with later(366):
        assert "0 saved, 0 held, 3 refused" in run(table)
        call_command("sweep")
        assert "0 saved, 0 held, 3 refused" in run(table)
    with later(400):
        call_command("sweep")
        assert app.listed("cy", status="revoked") == []
        assert "0 saved, 0 held, 3 refused" in run(table)


def test_held_rows_wait_until_their_subject_is_active(run, app):
    run(MIXED)
    reviews = app.with_key("review")
    with later(20):
        call_command("sweep")
        assert reviews.ok("GET", "/reviews")["items"] == []
        app.recall("tea")
        assert [case["memory"]["content"] for case in reviews.ok("GET", "/reviews")["items"]] == [HELD]


@pytest.mark.parametrize("batch", [1, 1_000])
def test_a_dry_run_stores_nothing_and_counts_as_the_real_run_does(run, superuser, monkeypatch, batch):
    monkeypatch.setattr("apps.importing.service.MAX_BATCH", batch)
    table = (
        f"subject,content,key,date\nada,Likes green tea,,\nada,{HELD},,\nada,likes green tea.,,\n"
        f"ada,{HELD},,\nbob,Likes green tea,,\n"
        "ada,Uses the team plan,plan,2026-05-01\nada,Uses the basic plan,plan,2026-01-01\n"
    )
    counts = "3 saved, 1 held, 1 refused, 2 already there"
    assert counts in run(table, "--dry-run")
    assert not tables_holding(superuser, "green tea") | tables_holding(superuser, "import.finished")
    assert counts in run(table)
    assert tables_holding(superuser, "green tea")


def test_an_exports_live_memories_arrive_with_all_their_fields(run, app, outsider):
    fields = {"scope": "design", "metadata": {"team": ["web"]}, "confidence": 0.6, "importance": 0.9}
    fields |= {
        "observed_at": "2026-02-03T04:05:06Z",
        "expires_at": (timezone.now() + timedelta(9)).isoformat(),
    }
    app.save("Uses a light theme", key="theme", scope="design", observed_at="2026-01-01T00:00:00Z")
    app.save("Uses a dark theme", key="theme", **fields)
    paused = app.save("Likes green tea", kind="assistant", category="interest")
    app.ok("POST", f"/memories/{paused['id']}/pause", subject="ada")
    app.propose(HELD, category="health")
    export = app.ok("GET", "/export", subject="ada")

    assert "not imported" not in run(export, tenant="Birch")

    def portable(rows):
        local = {"id", "created_at", "renewed_at"}
        return {row["content"]: {name: row[name] for name in row.keys() - local} for row in rows}

    live = [row for row in export["memories"] if row["status"] in ("active", "paused")]
    assert (len(live), len(export["memories"])) == (2, 4)
    assert portable(memories(outsider)) == portable(live)


def test_what_was_switched_off_arrives_paused(run, app, outsider):
    app.save("Likes green tea")
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="ada")
    run(app.ok("GET", "/export", subject="ada"), tenant="Birch")
    assert outsider.listed(status="paused") == ["Likes green tea"]


def test_malformed_rows_are_named_and_set_the_exit_status(run, app):
    with pytest.raises(CommandError) as stopped:
        run("subject,content,category\nada,Likes jazz,Interest\n,Likes jam,\nada,Likes rye,hobby\n")
    assert stopped.value.returncode == 3
    assert "line 3: subject:" in run.output
    assert "line 4: category: Choose one of" in run.output
    assert app.listed() == ["Likes jazz"]


@pytest.mark.parametrize(
    ("rest", "arguments", "message"),
    [
        ("ada,Likes jam,01/02/2026\n", [], r"line 3.*--date-order"),
        ('ada,"Likes j', [], "cut short"),
        ("", ["--category", "hobby"], "Choose one of"),
        ("", ["--tenant", "Acmee"], "Tenants: Acme.*create_key"),
    ],
)
def test_nothing_is_imported_until_the_whole_can_be(run, app, monkeypatch, rest, arguments, message):
    monkeypatch.setattr("apps.importing.service.MAX_BATCH", 1)
    table = "subject,content,date\nada,Likes jazz,\n"
    with pytest.raises(CommandError, match=message):
        run(table + rest, *arguments)
    assert app.listed() == []
    assert "1 saved" in run(table)


def test_subjects_that_take_turns_keep_their_order_and_refusals_keep_the_files(run, app):
    rows = [f"zoe,{SECRET},", "zoe,Uses the basic plan,plan", f"ada,{SECRET},", "ada,Uses the team plan,plan"]
    rows += ["zoe,Uses the team plan,plan", "ada,Uses the basic plan,plan"]

    output = run("\n".join(["subject,content,key", *rows]))

    assert re.findall(r"Refused line (\d+)", output) == ["2", "4"]
    assert (app.listed("zoe"), app.listed("ada")) == (["Uses the team plan"], ["Uses the basic plan"])
