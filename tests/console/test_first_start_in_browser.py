"""A new user's first minutes, on a real server that is configured by its environment alone."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible
from tests.support.cast import PASSWORD
from tests.support.identity_provider import CLIENT_ID, CLIENT_SECRET, running_provider
from tests.support.server import running_server


@pytest.fixture
def provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def server(provider):
    oidc = {"ISSUER": provider.url, "CLIENT_ID": CLIENT_ID, "CLIENT_SECRET": CLIENT_SECRET, "NAME": "Pass"}
    environment = {f"MEMORY_CONSOLE_OIDC_{name}": value for name, value in oidc.items()}
    with running_server("--workers", "1", environment=environment) as server:
        yield server


def run(command):
    return json.loads(subprocess.run(["sh", "-c", command], capture_output=True, check=True).stdout)


def test_from_the_printed_link_to_a_recall_and_a_colleague_who_uses_single_sign_on(page, server, provider):
    page.goto(re.search(r"http\S+/setup/\S+", server.output)[0])
    assert_accessible(page)
    page.get_by_role("button", name="Create my account").click()
    expect(page.locator(".error-summary")).to_be_focused()
    assert_accessible(page)
    page.get_by_label("Organisation name").fill("Cedar & Co")
    page.get_by_label("Email").fill("kim@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("A review team").check()
    page.get_by_role("button", name="Create my account").click()

    expect(page.get_by_role("heading", name="Welcome")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Create my first API key").click()
    expect(page.get_by_role("heading", name="Your API key is ready")).to_be_visible()
    assert_accessible(page)
    written, recalled, held, link = map(run, page.locator(".steps code").all_inner_texts())
    assert (written["outcome"], held["outcome"]) == ("saved", "queued")
    assert [item["content"] for item in recalled["items"]] == ["Prefers green tea"]
    assert link["url"].startswith(f"{server.url}/panel/enter/")

    page.get_by_role("link", name="I have copied the key").click()
    expect(page.get_by_role("link", name="Waiting for review")).to_contain_text("1")
    assert_accessible(page)
    page.get_by_role("link", name="Invite somebody").click()
    page.get_by_label("Email").fill("lee@example.com")
    page.get_by_role("button", name="Create the invitation").click()
    page.get_by_role("button", name="Sign out").click()

    provider.vouch_for("stranger@example.com")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Continue with Pass").click()
    expect(page.get_by_text("no open invitation")).to_be_visible()
    assert_accessible(page)
    provider.vouch_for("lee@example.com")
    page.get_by_role("link", name="Back to sign-in").click()
    page.get_by_role("button", name="Continue with Pass").click()
    expect(page.get_by_role("link", name="lee@example.com")).to_contain_text("Reviewer")
    assert_accessible(page)
