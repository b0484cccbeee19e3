"""Walks every address of the panel: as strangers, and with little and with much to show."""

from collections import Counter

import psycopg
import pytest
from django.test import Client
from django.urls import reverse

from apps.core.scope import tenant_scope
from apps.panel.urls import urlpatterns
from apps.records.models import Conflict, Turn
from tests.panel.visitor import Visitor
from tests.review.desk import Desk, hold
from tests.support.cast import proposal
from tests.support.talk import send

PRIVATE = "zither"
WITHOUT_A_VISIT = {"enter", "sign_out", "signed_out", "other_visit"}
TAKE_IDS = {"delete", "move"}


@pytest.fixture
def addresses(app, tenant):
    """Each guarded address, naming Ada's things, with fields that would change them."""
    memory = app.save(f"Owns a {PRIVATE}")
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": f"Plays the {PRIVATE}"}, subject="ada")
    app.save("Lives in Austin")
    app.save("Lives in Denver")
    app.recall(PRIVATE)
    send(app, f"How do I tune a {PRIVATE}?", extract=False)
    rejected, desk = hold(app, f"My asthma stops me playing the {PRIVATE}"), Desk.at(tenant)
    desk.decide(desk.case_of(rejected), "reject", reason="not_needed")
    with tenant_scope(tenant.id):
        ids = {"conflict_id": Conflict.objects.get().id, "turn_id": Turn.objects.get().id}
    ids["version_id"] = app.memory(memory["id"])["history"][0]["id"]
    ids["token_id"] = app.ok("POST", "/subject-tokens", {"subject": "ada", "name": PRIVATE})["id"]
    found = {}
    for pattern in urlpatterns:
        if pattern.name not in WITHOUT_A_VISIT:
            ids["memory_id"] = (rejected if pattern.name == "appeal" else memory)["id"]
            arguments = {name: ids[name] for name in pattern.pattern.converters}
            query = {"ids": memory["id"]} if pattern.name in TAKE_IDS else None
            url = reverse(f"panel:{pattern.name}", kwargs=arguments, query=query)
            found[pattern.name] = (url, bool(arguments or query))
    return found, {
        "ids": memory["id"],
        "action": "pause",
        "content": "Changed",
        "keep": "both",
        "memory": "off",
    }


def held_about_ada(app):
    export = app.ok("GET", "/export", subject="ada")
    return {name: rows for name, rows in export.items() if name not in ("audit_events", "exported_at")}


def test_with_no_visit_nothing_is_shown_or_changed(app, admin, addresses):
    found, fields = addresses
    before = held_about_ada(app)
    assert PRIVATE in str(before)
    for client in (Client(), admin.client):
        for name, (url, _) in found.items():
            responses = [client.get(url), client.post(url, fields | {"sure": ""})]
            assert {each.status_code for each in responses} in ({403}, {403, 405}), name
            assert all(PRIVATE not in each.text for each in responses), name
    assert held_about_ada(app) == before


@pytest.mark.parametrize("stranger", ["another subject", "another tenant"])
def test_a_stranger_finds_and_changes_nothing(app, outsider, addresses, stranger):
    found, fields = addresses
    ada = Visitor(app)
    assert PRIVATE in ada.client.get(found["edit"][0]).text
    visitor = Visitor(app, "bob") if stranger == "another subject" else Visitor(outsider, "ada")
    before = held_about_ada(app)
    for name, (url, names_her_things) in found.items():
        got, posted = visitor.client.get(url), visitor.client.post(url, fields | {"visit": visitor.mark})
        assert PRIVATE not in got.text + posted.text, name
        if names_her_things:
            assert {got.status_code, posted.status_code} in ({404}, {404, 405}), name
        if name in ("memories", "reply"):
            assert posted.status_code == 404, name
    assert held_about_ada(app) == before


def test_pages_take_no_more_statements_for_more_rows(app, addresses, monkeypatch):
    found, _ = addresses
    ada, statements, execute = Visitor(app), Counter(), psycopg.Cursor.execute

    def count_by_page():
        statements.clear()
        for name, (url, _) in found.items():
            # Django's own counter misses the prepared statements.
            def counted(*arguments, name=name, **options):
                statements[name] += 1
                return execute(*arguments, **options)

            with monkeypatch.context() as patch:
                patch.setattr(psycopg.Cursor, "execute", counted)
                ada.client.get(url)
        return dict(statements)

    def add(numbers):
        for kind, category in (("user", "interest"), ("tool", "project"), ("user", "health")):
            items = [proposal(f"Has {category} note {n}", kind=kind, category=category) for n in numbers]
            app.ok("POST", "/memories/batch", {"items": items})
        for number in numbers:
            send(app, f"Message {number}", conversation=f"chat {number}", extract=False)
            app.recall("Which notes do I have?")

    add(range(1))
    few = count_by_page()
    add(range(1, 8))
    assert few["memories"] > 5
    assert count_by_page() == few
