import pytest
from playwright.sync_api import expect

from tests.review.desk import ASTHMA, DIABETES, GRANT, TEA, case_path, hold
from tests.support.accessibility import assert_accessible


def press(page, *keys):
    page.wait_for_load_state()
    for key in keys:
        page.keyboard.press(key)


def expect_case(page, content):
    expect(page.locator("#proposed")).to_have_text(content)


def sentences(app):
    return [each["sentence"] for each in app.ok("GET", "/rejections", subject="ada")["items"]]


@pytest.fixture
def visit(page, live_server):
    return lambda staff, rest="queue/": staff.open(page, live_server, rest)


def test_a_queue_is_worked_from_the_keyboard_alone(page, visit, app, reviewer, admin):
    app.save("I like black coffee", key="drink")
    hold(app, TEA, key="drink")
    for content in (ASTHMA, DIABETES, "I take insulin", "I get migraines"):
        hold(app, content)
    visit(reviewer)
    expect(page.get_by_text("5 cases are waiting.")).to_be_visible()
    expect(page.locator(".sidebar .count").first).to_have_text("5")
    assert_accessible(page)

    press(page, "n")
    expect_case(page, TEA)
    expect(page.locator(".before")).to_contain_text("I like black coffee")
    assert_accessible(page)
    press(page, "a")

    expect_case(page, ASTHMA)
    press(page, "e", "Control+a")
    page.keyboard.type("I have asthma")
    press(page, "Tab", "Tab", "3", "0")
    assert_accessible(page)
    press(page, "Control+Enter")

    expect_case(page, DIABETES)
    press(page, "r", "2")
    assert_accessible(page)
    press(page, "Enter")

    expect_case(page, "I take insulin")
    press(page, "x")
    page.keyboard.type("Ask a clinician")
    press(page, "Enter")

    expect_case(page, "I get migraines")
    press(page, "s")
    expect(page.get_by_text("You skipped")).to_be_visible()
    expect(page.get_by_text("1 case is waiting.")).to_be_visible()
    assert app.listed() == [TEA, "I have asthma"]
    assert sentences(app) == ["We do not need this in order to help you."]

    visit(admin, "queue/?only=escalated")
    press(page, "n")
    expect(page.locator(".timeline")).to_contain_text("Ask a clinician")
    press(page, "a")
    expect(page.get_by_text("No cases match")).to_be_visible()
    assert "I take insulin" in app.listed()
    assert "insulin" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_shortcuts_ignore_key_repeat_and_can_be_turned_off(page, visit, app, desk, reviewer):
    visit(reviewer, case_path(desk.case_of(hold(app))))
    page.evaluate(
        "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'a', repeat: true, bubbles: true}))"
    )
    page.get_by_label("Keyboard shortcuts").uncheck()
    page.reload()
    press(page, "a", "r")
    expect(page.get_by_role("button", name="Reject this write")).to_be_hidden()
    assert app.listed() == []
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("The queue is clear")).to_be_visible()
    assert_accessible(page)
    assert app.listed() == [ASTHMA]


def test_two_people_approve_and_a_changed_case_must_be_read_again(page, visit, app, desk, reviewer, admin):
    case = desk.case_of(hold(app, GRANT, "access"))
    visit(reviewer, case_path(case))
    press(page, "a")
    expect(page.get_by_text("A second person has to approve too.")).to_be_visible()

    visit(admin, case_path(case))
    admin.client.get(admin.path("queue/"))  # in another tab, which lets the case go
    desk.decide(case, content="My sister may approve small refunds")
    press(page, "a")
    expect(page.get_by_text("This case has changed since you opened it.")).to_be_visible()
    expect(page.get_by_text("No longer counts")).to_be_visible()
    assert_accessible(page)
    assert app.listed() == []
    press(page, "a")
    expect(page.get_by_text("The queue is clear")).to_be_visible()
    assert app.listed() == ["My sister may approve small refunds"]


