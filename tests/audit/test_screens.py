import csv
import io
import re
from datetime import timedelta

import time_machine
from django.core.management import call_command
from django.utils import timezone
from playwright.sync_api import expect
from standardwebhooks import Webhook

from apps.accounts.actors import as_system
from apps.accounts.api_keys import create_api_key
from apps.audit import events
from apps.audit.keeping import keep_log
from apps.core.scope import tenant_scope
from apps.retention.categories import CategoryChange, change_category
from apps.retention.report import retention_report
from apps.retention.sweep.runs import sweep
from apps.webhooks import endpoints
from apps.webhooks.dispatch import dispatch
from tests.support.accessibility import assert_accessible
from tests.support.cast import App, Staff


def shown(staff, query=""):
    context = staff.client.get(staff.path(f"audit/?{query}")).context
    return [row["event"] for row in context["rows"]], context


def test_a_privacy_officer_follows_one_subject_through_the_log(app, privacy_officer, page, live_server):
    app.save("Likes green tea", subject="ada@example.com")
    app.save("Plays the cello", subject="bob")
    keep_log()
    app.recall("tea", subject="ada@example.com")
    privacy_officer.open(page, live_server, "audit/")
    expect(page.get_by_text("Saved a memory")).to_have_count(2)
    page.get_by_text("Saved a memory").first.click()
    assert_accessible(page)

    page.get_by_text("Find a subject's reference").click()
    page.get_by_label("The app's id for the subject").fill("ada@example.com")
    page.get_by_role("button", name="Show their events").click()
    expect(page.locator("tbody tr")).to_have_text(
        [re.compile("Recalled.*Waiting", re.S), re.compile("Saved.*Sealed", re.S)]
    )
    assert "example" not in page.url

    page.get_by_label("Kind").select_option(label="Review")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_text("No events match")).to_be_visible()
    assert_accessible(page)


def test_paging_visits_each_of_the_tenants_events_once_in_both_directions(tenant, outsider, admin):
    with tenant_scope(tenant.id), time_machine.travel(timezone.now(), tick=False):
        events.store([events.event(as_system(tenant), "lamp.lit") for _ in range(110)])
    pages, context = [], {"older": ""}
    while "older" in context and (context["older"] or not pages):
        found, context = shown(admin, f"before={context['older']}")
        pages.append(found)

    assert [len(each) for each in pages[:2]] == [50, 50]
    everything = [event for each in pages for event in each]
    assert len({event.id for event in everything if event.action == "lamp.lit"}) == 110
    assert len(set(everything)) == len(everything)
    assert {event.tenant_id for event in everything} == {tenant.id}
    assert shown(admin, f"after={context['newer']}")[0] == pages[1]


def test_filters_pick_by_period_and_actor_and_bad_ones_are_explained(app, admin):
    app.save("Likes green tea")
    today = timezone.localdate()

    assert [each.action for each in shown(admin, f"actor=api_key&since={today}&until={today}")[0]] == [
        "memory.saved"
    ]
    assert shown(admin, f"until={today - timedelta(1)}")[0] == []
    for query in (
        "until=9999-12-31",
        "subject=ada",
        "before=x",
        "actor=nobody",
        "since=2030-01-02&until=2030-01-01",
    ):
        assert admin.client.get(admin.path(f"audit/?{query}")).status_code == 422
    assert admin.client.get(admin.path("report/?since=0001-01-01")).status_code == 422


def test_the_export_follows_the_filters_and_runs_no_formula(tenant, outsider, admin, monkeypatch):
    monkeypatch.setattr("apps.console.audit.log.EVENTS_IN_A_CHUNK", 2)
    app = App(tenant, create_api_key(admin.actor, '=HYPERLINK("x")')[1])
    for content in ("Likes green tea", "Plays the cello", "Grows roses"):
        app.save(content)
    outsider.save("Likes jazz")

    response = admin.client.get(admin.path("audit/export/?kind=memories"))

    rows = list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))
    assert [row["sentence"] for row in rows] == ["Saved a memory"] * 3
    assert rows[0]["actor"].startswith("'=HYPERLINK")
    assert shown(admin)[0][0].action == "audit.exported"


