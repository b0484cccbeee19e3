from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from apps.accounts.staff_looks import look_at
from apps.accounts.subject_tokens import start_visit, visitor
from apps.core.inventory import OnErasure, holdings
from apps.records.index_cache import cached_subjects
from apps.retention.erasure import erase_subject
from apps.retention.sweep.runs import sweep
from tests.support.cast import audit_trail, tables_holding
from tests.support.talk import batch, run_worker, talk


def erase(app, subject="ada", **fields):
    return app.ok("POST", "/erasures", {"subject": subject, **fields})


def delete(app, memory, subject="ada", **query):
    return app.ok("DELETE", f"/memories/{memory['id']}", subject=subject, **query)


def test_erasing_one_subject_leaves_the_other(app):
    for content in ("I like tea", "I like long walks", "I prefer short answers"):
        app.save(content)
    for content in ("I like tea", "I like jazz"):
        app.save(content, subject="bob")

    assert erase(app)["counts"]["memories"] == 3
    assert app.listed() == []
    assert app.listed("bob") == ["I like tea", "I like jazz"]


def test_deleting_a_memory_takes_its_history_along(app, superuser):
    memory = app.save("I like rooibos tea")
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": "I like sencha tea"}, subject="ada")
    assert tables_holding(superuser, "rooibos")

    counts = delete(app, memory)["counts"]

    assert (counts["memories"], counts["earlier_versions"]) == (1, 1)
    assert tables_holding(superuser, "rooibos") == tables_holding(superuser, "sencha") == set()
    assert audit_trail(app.tenant).count("memory.deleted") == 1


def test_deleted_words_leave_another_memorys_history_and_the_rest_of_it_stays(app, superuser):
    for drink in ("Cocoa", "Rooibos tea", "Sencha tea"):
        latest = app.save(drink, key="drink")
    again = app.save("Rooibos tea", scope="work")
    at_home = app.save("Rooibos tea", scope="home")

    def history():
        return [version["content"] for version in app.memory(latest["id"])["history"]]

    delete(app, again)
    assert history() == ["Rooibos tea", "Cocoa"]
    counts = delete(app, at_home)["counts"]

    assert (counts["memories"], counts["earlier_versions"]) == (1, 1)
    assert history() == ["Cocoa"]
    assert tables_holding(superuser, "rooibos") == set()


def test_an_export_holds_one_subjects_rows(app):
    app.save("I like tea", key="drink")
    app.save("I like jazz", subject="bob")

    export = app.ok("GET", "/export", subject="ada")

    assert (export["format"], export["subject"]) == ("memory-console/1", "ada")
    assert [(memory["content"], memory["key"]) for memory in export["memories"]] == [("I like tea", "drink")]
    assert "subject.exported" in audit_trail(app.tenant)


@pytest.mark.parametrize("body", [{}, {"subject": ""}, {"subject": " "}, {"subject": None}])
def test_an_erasure_without_a_subject_is_refused(app, body):
    app.save("I like tea")

    assert app.call("POST", "/erasures", body).status_code == 422
    assert app.listed() == ["I like tea"]


@pytest.mark.parametrize("subject", ["nobody", "%", "*", "ADA"])
def test_an_unknown_subject_gets_a_receipt_of_zeros(app, subject):
    app.save("I like tea")

    assert set(erase(app, subject)["counts"].values()) == {0}
    assert app.listed() == ["I like tea"]


def test_only_a_key_with_the_permission_erases_and_only_in_its_tenant(app, outsider):
    memory = app.save("I like tea")

    for caller in (app.with_key("read", "write"), app.with_token()):
        assert caller.call("POST", "/erasures", {"subject": "ada"}).status_code == 403
    assert app.with_token().call("GET", "/export").status_code == 403
    assert erase(outsider)["counts"]["memories"] == 0
    for caller, subject in ((outsider, "ada"), (app, "bob"), (app.with_token("bob"), "bob")):
        assert caller.call("DELETE", f"/memories/{memory['id']}", subject=subject).status_code == 404
    assert app.listed() == ["I like tea"]


def test_after_an_erasure_a_marker_is_in_no_table(app, admin, superuser):
    who = "quokka@example.com"
    memory = app.save(
        "I like quokka tea", subject=who, key="quokka", scope="quokka", metadata={"pet": "quokka"}
    )
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": "I like quokka coffee"}, subject=who)
    assert app.propose("I have a quokka allergy", subject=who, category="health")["outcome"] == "queued"
    talk(app, "I love quokka photos.", subject=who, conversation="quokka")
    app.ok("PATCH", "/settings", {"blocked_topics": ["quokka races"]}, subject=who)
    app.ok("POST", "/subject-tokens", {"subject": who, "name": "quokka"})
    app.recall("quokka", subject=who)
    look_at(admin.actor, who, "Asked about a quokka")
    assert len(tables_holding(superuser, "quokka")) >= 5

    erase(app, who, reference=who)

    assert tables_holding(superuser, "quokka") == set()


