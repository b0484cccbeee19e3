import json
import re
from html import unescape

import pytest
from django.test import Client
from playwright.sync_api import expect

from apps.accounts.setup import issue_setup_token
from tests.panel.visitor import Visitor, words_of
from tests.support.accessibility import assert_accessible
from tests.support.cast import PASSWORD, App


class Owner:
    def __init__(self, name="Kim's notes"):
        self.client = Client()
        fields = {"name": name, "email": "kim@example.com", "password": PASSWORD, "personal": "yes"}
        self.tenant = self.client.post(f"/setup/{issue_setup_token()}/", fields, follow=True).context[
            "tenant"
        ]
        self.home = f"/console/{self.tenant.id}/"

    def get(self, rest=""):
        return self.client.get(self.home + rest, follow=True)


@pytest.fixture
def owner(db):
    return Owner()


def test_a_connected_assistant_proposes_and_only_the_owner_approves(owner):
    shown = owner.client.post(f"{owner.home}my-memory/connect/", {"name": "Laptop"}).text
    config = json.loads(unescape(re.search(r">(\{\s+&quot;mcpServers[^<]*)<", shown)[1]))
    assistant = App(owner.tenant, config["mcpServers"]["memory"]["env"]["MEMORY_CONSOLE_TOKEN"])
    assert owner.get("my-memory/count/").text == ""

    held = assistant.propose("Has asthma", subject="me", category="health", kind="assistant")
    assert held["outcome"] == "needs_confirmation"
    assert owner.get("my-memory/count/").text == "1"
    assert assistant.call("POST", f"/memories/{held['memory']['id']}/confirm", {}).status_code == 403
    assert assistant.call("GET", "/memories", subject="ada").status_code in (403, 404)

    visitor = Visitor(App.of(owner.tenant), "me")
    visitor.post("answers/reply/", action=f"yes {held['memory']['id']}")
    assert assistant.listed("me") == ["Has asthma"]
    assert "Laptop" in words_of(visitor.get("settings/"))


def test_the_first_curl_lines_are_about_the_owner(owner):
    fields = {"name": "First", "permissions": ["read", "write", "erase"]}
    assert '"subject": "me"' in unescape(owner.client.post(f"{owner.home}api-keys/new/", fields).text)


def test_the_panel_leads_its_owner_back_to_the_console_and_nobody_else(owner):
    way_back = f'href="{owner.home}"'
    assert way_back in owner.get("my-memory/").text
    assert way_back in owner.client.post("/panel/sign-out/", follow=True).text
    assert way_back not in Visitor(App.of(owner.tenant), "ada").landing.text


def test_the_review_pages_are_in_the_menu_only_for_cases_from_before_the_set_up(app):
    assert app.propose("Has asthma", category="health")["outcome"] == "queued"
    owner = Owner(app.tenant.name)
    assert "Review queue" in owner.get().text
    app.ok("POST", "/erasures", {"subject": "ada"})
    assert "Review queue" not in owner.get().text


def test_connecting_an_assistant_in_the_browser(owner, page, live_server):
    cookies = owner.client.cookies.items()
    page.context.add_cookies(
        [{"name": name, "value": each.value, "url": live_server.url} for name, each in cookies]
    )
    page.goto(f"{live_server.url}{owner.home}my-memory/connect/")
    assert_accessible(page)
    page.get_by_label("Name").fill("Laptop")
    page.get_by_role("button", name="Create the connection").click()
    expect(page.locator("pre").last).to_contain_text(live_server.url)
    assert_accessible(page)
