import pytest
from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible
from tests.support.cast import App, audit_trail


@pytest.fixture
def demo(admin):
    admin.tenant = admin.client.post(admin.path("demo/"), follow=True).context["tenant"]
    return admin.tenant


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def test_an_incident_is_run_from_start_to_finish_on_the_demo(admin, demo, page, live_server):
    admin.open(page, live_server, "dashboard/")
    expect(page.get_by_role("figure")).to_have_count(14)
    expect(page.get_by_text("No data for this period")).to_have_count(0)
    assert_accessible(page)

    click(page, "Requests", "link")
    click(page, "Stale", "link")
    assert_accessible(page)
    page.get_by_role("table").get_by_role("link").click()
    expect(page.get_by_text("Flagged as outdated")).to_be_visible()
    assert "Is on the Basic plan" not in page.content()
    click(page, "Give a reason to read", "link")
    assert_accessible(page)
    page.get_by_label("Why do you need to look?").fill("She was quoted the wrong prices")
    click(page, "Record my reason")
    expect(page.get_by_text("Is on the Basic plan")).to_be_visible()
    assert_accessible(page)

    click(page, "Open an incident")
    assert_accessible(page)
    click(page, "Choose by id, source, API key or time", "link")
    click(page, "One API key", "link")
    assert_accessible(page)
    click(page, "Incident 1", "link")
    page.locator(".rows > li", has_text="Basic plan").get_by_role("button", name="Revoke this memory").click()
    assert_accessible(page)
    click(page, "Revoke 1 memory")
    click(page, "Requests that received them", "link")
    expect(page.get_by_role("table").get_by_text("Stale")).to_be_visible()
    click(page, "Incident 1", "link")

    page.get_by_label("What did you find?").fill("The upgrade was never sent to memory.")
    click(page, "Add the note")
    click(page, "Replace", "link")
    page.get_by_label("What is true instead?").fill("Has upgraded to the Premium plan")
    assert_accessible(page)
    click(page, "Save the replacement")

    click(page, "Use in a golden case", "link")
    page.get_by_label("Query", exact=True).fill("Which plan is she on?")
    assert_accessible(page)
    click(page, "Save and run")
    expect(page.get_by_text("Passes", exact=True)).to_be_visible()
    assert_accessible(page)
    click(page, "Incident 1", "link")

    page.get_by_label("Missing lifetime").check()
    click(page, "Close the incident")
    expect(page.locator(".steps > .done")).to_have_count(5)
    assert_accessible(page)
    click(page, "Incidents", "link")
    expect(page.get_by_role("cell", name="Missing lifetime")).to_be_visible()
    assert_accessible(page)

    recalled = App.of(demo).recalled("Which plan is she on?", "maya")
    assert "Has upgraded to the Premium plan" in recalled
    assert "Is on the Basic plan" not in recalled
    steps = ("opened", "previewed", "contained", "noted", "corrected", "closed")
    assert audit_trail(demo, action__startswith="incident.") == [f"incident.{step}" for step in steps]


def test_a_golden_case_shows_what_new_weights_break_before_they_apply(admin, page, live_server):
    admin.open(page, live_server, "golden-cases/")
    click(page, "Add a golden case", "link")
    page.get_by_label("Name").fill("Tea is found")
    page.get_by_label("Query", exact=True).fill("What does she drink?")
    page.get_by_role("group", name="Memory 1").get_by_label("Memory").fill("Likes green tea")
    click(page, "Add another memory")
    page.get_by_role("group", name="Memory 3").get_by_label("Memory").fill("Plays chess")
    click(page, "Save and run")
    expect(page.get_by_role("link", name="Tick this once it is so")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Everything in this case is invented").check()
    click(page, "Save and run")
    expect(page.get_by_text("Passes", exact=True)).to_be_visible()
    expect(page.get_by_text("Plays chess")).to_be_visible()

    click(page, "Ranking", "link")
    page.get_by_label("Minimum closeness").fill("1")
    assert_accessible(page)
    click(page, "Preview the change")
    expect(page.get_by_text("1 case would start to fail.")).to_be_visible()
    assert_accessible(page)
    assert "ranking.changed" not in audit_trail(admin.tenant)
    click(page, "Apply these weights")

    click(page, "Golden cases", "link")
    expect(page.get_by_text("Fails", exact=True)).to_be_visible()
    assert_accessible(page)
    admin.open(page, live_server, "dashboard/")
    expect(page.locator(".notice-title")).to_have_text("Golden cases are failing")
    expect(page.get_by_text("No requests in this period")).to_be_visible()
    assert_accessible(page)

    click(page, "Ranking", "link")
    click(page, "Reset to the defaults")
    expect(page.get_by_text("1 case would start to pass.")).to_be_visible()
    click(page, "Apply these weights")
    admin.open(page, live_server, "dashboard/alerts/")
    expect(page.get_by_text("No open alerts")).to_be_visible()
    assert_accessible(page)