def test_a_refused_edit_keeps_the_form_and_a_misfiled_write_is_moved(page, visit, app, desk, reviewer):
    memory = hold(app, TEA)
    visit(reviewer, case_path(desk.case_of(memory)))
    press(page, "e")
    page.get_by_role("textbox", name="Text").fill("My password is zebra-Quartz9")
    page.get_by_label("Category").select_option("interest")
    page.get_by_role("button", name="Save and approve").click()
    expect(page.locator(".error-summary")).to_be_focused()
    expect(page.locator(".error-summary")).to_contain_text("This cannot be kept.")
    assert_accessible(page)
    page.get_by_role("textbox", name="Text").fill(TEA)
    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_text("The queue is clear")).to_be_visible()
    assert app.memory(memory["id"])["category"] == "interest"


def test_the_screen_says_when_the_subject_got_there_first(page, visit, app, desk, reviewer):
    withdrawn = hold(app)
    hold(app, DIABETES, key="about")
    app.save(TEA, key="about")
    page.clock.install()
    visit(reviewer, case_path(desk.case_of(withdrawn)))
    app.ok("DELETE", f"/memories/{withdrawn['id']}", subject="ada")
    page.clock.fast_forward("01:00")
    expect(page.locator("#lease")).to_contain_text("withdrawn or deleted")
    press(page, "a")
    expect(page.get_by_role("heading", name="Your decision was not applied")).to_be_visible()
    assert_accessible(page)
    press(page, "n")
    expect(page.get_by_text("a newer value is remembered")).to_be_visible()
    press(page, "c")
    expect(page.get_by_text("The queue is clear")).to_be_visible()

    hold(app, "I get migraines")
    page.wait_for_load_state()
    page.clock.fast_forward("00:30")
    expect(page.get_by_text("1 case is waiting.")).to_be_visible()


def test_bulk_rejection_shows_a_preview_and_needs_a_reason(page, visit, app, desk, reviewer):
    for content, category in ((ASTHMA, "health"), ("I have <b>gout</b>", "health"), (GRANT, "access")):
        hold(app, content, category)
    visit(reviewer)
    page.get_by_label("Category").select_option("health")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("2 cases are waiting.")).to_be_visible()
    page.get_by_label("Select all").check()
    expect(page.locator("#bulk button")).to_have_text(["Reject…"])
    assert_accessible(page)
    press(page, "r")
    expect(page.locator(".rows .sentence")).to_have_text([ASTHMA, "I have <b>gout</b>"])
    page.get_by_role("button", name="Reject 2 cases").click()
    expect(page.locator(".error-summary")).to_contain_text("Choose a reason")
    assert_accessible(page)
    assert len(desk.cases()) == 3
    page.get_by_label("Too sensitive").check()
    page.get_by_label("Sentence for the subject").fill("Please tell your doctor instead.")
    page.get_by_role("button", name="Reject 2 cases").click()
    expect(page.get_by_text("Rejected 2 cases.")).to_be_visible()
    assert sentences(app) == ["Please tell your doctor instead."] * 2


def test_an_appeal_is_overturned_and_the_team_view_shows_it(page, visit, app, desk, reviewer):
    memory = hold(app)
    desk.decide(desk.case_of(memory), "reject", reason="not_needed", note="Small talk")
    app.ok("POST", f"/memories/{memory['id']}/appeal", {"statement": "I need you to know"}, subject="ada")
    hold(app, DIABETES)
    visit(reviewer)
    page.get_by_role("link", name=ASTHMA).click()
    expect(page.locator("main")).to_contain_text("I need you to know")
    expect(page.locator(".timeline")).to_contain_text("Small talk")
    assert_accessible(page)
    press(page, "a")
    expect_case(page, DIABETES)
    page.get_by_role("link", name="Review team").click()
    expect(page.locator(".stat", has_text="Overturn rate")).to_contain_text("100%")
    expect(page.locator(".stat", has_text="Backlog").locator("strong")).to_have_text("1")
    assert_accessible(page)
