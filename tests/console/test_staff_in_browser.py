from datetime import timedelta

import time_machine
from django.utils import timezone
from playwright.sync_api import expect

from tests.accounts.signing_in import code_for
from tests.support.accessibility import assert_accessible
from tests.support.cast import PASSWORD, App, Staff

LOOK = """() => document.title + [...new Set(
    [...document.body.querySelectorAll("*")].map((each) => each.tagName + each.getAttribute("class"))
)].sort()"""
_checked = set()


def press(page, name, role="button"):
    """Moves on to the next screen, and checks it unless it has been seen with the same kinds of element."""
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()
    if (look := page.evaluate(LOOK)) not in _checked:
        assert_accessible(page)
        _checked.add(look)


def follow(page, name):
    press(page, name, "link")


def shown_once(page):
    return page.locator(".code code").first.inner_text()


def test_the_demo_is_seen_as_subject_reviewer_and_admin(page, live_server, admin):
    admin.open(page, live_server)
    press(page, "Open the demo")
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Subject").click()
    expect(opened.value.get_by_text("window seat")).to_be_visible()
    expect(opened.value.get_by_text("is invented")).to_be_visible()
    opened.value.close()

    press(page, "Reviewer")
    expect(page.get_by_role("link", name="API keys")).to_have_count(0)
    follow(page, "Waiting for review")
    expect(page.get_by_text("is invented")).to_be_visible()
    expect(page.get_by_text("change and cancel bookings")).to_be_visible()
    press(page, "Admin")
    press(page, "Reset the demo")
    expect(page.get_by_text("The demo is as new")).to_be_visible()

    page.get_by_text("Switch tenant").click(force=True)
    press(page, "Acme")
    expect(page.get_by_text("is invented")).to_have_count(0)


def test_a_colleague_is_invited_promoted_and_removed(page, new_context, live_server, admin):
    admin.open(page, live_server, "staff/")
    follow(page, "Invite somebody")
    page.get_by_label("Email").fill("aki@example.com")
    press(page, "Create the invitation")
    follow(page, "Staff")
    press(page, "New link")

    colleague = new_context().new_page()
    colleague.goto(shown_once(page))
    assert_accessible(colleague)
    colleague.get_by_label("Password").fill(PASSWORD)
    press(colleague, "Create my account")
    expect(colleague.get_by_role("link", name="aki@")).to_contain_text("Reviewer")

    follow(page, "Staff")
    follow(page, "Change role : aki@")
    page.get_by_label("Privacy officer").check()
    press(page, "Save the role")
    follow(colleague, "Home")
    expect(colleague.get_by_role("link", name="aki@")).to_contain_text("Privacy officer")
    follow(page, "Remove : aki@")
    press(page, "Remove from the staff")
    colleague.goto(live_server.url)
    expect(colleague.get_by_role("heading", name="not in any tenant")).to_be_visible()
    assert_accessible(colleague)


def test_a_key_is_made_rotated_and_revoked(page, live_server, admin):
    admin.open(page, live_server, "api-keys/")
    assert_accessible(page)
    follow(page, "Create an API key")
    page.get_by_label("Name", exact=True).fill("Chat app")
    press(page, "Create the API key")
    old = App(admin.tenant, shown_once(page))
    old.save("Likes green tea")

    follow(page, "API keys")
    follow(page, "Rotate")
    page.get_by_label("In a day").check()
    press(page, "Rotate the API key")
    new = App(admin.tenant, shown_once(page))
    follow(page, "API keys")
    follow(page, f"Revoke : Chat app {old.secret[:10]}")
    press(page, "Revoke the API key")

    assert old.call("GET", "/memories", subject="ada").status_code == 401
    assert new.listed() == ["Likes green tea"]


def test_an_admin_sets_up_a_second_factor_and_requires_it(page, live_server, admin):
    admin.open(page, live_server, "settings/")
    assert_accessible(page)
    follow(page, admin.user.email)
    follow(page, "Activate")
    secret = page.get_by_label("Authenticator secret").input_value()
    page.get_by_label("Authenticator code").fill(code_for(secret))
    press(page, "Activate")
    follow(page, "Password")
    follow(page, "Back to the console")
    follow(page, "Tenant")
    page.get_by_label("Require two-factor").check()
    press(page, "Save the settings")
    follow(page, "Create another tenant")
    press(page, "Sign out")

    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        page.get_by_label("Email").fill(admin.user.email)
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        page.get_by_label("Code").fill(code_for(secret))
        press(page, "Sign in")
        expect(page.get_by_role("heading", name="Welcome")).to_be_visible()

    Staff(admin.tenant, "reviewer").open(page, live_server)
    expect(page.get_by_role("link", name="Set up an authenticator app")).to_be_visible()
    assert_accessible(page)


def test_a_short_screen_shows_the_current_entry_and_the_way_to_sign_out(admin, page, live_server):
    page.set_viewport_size({"width": 1280, "height": 600})
    admin.open(page, live_server, "staff/")
    expect(page.get_by_role("link", name="Staff", exact=True)).to_be_in_viewport()
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport()
