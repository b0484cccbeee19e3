import shutil
import stat
from datetime import timedelta
from io import StringIO
from uuid import UUID

import psycopg
import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection

from apps.accounts import api_keys, staff
from apps.accounts.actors import as_system
from apps.accounts.models import ApiKey, Membership, SubjectToken, User
from apps.accounts.sign_in.events import record_for_account
from apps.accounts.subject_tokens import revoke_subject_token
from apps.audit import ledger
from apps.audit.keeping import keep_log
from apps.audit.outbox.queuing import TYPES
from apps.core.scope import tenant_scope
from apps.gate.decisions import Reason, reject
from apps.gate.upkeep import set_paused
from apps.monitoring.incidents.lifecycle import add_note, delete_note, open_incident
from apps.monitoring.models import Note
from apps.retention.backup import replay, replay_subjects, replay_tenants
from apps.retention.categories import CategoryChange, change_category, get_category
from apps.retention.erasure import delete_memories
from apps.review.grounds import NEVER_KEPT
from apps.review.models import Case
from apps.webhooks import endpoints
from tests.accounts.signing_in import enrol
from tests.support.cast import App, Staff, audit_trail, tables_holding


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a backup.dump"


def restore(file, *options):
    output = run("restore", file, "--no-input", *options)
    assert "is intact" in run("verify_audit")
    return output


def delete(app, memory, subject="ada"):
    return app.ok("DELETE", f"/memories/{memory['id']}", subject=subject)


def erase(app, subject="ada"):
    return app.ok("POST", "/erasures", {"subject": subject})


def switch(app, subject, on):
    app.ok("PATCH", "/settings", {"memory_enabled": on}, subject=subject)


def test_every_action_in_the_ledger_is_replayed():
    special = {"subject.erased", "backup.started", "backup.destroyed"}

    assert {*replay_tenants.HANDLERS, *replay_subjects.HANDLERS, *special} == ledger.ACTIONS


def test_a_deletion_is_on_disk_when_it_is_answered_once_and_without_text(app):
    memory = app.save("Likes green tea", subject="ada@example.com")

    delete(app, memory, "ada@example.com")

    written = ledger.FILE.path.read_text()
    assert memory["id"] in written
    assert "green" not in written
    assert "ada@" not in written
    keep_log()
    assert ledger.FILE.path.read_text() == written


def test_the_sealer_adds_what_a_dying_process_did_not_and_what_was_lost(app, monkeypatch):
    memory = app.save("Likes green tea")
    with monkeypatch.context() as dying:
        dying.setattr(ledger, "copy_after_commit", lambda *_: None)
        delete(app, memory)
    assert list(ledger.entries()) == []

    for _ in range(2):
        keep_log()
        (entry,) = ledger.entries()
        assert (entry["object"], len(entry["tombstones"])) == (memory["id"], 1)
        ledger.FILE.path.unlink()


def test_an_unwritable_ledger_is_not_answered_with_success(app):
    memory = app.save("Likes green tea")
    ledger.FILE.path.mkdir(parents=True)

    answer = app.call("DELETE", f"/memories/{memory['id']}", subject="ada")

    assert (answer.status_code, answer.json()["code"]) == (503, "ledger_unwritable")


def test_a_restore_removes_a_deleted_statement_from_another_memorys_history(app, file, superuser):
    for drink in ("Cocoa", "Rooibos tea", "Sencha tea"):
        latest = app.save(drink, key="drink")
    run("backup", file)
    assert tables_holding(superuser, "rooibos")
    delete(app, app.save("Rooibos tea", scope="work"))

    restore(file)

    assert tables_holding(superuser, "rooibos") == set()
    assert [version["content"] for version in app.memory(latest["id"])["history"]] == ["Cocoa"]


def test_a_restore_keeps_a_memory_whose_metadata_only_grew(app, file):
    grown, changed = (
        app.save(content, metadata={"app": "shop"}) for content in ("Likes green tea", "Plays the cello")
    )
    run("backup", file)
    for memory, metadata in ((grown, {"app": "shop", "run": "7"}), (changed, {"app": "blog"})):
        app.ok("PATCH", f"/memories/{memory['id']}", {"metadata": metadata}, subject="ada")

    restore(file)

    assert app.listed() == ["Likes green tea"]