def test_nothing_ties_the_audit_log_to_the_subject_afterwards(app, superuser):
    app.save("I like tea")
    old_id, digest, created_at = superuser.execute(
        "SELECT id, digest, created_at FROM accounts_subject"
    ).fetchone()

    erase(app)

    assert "audit_event" in tables_holding(superuser, str(old_id))
    unlinked = {each.model._meta.db_table for each in holdings() if each.on_erasure is OnErasure.UNLINKED}
    assert tables_holding(superuser, str(old_id)) <= unlinked - {"records_tombstone", "retention_receipt"}
    assert tables_holding(superuser, digest.hex()) == {"accounts_subject"}
    assert superuser.execute("SELECT created_at <> %s FROM accounts_subject", [created_at]).fetchone() == (
        True,
    )
    app.save("I like jazz")
    assert [each["action"] for each in app.ok("GET", "/export", subject="ada")["audit_events"]] == [
        "memory.saved"
    ]


def test_off_stays_off(app):
    switches = {"memory_enabled": False, "paused_categories": ["health"], "max_lifetime_days": 9}
    app.ok("PATCH", "/settings", switches, subject="ada")

    erase(app)
    erase(app)

    assert app.ok("GET", "/settings", subject="ada").items() >= switches.items()
    assert app.propose("I like tea")["reasons"] == ["memory_off"]


def test_tokens_panel_visits_and_cached_vectors_die_with_the_subject(app):
    app.save("I like tea")
    token = app.with_token()
    visit = start_visit(app.ok("POST", "/panel-links", {"subject": "ada"})["url"].split("/")[-2])
    subject_id = visitor(visit).subject_id
    assert token.recalled("tea")
    assert subject_id in cached_subjects()

    erase_subject(visitor(visit), None)

    assert token.call("GET", "/memories").status_code == 401
    assert visitor(visit) is None
    assert subject_id not in cached_subjects()


def test_an_import_does_not_undo_an_erasure_but_the_subject_may_start_again(app):
    app.save("I like tea")
    erase(app)
    erase(app)

    assert app.propose("I like tea", kind="import")["reasons"] == ["deleted_before"]
    assert app.propose("I like tea", kind="assistant")["outcome"] == "saved"


def test_neither_a_queued_job_nor_a_resent_turn_undoes_an_erasure(app, superuser):
    turns = batch("I live in Oslo.")
    app.ok("POST", "/turns", turns)
    assert tables_holding(superuser, "Oslo")

    erase(app)
    run_worker()
    app.ok("POST", "/turns", turns)
    talk(app, "hi")

    assert tables_holding(superuser, "Oslo") == set()


def test_writes_that_race_an_erasure_are_either_erased_or_kept_whole(app):
    app.save("I like tea")

    def act(number):
        try:
            if number % 3 == 1:
                return erase(app)["counts"]["memories"]
            app.save(f"I like tea number {number}", key=f"tea-{number}")
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        erased = sum(pool.map(act, range(12)))

    assert erased + len(app.listed()) == 9


def test_a_deleted_memory_is_not_guessed_again_but_can_be_stated_again(app):
    delete(app, app.save("I like tea"))

    assert app.recalled("tea") == []
    assert app.propose("I like tea", kind="assistant")["reasons"] == ["deleted_before"]
    assert app.propose("I like tea")["outcome"] == "saved"


def test_never_again_keeps_out_even_a_statement(app):
    delete(app, app.save("I like tea"), never_again="true")

    assert app.propose("I like tea")["reasons"] == ["deleted_before"]


def test_a_text_that_another_live_memory_holds_is_not_blocked(app):
    app.save("I like tea", scope="home")
    delete(app, app.save("I like tea", scope="work"), never_again="true")

    assert app.propose("I like tea", scope="home", kind="assistant")["outcome"] == "duplicate"


def test_a_withdrawn_write_loses_its_case_and_can_be_proposed_again(app, superuser):
    held = {"content": "I have asthma", "category": "health", "kind": "assistant"}

    assert delete(app, app.propose(**held)["memory"])["counts"]["cases"] == 1
    delete(app, app.propose(**held)["memory"], never_again="true")

    assert app.propose(**held)["outcome"] == "rejected"
    assert tables_holding(superuser, "asthma") == set()


def test_deleting_takes_along_an_expired_copy_of_the_same_words(app, superuser, time_machine):
    app.save("I like rooibos tea")
    time_machine.move_to(timezone.now() + timedelta(days=366))
    sweep()

    delete(app, app.save("I like rooibos tea"))

    assert tables_holding(superuser, "rooibos") == set()


def test_a_deletion_names_the_memories_that_it_had_replaced(app, superuser):
    ids = [app.save(f"I like {drink}", key="drink")["id"] for drink in ("tea", "coffee", "cocoa")]

    delete(app, {"id": ids[-1]})

    logged = "SELECT jsonb_array_elements_text(details -> 'versions') FROM audit_event"
    assert {version for (version,) in superuser.execute(logged)} == set(ids[:2])
