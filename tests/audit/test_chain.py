import threading
from datetime import timedelta
from io import StringIO

import psycopg
import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from apps.accounts.actors import as_system
from apps.audit import events
from apps.audit.chain import checkpoints, sealing
from apps.audit.chain.models import Seal
from apps.audit.keeping import keep_log
from apps.core.scope import tenant_scope
from apps.retention.sweep.runs import sweep
from memory_console.database import login_connection
from tests.support.cast import audit_trail

INSERT = (
    "INSERT INTO audit_event ({}at, tenant_id, action, actor_kind, details)"
    " VALUES ({}now(), gen_random_uuid(), 'memory.saved', 'system', '{{}}')"
)
NTH = "(SELECT id FROM audit_event ORDER BY id OFFSET {} LIMIT 1)"
LAST_SEAL = "(SELECT max(number) FROM audit_seal)"


def verify(*options):
    output = StringIO()
    call_command("verify_audit", *options, stdout=output)
    return output.getvalue()


def write(tenant, count=3):
    with tenant_scope(tenant.id):
        for number in range(count):
            events.record(as_system(tenant), "recall.served", returned=number)


@pytest.fixture
def log(tenant, superuser):
    """Three seals, with an unused id after each batch."""
    for _ in range(3):
        write(tenant)
        superuser.execute("SELECT nextval(pg_get_serial_sequence('audit_event', 'id'))")
        keep_log()
    assert "10 events under 3 seals" in verify()


def unguarded(superuser, statements):
    superuser.execute(f"SET session_replication_role = replica; {statements}; RESET session_replication_role")


@pytest.mark.parametrize("table", ["audit_event", "audit_seal"])
def test_the_database_refuses_to_change_the_log_even_for_a_superuser(log, superuser, table):
    for statement in (f"UPDATE {table} SET at = now()", f"DELETE FROM {table}", f"TRUNCATE {table}"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="append-only"):
            superuser.execute(statement)

    assert "is intact" in verify()


TAMPERING = {
    "altered action": (f"UPDATE audit_event SET action = 'x' WHERE id = {NTH.format(5)}", "altered"),
    "altered details": (f"UPDATE audit_event SET details = '{{}}' WHERE id = {NTH.format(5)}", "altered"),
    "altered time": (f"UPDATE audit_event SET at = at + '1 us' WHERE id = {NTH.format(0)}", "altered"),
    "reordered": (
        f"UPDATE audit_event SET details = jsonb_build_object('returned', 1 - (details ->> 'returned')::int)"
        f" WHERE id IN ({NTH.format(1)}, {NTH.format(2)})",
        "reordered",
    ),
    "removed": (f"DELETE FROM audit_event WHERE id = {NTH.format(5)}", "removed from"),
    "slipped into a gap": (INSERT.format("id, ", f"{NTH.format(3)} + 1, "), "inserted among"),
    "put in front": (INSERT.format("id, ", "-1, "), "before the start"),
    "put far ahead": (INSERT.format("id, ", "9e15, "), "never gave out"),
    "tail cut": (
        f"DELETE FROM audit_event WHERE id > (SELECT after FROM audit_seal WHERE number = {LAST_SEAL});"
        f"DELETE FROM audit_seal WHERE number = {LAST_SEAL}",
        "cut from the log",
    ),
    "start cut": (
        f"DELETE FROM audit_event WHERE id <= {NTH.format(3)}; DELETE FROM audit_seal WHERE number = 1",
        "not by trimming",
    ),
    "trim forged": (f"UPDATE audit_seal SET trimmed_seal = 1 WHERE number = {LAST_SEAL}", "not signed"),
    "emptied": ("TRUNCATE audit_event, audit_seal, audit_node", "cut from the log"),
}


@pytest.mark.parametrize(("statements", "finding"), TAMPERING.values(), ids=TAMPERING)
def test_tampering_is_found_and_sealing_on_does_not_hide_it(log, tenant, superuser, statements, finding):
    unguarded(superuser, statements)

    for _ in range(2):
        with pytest.raises(CommandError, match=finding):
            verify("--replace-lost-checkpoints")
        write(tenant)
        keep_log()


