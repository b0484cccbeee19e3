"""The panel's flows in a real browser."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.utils import timezone
from playwright.sync_api import expect

from apps.accounts.staff_looks import look_at
from tests.panel.visitor import link_for, open_panel
from tests.review.desk import ASTHMA, DIABETES, Desk, hold
from tests.support.accessibility import assert_accessible
from tests.support.cast import proposal
from tests.support.talk import send

TEA = "I prefer green tea"
COFFEE = "I prefer black coffee"
HIKING = "I enjoy hiking"
HOSTILE = """Likes <img src=x onerror="window.hit=1"> and </textarea><b id="hit">{{ 7|add:7 }}</b>"""

READ_STORAGE = """async () => JSON.stringify([
    {...localStorage}, {...sessionStorage}, history.state, location.href, document.title,
    await indexedDB.databases(), await caches.keys(),
])"""


@pytest.fixture(autouse=True)
def no_script_error_or_blocked_content(page):
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    yield
    assert problems == []


def press(within, name):
    control = within.get_by_role("button", name=name, exact=True)
    control.or_(within.get_by_role("link", name=name, exact=True)).click()


def go_to(page, tab):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=tab).click()


def row(page, text):
    return page.get_by_role("listitem").filter(has_text=text)


def told(page, text):
    expect(page.locator("#messages")).to_contain_text(text)


def test_add_edit_restore_and_delete(page, live_server, app):
    open_panel(page, live_server, app)
    assert page.url == f"{live_server.url}/panel/"
    assert_accessible(page)
    press(page, "Add something")
    press(page, "Remember this")
    expect(page.locator(".error-summary")).to_be_focused()
    assert_accessible(page)
    page.get_by_label("What we should remember").fill(TEA)
    press(page, "Remember this")
    press(row(page, TEA), "Edit")
    page.get_by_label("What we should remember").fill(COFFEE)
    press(page, "Save")
    told(page, "Your change is saved")
    press(row(page, COFFEE), "Edit")
    assert_accessible(page)
    press(row(page, TEA), "Go back to this")
    press(row(page, TEA), "Delete")
    expect(page.get_by_label("Do not remember this again")).to_be_checked()
    assert_accessible(page)
    press(page, "Delete")
    told(page, "We will not learn it again")
    assert app.listed() == []
    press(page, "Sign out")
    expect(page.get_by_role("heading", level=1)).to_have_text("You have signed out")
    assert_accessible(page)


def test_search_and_change_memories_in_place_with_nothing_left_in_the_browser(page, live_server, app):
    trains = [proposal(f"Owns the model train number {number}", category="project") for number in range(21)]
    app.ok("POST", "/memories/batch", {"items": trains})
    tea = app.save(TEA, kind="assistant")
    app.save(HIKING, category="interest", scope="trips")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    open_panel(page, live_server, app)
    press(page, "Next")
    expect(page.locator(".sentence")).to_have_count(3)
    expect(page).to_have_url(re.compile(r"\?page=2$"))

    search = page.get_by_role("searchbox")
    search.fill("green")
    expect(page.locator(".sentence")).to_have_text([TEA])
    expect(search).to_be_focused()
    page.get_by_text("Details and options").click()
    press(page, "That’s right")
    expect(row(page, TEA)).to_contain_text("you confirmed it")
    press(row(page, TEA), "Keep longer")
    told(page, "as long as we can")
    press(row(page, TEA), "Stop using")
    expect(row(page, TEA)).to_contain_text("Not being used")
    page.get_by_label("Select all on this page").check()
    assert_accessible(page)
    press(page.locator("#bulk"), "Use again")
    told(page, "can be used again")
    page.get_by_label(TEA).check()
    press(page, "Change where")
    page.get_by_label("Where it applies").select_option(label="Only in “trips”")
    assert_accessible(page)
    press(page, "Save")
    expect(row(page, TEA)).to_contain_text("Only in “trips”")
    assert app.memory(tea["id"])["status"] == "active"

    left = page.evaluate(READ_STORAGE) + str(page.context.cookies()) + str(requested)
    assert "memory_console_visit" in left
    assert not re.search("green|hiking|train", left)


def test_answer_withdraw_and_appeal(page, live_server, app, tenant):
    app.save("Lives in Austin")
    app.save("Lives in Denver")
    app.propose(TEA, kind="tool")
    app.propose(HIKING, kind="tool")
    hold(app)
    desk = Desk.at(tenant)
    desk.decide(desk.case_of(hold(app, DIABETES)), "reject", reason="not_needed")
    open_panel(page, live_server, app)
    press(page, "3 things need your answer")
    assert_accessible(page)

    page.get_by_role("button", name="This one is right").last.click()
    expect(page.locator("#panel-tabs .count")).to_have_text("2")
    press(row(page, TEA), "Yes, remember it")
    told(page, "We will remember that")
    press(row(page, HIKING), "No, delete it")
    expect(page.get_by_text("You are all caught up")).to_be_visible()
    press(row(page, ASTHMA), "Withdraw")
    press(page, "Delete")
    press(page, "Ask for a second look")
    assert_accessible(page)
    press(page, "Send my appeal")
    told(page, "will look at it again")
    assert sorted(app.listed()) == [TEA, "Lives in Denver"]
    assert [case["memory"]["content"] for case in Desk.at(tenant).cases()] == [DIABETES]


def test_settings_are_saved_in_place(page, live_server, app):
    app.ok("POST", "/subject-tokens", {"subject": "ada", "name": "Desk helper"})
    with time_machine.travel(timezone.now() - timedelta(days=10)):
        app.save(TEA)
    open_panel(page, live_server, app)
    go_to(page, "Settings")
    press(page, "Switch memory off")
    expect(page.get_by_role("button", name="Switch memory on")).to_be_focused()
    page.get_by_label("Health", exact=True).uncheck()
    press(page, "Save topics")
    told(page, "topics is saved")
    press(page, "Add topic")
    expect(page.locator(".error-summary")).to_be_focused()
    page.get_by_label("Add a topic").fill("football")
    press(page, "Add topic")
    expect(page.get_by_role("button", name="Remove football")).to_be_visible()
    assert_accessible(page)
    press(page, "Disconnect")
    told(page, "Disconnected")
    page.get_by_label("Keep memories for").select_option("7")
    press(page, "Save time limit")
    assert_accessible(page)
    press(page, "Save the limit and forget")
    told(page, "is saved")
    assert app.ok("GET", "/settings", subject="ada") == {
        "memory_enabled": False,
        "paused_categories": ["health"],
        "blocked_topics": ["football"],
        "max_lifetime_days": 7,
    }


def test_look_back_download_and_delete_everything(page, live_server, app, admin):
    app.save(TEA)
    app.recall("Which tea?")
    send(app, "Plan a weekend in Porto", ("assistant", "Gladly."), extract=False)
    look_at(admin.actor, "ada", "You wrote to support")
    open_panel(page, live_server, app)
    for step in ("Activity", "Seen by staff", "Conversations", "Read", "Delete"):
        press(page, step)
        assert_accessible(page)
    press(page, "Delete the conversation")
    told(page, "are deleted")

    go_to(page, "Your data")
    assert_accessible(page)
    for button in ("Download a readable copy", "Download as JSON"):
        with page.expect_download() as download:
            press(page, button)
        assert TEA in Path(download.value.path()).read_text()
    expect(page.locator("button.danger:not(.quiet)")).to_have_count(0)
    press(page, "Delete everything…")
    expect(page.locator("button.danger")).to_have_count(1)
    assert_accessible(page)
    press(page, "Delete everything for good")
    expect(page.get_by_role("heading", name="What happens next")).to_be_visible()
    assert_accessible(page)
    assert app.listed() == []


def test_the_forms_work_without_javascript(new_context, live_server, app):
    app.save(HIKING, category="interest")
    app.propose(COFFEE, kind="tool")
    page = new_context(java_script_enabled=False).new_page()
    open_panel(page, live_server, app)
    go_to(page, "Needs your answer")
    press(page, "Yes, remember it")
    go_to(page, "Memories")
    page.get_by_role("searchbox").fill("coffee")
    press(page, "Search")
    page.get_by_text("Details and options").click()
    press(row(page, COFFEE), "Stop using")
    expect(page.locator(".sentence")).to_have_text([COFFEE])
    assert (app.listed(), "coffee" in page.url) == ([HIKING], False)
    page.get_by_label(COFFEE).check()
    press(page.locator("#bulk"), "Delete")
    press(page, "Delete")
    press(page, "Edit")
    page.get_by_label("What we should remember").fill(TEA)
    press(page, "Save")
    assert app.listed() == [TEA]
    go_to(page, "Settings")
    press(page, "Switch memory off")
    told(page, "Memory is off")


def test_the_keyboard_alone_is_enough(page, live_server, app):
    def tab_to(control):
        control.wait_for()
        for _ in range(40):
            page.keyboard.press("Tab")
            if control.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {control}")

    def use(control):
        tab_to(control)
        page.keyboard.press("Enter")

    memory = app.save(TEA, kind="assistant")
    open_panel(page, live_server, app)
    use(page.get_by_label(TEA))  # Enter on a checkbox must press no button
    use(page.locator("summary"))
    use(page.get_by_role("button", name="Stop using"))
    told(page, "stopped using")
    expect(page.locator("summary")).to_be_focused()
    assert not app.memory(memory["id"])["confirmed"]
    use(page.get_by_role("link", name="Edit"))
    tab_to(page.get_by_label("What we should remember"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(COFFEE)
    use(page.get_by_role("button", name="Save"))
    told(page, "Your change is saved")
    use(page.get_by_role("link", name="Your data"))
    use(page.get_by_role("button", name="Delete everything"))
    use(page.get_by_label("Also switch memory off"))
    use(page.get_by_role("link", name="Cancel"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Your data")
    assert app.listed(status="paused") == [COFFEE]


def test_hostile_text_stays_text(page, live_server, app, admin, tmp_path):
    answer = app.propose(HOSTILE, scope=HOSTILE[:60])
    assert answer["outcome"] == "saved"
    app.propose(f"Also {HOSTILE}", kind="tool")
    app.recall(HOSTILE, scope=HOSTILE[:60])
    send(app, {"content": HOSTILE, "speaker": HOSTILE[:60]}, extract=False)
    look_at(admin.actor, "ada", HOSTILE)
    app.ok("PATCH", "/settings", {"blocked_topics": [HOSTILE]}, subject="ada")
    app.ok("POST", "/subject-tokens", {"subject": "ada", "name": HOSTILE})

    def check():
        expect(page.locator("main")).to_contain_text(HOSTILE, use_inner_text=False)
        assert (page.locator("img, #hit").count(), page.evaluate("window.hit")) == (0, None)

    open_panel(page, live_server, app)
    for step in ("Edit", "Delete", "Activity", "Seen by staff", "Conversations", "Read", "Settings"):
        check()
        press(page, step)
    check()
    go_to(page, "Needs your answer")
    check()
    go_to(page, "Your data")
    with page.expect_download() as download:
        press(page, "Download a readable copy")
    download.value.save_as(tmp_path / "copy.html")
    page.goto((tmp_path / "copy.html").as_uri())
    check()
    assert_accessible(page)


def test_an_old_tab_explains_itself(page, live_server, app):
    open_panel(page, live_server, app)
    go_to(page, "Settings")
    other = page.context.new_page()
    other.goto(live_server.url + link_for(app, "bob"))
    press(page, "Switch memory off")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nothing was changed")
    go_to(other, "Settings")
    app.ok("POST", "/erasures", {"subject": "bob"})
    press(other, "Switch memory off")
    expect(other.get_by_role("heading", level=1)).to_have_text("Your visit has ended")


def test_times_are_in_the_readers_zone(new_context, live_server, app):
    app.save(TEA, observed_at="2026-03-01T23:30:00Z")
    page = new_context(timezone_id="Asia/Tokyo").new_page()
    open_panel(page, live_server, app)
    expect(row(page, TEA)).to_contain_text("2 Mar 2026")