def test_the_report_shows_what_ended_how_late_and_under_which_policy(app, outsider, admin):
    start = timezone.now()
    app.save("Plays the cello", category="interest")
    outsider.save("Plays the drums", category="interest")
    app.save("Likes green tea", subject="bob")
    app.ok("POST", "/erasures", {"subject": "bob"})
    with time_machine.travel(start + timedelta(182)):
        period = (admin.actor, start, timezone.now() + timedelta(1))
        assert [step.name for step, _ in retention_report(*period).overdue if step.handle] == ["expired"]
        sweep()
    with time_machine.travel(start + timedelta(190)):
        change_category(admin.actor, "interest", CategoryChange(lifetime_days=7))
        report = retention_report(*period)

    assert report.ended == {"interest": {"expired": 1}, "preference": {"erased": 1}}
    assert round(report.sweeps["lateness"] / timedelta(1)) == 2
    assert (report.overdue, report.receipts["erasure"], report.unscrubbed) == ([], 1, 1)
    assert [
        rule.at_the_end["lifetime_days"] for rule in report.policy if rule.category.slug == "interest"
    ] == [180]


def test_the_report_can_be_read_and_printed(app, admin, privacy_officer, page, live_server):
    app.save("Likes green tea")
    app.ok("POST", "/erasures", {"subject": "ada"})
    change_category(admin.actor, "interest", CategoryChange(lifetime_days=7))
    for command in ("sweep", "scrub", "verify_audit"):
        call_command(command, stdout=io.StringIO())

    privacy_officer.open(page, live_server, "report/")

    for text in ("Nothing is overdue now.", "Complete", "Intact"):
        expect(page.get_by_text(text, exact=True)).to_be_visible()
    expect(page.get_by_text("until then save, lifetime 180")).to_be_visible()
    assert_accessible(page)
    page.emulate_media(media="print")
    expect(page.get_by_role("button", name="Show")).to_be_hidden()


def test_an_admin_adds_tests_rotates_and_removes_an_endpoint(admin, receiver, page, live_server):
    admin.open(page, live_server, "webhooks/")
    assert_accessible(page)
    page.get_by_role("link", name="Add an endpoint").click()
    page.get_by_label("Name").fill("Shop")
    page.get_by_label("Address").fill("shop")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("starts with https://").first).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Address").fill(receiver.url)
    page.get_by_role("button", name="Save").click()
    secret = page.locator("pre code").inner_text()
    assert_accessible(page)
    page.get_by_role("link", name="Done").click()

    receiver.status = 500
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("A test is queued")).to_be_visible()
    assert secret not in page.content()
    dispatch()
    page.reload()
    expect(page.get_by_text("HTTP 500")).to_be_visible()
    assert_accessible(page)
    receiver.status = 200
    page.get_by_role("button", name="Send again").click()
    expect(page.get_by_text("Queued again")).to_be_visible()
    dispatch()
    expect(page.get_by_text("HTTP 200")).to_be_visible(timeout=15_000)
    headers, body = receiver.calls[-1]
    assert Webhook(secret).verify(body, headers)

    page.get_by_role("link", name="Rotate the secret").click()
    assert_accessible(page)
    page.get_by_role("button", name="Rotate").click()
    assert page.locator("pre code").inner_text() != secret
    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Send webhooks").uncheck()
    page.get_by_role("button", name="Save").click()
    page.locator("main").get_by_role("link", name="Webhooks").click()
    expect(page.get_by_text("Paused")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Shop").click()
    page.get_by_role("link", name="Remove").click()
    assert_accessible(page)
    page.get_by_role("button", name="Remove the endpoint").click()
    expect(page.get_by_text("No endpoints yet")).to_be_visible()


def test_another_tenants_endpoint_cannot_be_seen_or_used(admin, outsider, receiver):
    stranger = Staff(outsider.tenant, "admin")
    with tenant_scope(admin.tenant.id):
        endpoint = endpoints.add_endpoint(admin.actor, "Shop", receiver.url, ["memory.saved"])
    assert admin.client.get(admin.path(f"webhooks/{endpoint.id}/")).status_code == 200

    for rest in ("", "edit/", "rotate/", "remove/", "ping/", "redeliver/"):
        assert stranger.client.post(stranger.path(f"webhooks/{endpoint.id}/{rest}")).status_code == 404
