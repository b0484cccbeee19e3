import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible

pytestmark = [pytest.mark.urls("tests.core.sample_site"), pytest.mark.django_db]

HTMX = {"HX-Request": "true"}


@pytest.fixture
def sample(live_server, new_context):
    page = new_context(timezone_id="Asia/Tokyo", permissions=["clipboard-read", "clipboard-write"]).new_page()
    page.goto(live_server.url)
    expect(page.locator(".count")).to_have_text("7")
    return page


def test_pages_are_never_cached(client):
    response = client.get("/")
    assert response["Cache-Control"] == "no-store"
    assert "HX-Request" in response["Vary"]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "../UTC", "Europe", ""])
def test_an_unknown_time_zone_is_ignored(client, zone):
    client.cookies["memory_console_timezone"] = "Asia/Tokyo"
    assert "1 May 2026, 21:00" in client.get("/").text

    client.cookies["memory_console_timezone"] = zone
    assert "1 May 2026, 12:00" in client.get("/").text


def test_a_message_waits_out_redirects_and_polls_and_is_shown_once(client):
    assert "See you there." not in client.post("/leave", headers=HTMX).text
    assert client.get("/count", headers=HTMX | {"X-Background": "true"}).text == "7"
    assert client.get("/", headers=HTMX).text.count("See you there.") == 1
    assert "See you there." not in client.get("/").text


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "500"])
def test_error_pages_need_no_request(name):
    assert "Go to the start page" in render_to_string(f"{name}.html")


def test_a_form_leads_from_its_errors_to_a_confirmation(sample):
    field = sample.get_by_label("Name", exact=True)
    sample.get_by_role("button", name="Save").click()
    expect(sample.locator(".error-summary")).to_be_focused()
    expect(field).to_have_accessible_description("As on your <badge>. This field is required.")
    assert_accessible(sample)

    sample.get_by_role("link", name="This field is required").click()
    expect(field).to_be_focused()
    field.fill("<b>Ada</b>")
    field.press("Control+Enter")
    expect(sample.get_by_role("status")).to_have_text("Saved <b>Ada</b>.")
    assert sample.evaluate("localStorage.length + (sessionStorage['htmx-history-cache'] ?? '').length") == 0
    sample.get_by_role("button", name="Dismiss").click()
    expect(sample.get_by_role("status")).to_have_text("")


def test_shortcuts_ignore_typing_repeats_and_modifiers_and_can_be_turned_off(sample):
    sample.evaluate("window.sent = 0; document.addEventListener('htmx:beforeSend', () => sent++)")
    sample.get_by_label("Name").press("a")
    sample.keyboard.press("Escape")
    sample.keyboard.press("Alt+a")
    sample.keyboard.down("a")
    expect(sample.locator("#log p")).to_have_count(1)
    sample.keyboard.down("a")
    sample.keyboard.up("a")
    sample.get_by_label("Shortcuts").uncheck()
    sample.keyboard.press("a")
    assert sample.evaluate("sent") == 1

    sample.reload()
    expect(sample.get_by_label("Shortcuts")).not_to_be_checked()
    expect(sample.locator("#when")).to_have_text("1 May 2026, 21:00")


def test_swaps_keep_focus_report_failures_and_never_nest_a_page(sample):
    sample.get_by_role("button", name="Replace").click()
    expect(sample.get_by_text("Approved")).to_be_focused()
    sample.get_by_role("button", name="Break").click()
    expect(sample.get_by_role("status")).to_contain_text("That did not work")
    sample.get_by_role("button", name="Expire").click()
    sample.wait_for_url("**/refused")


def test_selecting_copying_and_the_phone_menu(sample):
    expect(sample.locator(".bulk-bar")).to_be_hidden()
    sample.get_by_label("All", exact=True).check()
    expect(sample.locator(".bulk-bar")).to_have_text("2")
    sample.get_by_label("One").uncheck()
    expect(sample.get_by_label("All", exact=True)).to_have_js_property("indeterminate", True)

    sample.get_by_role("button", name="Copy").click()
    expect(sample.get_by_role("button", name="Copied")).to_be_visible()
    assert sample.evaluate("navigator.clipboard.readText()") == "a <key>"

    sample.set_viewport_size({"width": 375, "height": 800})
    expect(sample.get_by_role("link", name="Queue")).to_be_hidden()
    sample.get_by_role("button", name="Menu").click()
    expect(sample.get_by_role("link", name="Queue")).to_be_visible()


def test_the_accessibility_check_notices_faults(page):
    page.set_content("<input><pre>" + "wide " * 200 + "</pre>")
    with pytest.raises(AssertionError, match=r"(?s)\[light\] label.*\[375 px\]"):
        assert_accessible(page)