def test_a_restore_brings_back_the_backup_less_what_was_taken_away_since(app, outsider, file, superuser):
    system = as_system(app.tenant)
    app.save("Likes green tea")
    outsider.save("Grows roses")
    paused, deleted, edited = map(
        app.save, ["Plays the cello", "Collects fossils", "Enjoys long walks in Zurich"]
    )
    app.save("Drives a Volvo", key="car")
    app.save("Keeps bees", subject="bob")
    app.propose("Takes insulin daily", category="health")
    turns = [{"id": "1", "role": "user", "content": "The weather in Oslo was grey"}]
    app.ok("POST", "/turns", {"subject": "ada", "conversation": "c", "turns": turns, "extract": False})
    app.with_key("admin").ok("PUT", "/documents/refunds", {"content": "Refunds take a fortnight."})
    run("backup", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    gone = ["fossils", "Zurich", "Volvo", "bees", "insulin", "Oslo", "fortnight"]
    assert all(tables_holding(superuser, word) for word in gone)

    app.save("Likes jazz")
    set_paused(system, "ada", [paused["id"]], paused=True)
    delete(app, deleted)
    app.ok("PATCH", f"/memories/{edited['id']}", {"content": "Enjoys long walks"}, subject="ada")
    delete(app, app.save("Drives a Saab", key="car"))
    delete_memories(system, "ada", [UUID(app.save("Likes opera")["id"])], never_again=True)
    app.ok("DELETE", "/turns", subject="ada", conversation="c")
    with tenant_scope(app.tenant.id):
        case = Case.objects.get()
    reject(Staff(app.tenant, "reviewer").actor, case.id, case.version, Reason(ground=min(NEVER_KEPT)))
    app.with_key("admin").ok("DELETE", "/documents/refunds")
    erase(app, "bob")
    switch(app, "bob", on=False)
    switch(app, "newcomer", on=False)

    for _ in range(2):
        restore(file)

        assert {word: tables for word in gone if (tables := tables_holding(superuser, word))} == {}
        assert app.listed() == ["Likes green tea"]
        assert app.listed(status="paused") == ["Plays the cello"]
        assert outsider.listed() == ["Grows roses"]
        assert app.propose("Likes opera")["reasons"] == ["deleted_before"]
        assert app.propose("Collects fossils", kind="assistant")["reasons"] == ["deleted_before"]
        for subject in ("bob", "newcomer"):
            assert app.propose("Likes figs", subject=subject)["reasons"] == ["memory_off"]
        assert audit_trail(app.tenant).count("backup.restored") == 1


def test_revoked_credentials_and_removed_staff_stay_out(app, admin, reviewer, file):
    revoked, rotated, token = App.of(app.tenant), App.of(app.tenant), app.with_token()
    run("backup", file)
    successor = Staff(app.tenant, "admin")
    with tenant_scope(app.tenant.id):
        keys = {key.prefix: key.id for key in ApiKey.objects.all()}
        api_keys.revoke_api_key(admin.actor, keys[revoked.secret[:10]])
        api_keys.rotate_api_key(admin.actor, keys[rotated.secret[:10]], timedelta())
        revoke_subject_token(as_system(app.tenant), "ada", SubjectToken.objects.get().id)
        for member in Membership.objects.exclude(user=successor.user):
            staff.remove_member(successor.actor, member.id, revoke_keys=False)

    output = restore(file)

    statuses = [
        each.call("GET", "/memories", subject="ada").status_code for each in (app, revoked, rotated, token)
    ]
    assert statuses == [200, 401, 401, 401]
    assert staff.memberships_of(admin.user) == staff.memberships_of(reviewer.user) == []
    assert "lost their last admin" in output
    assert not Session.objects.exists()


def test_replaced_passwords_webhook_secrets_lifetimes_and_notes_do_not_return(admin, file, superuser):
    actor, tenant = admin.actor, admin.tenant
    with tenant_scope(tenant.id):
        kept, removed = (endpoints.add_endpoint(actor, name, "https://shop.example", TYPES) for name in "ab")
        incident = open_incident(actor)
        add_note(actor, incident.id, "Seen in Trondheim")
    run("backup", file)
    assert all(tables_holding(superuser, text) for text in (kept.secret, removed.secret, "Trondheim"))
    change_category(actor, "interest", CategoryChange(lifetime_days=7))
    record_for_account(admin.user, "staff.password_changed")
    with tenant_scope(tenant.id):
        endpoints.rotate_secret(actor, kept.id)
        endpoints.remove_endpoint(actor, removed.id)
        delete_note(actor, incident.id, Note.objects.get().id)

    assert "changepassword" in restore(file)

    assert not any(tables_holding(superuser, text) for text in (kept.secret, removed.secret, "Trondheim"))
    assert not User.objects.get().has_usable_password()
    with tenant_scope(tenant.id):
        assert get_category(actor, "interest").lifetime_days == 7


def test_a_restore_under_another_secret_key_says_that_second_factors_need_the_old_one(admin, file, settings):
    enrol(admin.client)
    run("backup", file)
    settings.SECRET_KEY = "new" * 20

    assert "1 second factor(s) were stored under another secret key" in restore(file)


def test_an_old_erasure_spares_what_the_subject_said_after_coming_back(app, file, tmp_path):
    app.save("Likes green tea")
    run("backup", file)
    erase(app)
    restore(file)
    app.save("Likes jazz")
    run("backup", tmp_path / "later")

    restore(tmp_path / "later")

    assert app.listed() == ["Likes jazz"]


def test_an_erasure_holds_when_a_later_backup_follows_an_earlier_one(app, file, tmp_path):
    app.save("Likes green tea")
    run("backup", file)
    erase(app)
    app.save("Likes jazz")
    run("backup", tmp_path / "later")
    restore(file)
    erase(app)

    restore(tmp_path / "later")

    assert app.listed() == []


def test_a_restore_needs_a_ledger_that_covers_the_backup_unless_forced(app, file, superuser):
    memory = app.save("Likes green tea")
    run("backup", file)
    delete(app, memory)
    shutil.rmtree(settings.AUDIT_DIR)
    with pytest.raises(CommandError, match="There is no ledger"):
        restore(file)

    superuser.execute("SET session_replication_role = replica; TRUNCATE audit_event, audit_seal, audit_node")
    switch(app, "bob", on=False)
    with pytest.raises(CommandError, match="does not cover"):
        restore(file)
    assert app.listed() == []

    shutil.rmtree(settings.AUDIT_DIR)
    assert "may be back" in restore(file, "--force")
    assert app.listed() == ["Likes green tea"]


def test_a_failed_restore_loses_nothing(app, file, monkeypatch):
    memory = app.save("Likes green tea")
    run("backup", file)
    delete(app, memory)
    app.save("Likes jazz")
    whole = file.read_bytes()

    for content, reason in (
        (b"notes", "not a backup"),
        (whole[:500], "pg_restore"),
        (whole[:-20], "pg_restore"),
    ):
        file.write_bytes(content)
        with pytest.raises(CommandError, match=reason):
            restore(file, "--force")
    file.write_bytes(whole)
    monkeypatch.setattr(replay.Replay, "apply", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        restore(file)

    assert app.listed() == ["Likes jazz"]
    assert "is intact" in run("verify_audit")


def test_a_restore_is_refused_while_a_server_runs_or_without_a_yes(app, file, monkeypatch):
    run("backup", file)
    monkeypatch.setattr("sys.stdin", StringIO(""))
    with pytest.raises(CommandError, match="not confirmed"):
        run("restore", file)

    parameters = connection.get_connection_params() | {"application_name": "memory-console serve"}
    with psycopg.connect(**parameters), pytest.raises(CommandError, match="stop it on every node"):
        restore(file, "--force")


def test_a_backup_overwrites_nothing_but_a_backup(db, file):
    file.write_text("my notes")

    for target in (file, file.parent, file.parent / "missing" / "backup"):
        with pytest.raises(CommandError, match=r"not a backup|Cannot write"):
            run("backup", target)

    assert file.read_text() == "my notes"
    assert "No backup" in run("backups")


def test_a_receipt_counts_the_backups_that_still_hold_the_data(app, file, tmp_path):
    app.save("Likes green tea")
    run("backup", file)
    receipt = erase(app)
    run("backup", tmp_path / "later")

    def step():
        pending = app.ok("GET", f"/receipts/{receipt['id']}")["pending"]
        return next(each for each in pending if each["code"] == "backups")

    assert not step()["done"]
    assert "1 backup, made at" in step()["detail"]
    run("backups", "--destroyed", run("backups").split()[0])
    assert step()["done"]
