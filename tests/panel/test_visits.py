from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from apps.accounts.actors import as_system
from apps.accounts.subject_tokens import panel_entry
from apps.gate.proposals import Origin, Proposal
from apps.gate.writes import propose_all
from apps.panel.sessions import COOKIE_NAME
from tests.panel.visitor import Visitor, link_for, words_of
from tests.review.desk import ASTHMA, Desk
from tests.support.cast import proposal

TEA = "I prefer green tea"


def test_a_link_lands_in_the_panel_and_leaves_the_address_bar(app):
    app.save(TEA)
    landing = Visitor(app).landing
    assert landing.redirect_chain == [("/panel/", 302)]
    assert TEA in landing.text
    assert "Acme" in landing.text
    assert landing["Cache-Control"] == "no-store"


def test_a_used_link_continues_in_its_own_browser_and_shows_nothing_in_another(app, ada):
    app.save(TEA)
    assert TEA in ada.client.get(ada.link, follow=True).text
    elsewhere = Client().get(ada.link, follow=True)
    assert elsewhere.status_code == 410
    assert "This link no longer works" in elsewhere.text
    assert TEA not in elsewhere.text


def test_a_used_link_and_an_ended_visit_lead_back_to_the_app(app, superuser):
    superuser.execute("UPDATE accounts_tenant SET app_url = 'https://app.example/home'")
    way_back = 'href="https://app.example/home"'
    ada = Visitor(app)
    assert way_back in Client().get(ada.link).text
    assert "Back to the app" not in Client().get("/panel/enter/unknown/").text
    with time_machine.travel(timezone.now() + timedelta(hours=3)):
        ended = ada.get()
    assert (ended.status_code, way_back in ended.text) == (403, True)


@pytest.mark.parametrize(
    ("method", "headers"),
    [("head", {}), ("get", {"Sec-Purpose": "prefetch"}), ("get", {"X-Purpose": "preview"})],
)
def test_a_preview_does_not_use_a_link_up(app, method, headers):
    link = link_for(app)
    assert not getattr(Client(), method)(link, headers=headers).cookies
    assert Client().get(link).status_code == 302


def test_links_and_visits_run_out(app, ada):
    link = link_for(app)
    with time_machine.travel(timezone.now() + timedelta(minutes=20)):
        assert Client().get(link).status_code == 410
        assert ada.get().status_code == 200
    with time_machine.travel(timezone.now() + timedelta(hours=3)):
        assert "Your visit has ended" in ada.reads()


def test_signing_out_ends_the_visit_even_for_a_copy_of_its_cookie(ada):
    copy = Client()
    copy.cookies[COOKIE_NAME] = ada.client.cookies[COOKIE_NAME].value
    assert copy.get("/panel/").status_code == 200
    assert "You have signed out" in words_of(ada.post("sign-out/"))
    assert copy.get("/panel/").status_code == 403
    assert ada.client.get(ada.link).status_code == 410


def test_erasure_by_the_app_ends_the_visit(app, ada):
    app.ok("POST", "/erasures", {"subject": "ada"})
    assert ada.get().status_code == 403


def test_each_visit_gets_a_new_session_key(app, ada):
    first = ada.client.cookies[COOKIE_NAME].value
    Visitor(app, client=ada.client)
    assert ada.client.cookies[COOKIE_NAME].value != first


def test_a_form_drawn_for_one_subject_does_nothing_in_anothers_visit(app, ada):
    Visitor(app, "bob", ada.client)
    assert "Nothing was changed" in words_of(ada.post("settings/memory/", memory="off"))
    assert app.ok("GET", "/settings", subject="bob")["memory_enabled"]
    Visitor(app, "ada", ada.client)
    ada.post("settings/memory/", memory="off")
    assert not app.ok("GET", "/settings", subject="ada")["memory_enabled"]


def test_a_visit_and_a_staff_sign_in_leave_each_other_alone(app, admin):
    assert admin.client.get("/panel/").status_code == 403
    ada = Visitor(app, client=admin.client)
    ada.post("sign-out/")
    assert admin.client.get("/accounts/password/change/").status_code == 200
    ada = Visitor(app, client=admin.client)
    admin.client.post("/accounts/logout/")
    assert admin.client.get("/accounts/password/change/").status_code == 302
    assert ada.get().status_code == 200


def test_a_visit_sends_held_rows_of_a_bulk_import_to_the_reviewers(app, tenant):
    held = Proposal(**proposal(ASTHMA, category="health", kind="import"))
    propose_all(as_system(tenant), [held], Origin.BULK_IMPORT)
    desk = Desk.at(tenant)
    assert desk.cases() == []
    Visitor(app)
    assert len(desk.cases()) == 1


def test_the_console_can_send_a_person_to_their_own_panel(app, tenant):
    app.save(TEA)
    assert TEA in Client().get(panel_entry(tenant, "ada"), follow=True).text


def test_a_form_without_its_csrf_token_is_refused(app):
    ada = Visitor(app, client=Client(enforce_csrf_checks=True))
    assert ada.post("settings/memory/", memory="off").status_code == 403
    assert app.ok("GET", "/settings", subject="ada")["memory_enabled"]