def test_a_chain_rewritten_with_the_servers_own_key_differs_from_the_checkpoints(
    log, superuser, settings, tmp_path
):
    unguarded(superuser, "UPDATE audit_event SET action = 'x'; TRUNCATE audit_seal, audit_node")
    real, settings.AUDIT_DIR = settings.AUDIT_DIR, tmp_path
    keep_log()
    assert "is intact" in verify()
    settings.AUDIT_DIR = real

    with pytest.raises(CommandError, match="differs from its checkpoint"):
        verify()


@pytest.mark.parametrize("kept", [[], [0, 1], [0, 2, 3]], ids=["all", "last", "middle"])
def test_deleted_checkpoints_are_reported_until_the_operator_replaces_them(log, tenant, superuser, kept):
    lines = checkpoints.FILE.path.read_bytes().splitlines(keepends=True)
    checkpoints.FILE.path.write_bytes(b"".join(lines[number] for number in kept))
    write(tenant)
    keep_log()

    with pytest.raises(CommandError, match="missing or unreadable"):
        verify()

    assert "is intact" in verify("--replace-lost-checkpoints")
    assert superuser.execute("SELECT FROM audit_event WHERE action = 'audit.checkpoints_replaced'").rowcount


def test_half_a_line_left_by_a_crash_is_no_fault(log, tenant):
    with checkpoints.FILE.path.open("ab") as file:
        file.write(b'{"number":')
    assert "is intact" in verify()
    assert "is intact" in verify()


def test_a_transaction_that_commits_late_is_sealed_too(tenant, monkeypatch):
    monkeypatch.setattr(sealing, "PATIENCE_SECONDS", 0.05)
    keep_log()
    with login_connection() as slow, slow.transaction():
        slow.execute(INSERT.format("", ""))
        write(tenant)
        keep_log()
    keep_log()

    assert "5 events under 2 seals, 0 newer" in verify()


def test_sealers_and_writers_may_run_at_once(tenant):
    def repeat(step):
        for _ in range(15):
            step()
        connection.close()

    steps = [keep_log, keep_log, lambda: write(tenant), lambda: write(tenant)]
    threads = [threading.Thread(target=repeat, args=[step]) for step in steps]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    keep_log()

    assert "intact: 91 events" in verify()


def test_a_node_with_a_folder_of_its_own_catches_up_from_the_database(log, settings, tmp_path):
    first = checkpoints.FILE.path.read_bytes()
    settings.DATA_DIR, settings.AUDIT_DIR = tmp_path, tmp_path / "audit"

    keep_log()

    assert checkpoints.FILE.path.read_bytes() == first
    assert "is intact" in verify()


def test_the_log_is_intact_after_an_erasure(app):
    app.save("Likes green tea")
    keep_log()
    app.ok("POST", "/erasures", {"subject": "ada"})
    keep_log()

    assert "is intact" in verify()


def test_the_sweep_trims_only_what_is_past_the_audit_period(log, tenant, settings):
    start = timezone.now()
    with time_machine.travel(start + timedelta(100)):
        write(tenant, 2)
        keep_log()
    with time_machine.travel(start + timedelta(settings.AUDIT_DAYS - 1)):
        sweep()
        assert len(audit_trail(tenant)) == 12
    with time_machine.travel(start + timedelta(settings.AUDIT_DAYS + 2)):
        sweep()
        assert len(audit_trail(tenant)) == 2
        assert "is intact" in verify()
    with time_machine.travel(start + timedelta(3 * settings.AUDIT_DAYS)):
        sweep()
        assert audit_trail(tenant) == []
        assert "is intact" in verify()


def test_a_back_dated_seal_does_not_get_events_trimmed(log, tenant, superuser):
    unguarded(superuser, "UPDATE audit_seal SET at = '2001-01-01'")

    sweep()

    assert len(audit_trail(tenant)) == 10
    assert Seal.objects.count() == 4
