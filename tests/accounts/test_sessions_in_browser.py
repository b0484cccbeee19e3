from playwright.sync_api import expect

from tests.accounts.signing_in import sign_in
from tests.support.accessibility import assert_accessible
from tests.support.cast import PASSWORD

KIOSK = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


def test_a_sign_in_that_was_left_open_elsewhere_is_found_and_ended(reviewer, live_server, page):
    sign_in(reviewer.user.email, HTTP_USER_AGENT=KIOSK)
    page.goto(f"{live_server.url}/accounts/login/?next=/accounts/2fa/")
    page.get_by_label("Email").fill(reviewer.user.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Sessions").click()
    expect(page.get_by_text(KIOSK)).to_be_visible()
    assert_accessible(page)

    page.get_by_role("button", name="Sign Out Other Sessions").click()
    expect(page.get_by_text(KIOSK)).to_have_count(0)
