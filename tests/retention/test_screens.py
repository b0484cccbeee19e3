import json
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.retention.receipts import is_genuine
from tests.support.accessibility import assert_accessible
from tests.support.cast import audit_trail, tables_holding


def press(page, name):
    main = page.get_by_role("main")
    main.get_by_role("button", name=name).or_(main.get_by_role("link", name=name, exact=True)).first.click()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return json.loads(download.value.path().read_text())


def page_of(staff, subject="ada"):
    return staff.client.post(staff.path("subjects/"), {"subject": subject}).url


def test_an_admin_previews_a_change_and_then_applies_it(app, admin, page, live_server, superuser):
    app.save("I like tea")
    superuser.execute("UPDATE records_memory SET renewed_at = renewed_at - interval '40 days'")
    admin.open(page, live_server, "categories/")
    assert_accessible(page)

    press(page, "Preferences")
    page.get_by_label("Lifetime in days").fill("30")
    press(page, "Preview the change")
    expect(page.get_by_text("1 memory will expire at once")).to_be_visible()
    assert_accessible(page)
    press(page, "Back to the form")
    expect(page.get_by_label("Lifetime in days")).to_have_value("30")
    press(page, "Preview the change")
    assert app.listed() == ["I like tea"]
    press(page, "Apply the change")

    expect(page.get_by_text("The category was changed.")).to_be_visible()
    assert app.listed() == []


def test_an_admin_adds_a_category(app, admin, page, live_server):
    admin.open(page, live_server, "categories/new/")
    page.get_by_label("Slug").fill("health")
    page.get_by_label("Name").fill("Travel")
    page.get_by_label("Purpose").fill("To plan trips.")
    press(page, "Add the category")
    expect(page.get_by_role("link", name="This slug is already in use")).to_be_visible()
    assert_accessible(page)

    page.get_by_label("Slug").fill("travel")
    press(page, "Add the category")

    expect(page.get_by_role("link", name="Travel")).to_be_visible()
    assert app.propose("I like window seats", category="travel")["outcome"] == "queued"


def test_an_admin_sees_an_overdue_sweep_and_runs_it(app, admin, page, live_server, superuser):
    app.save("I like tea")
    superuser.execute("UPDATE records_memory SET expires_at = now() - interval '1 hour'")
    superuser.execute("UPDATE accounts_tenant SET created_at = now() - interval '1 day'")
    admin.open(page, live_server, "retention/")
    expect(page.get_by_text("The sweep is overdue")).to_be_visible()
    expect(page.get_by_role("row", name="Memories expired 1 1")).to_be_visible()
    assert_accessible(page)

    press(page, "Run now")

    expect(page.get_by_text("Memories expired: 1")).to_be_visible()
    expect(page.get_by_text("The sweep is overdue")).to_have_count(0)
    assert_accessible(page)
    admin.open(page, live_server, "inventory/")
    expect(page.get_by_role("heading", name="memories", exact=True)).to_be_visible()
    assert_accessible(page)


def test_an_admin_reads_deletes_exports_and_erases(app, admin, page, live_server, superuser):
    who = "ada@example.com"
    app.save("I like <b>rooibos</b> tea", subject=who)
    app.save("I like jazz", subject=who)
    admin.open(page, live_server, "subjects/")
    assert_accessible(page)
    page.get_by_label("The app's id").fill(who)
    press(page, "Find")
    expect(page.get_by_text("What is held")).to_be_visible()
    assert "rooibos" not in page.content()
    assert "example.com" not in page.url
    assert_accessible(page)

    page.get_by_label("Why do you need to look?").fill("She asked by email")
    press(page, "Record my reason")
    expect(page.get_by_text("I like <b>rooibos</b> tea")).to_be_visible()
    assert_accessible(page)
    press(page, "Delete")
    assert_accessible(page)
    press(page, "Delete the memory")
    assert [memory["content"] for memory in downloaded(page, "Export")["memories"]] == [
        "I like <b>rooibos</b> tea"
    ]

    press(page, "Erase")
    page.get_by_label("The request's reference").fill("DSR-7")
    assert_accessible(page)
    press(page, "Erase for good")
    expect(page.get_by_text("DSR-7")).to_be_visible()
    assert_accessible(page)
    assert tables_holding(superuser, "rooibos") == tables_holding(superuser, "DSR-7") == set()

    press(page, "Receipts")
    assert_accessible(page)
    page.get_by_label("The request's reference").fill("DSR-7")
    press(page, "Find")
    press(page, "Open")
    receipt = downloaded(page, "Download")
    assert (receipt["reference"], receipt["counts"]["memories"]) == ("DSR-7", 1)
    assert is_genuine(receipt)


def test_a_privacy_officer_exports_against_a_reason_and_never_browses(app, privacy_officer):
    memory = app.save("I like rooibos tea")
    client, url = privacy_officer.client, page_of(privacy_officer)
    assert client.post(f"{url}export/").status_code == 302
    assert "subject.exported" not in audit_trail(app.tenant)

    shown = client.post(url, {"reason": "Access request"}, follow=True)

    assert "rooibos" not in shown.text
    assert "rooibos" in client.post(f"{url}export/").text
    assert client.get(f"{url}{memory['id']}/delete/").status_code == 403
    assert client.post(privacy_officer.path("retention/run/")).status_code == 403
    assert client.get(privacy_officer.path("categories/health/edit/")).status_code == 403
    assert client.post(f"{url}erase/").status_code == 200
    assert app.listed() == []


def test_a_reason_covers_one_subject_for_a_while(app, admin, time_machine):
    app.save("I like rooibos tea")
    bobs = app.save("I like sencha tea", subject="bob")
    url = page_of(admin)
    assert "rooibos" in admin.client.post(url, {"reason": "Support"}, follow=True).text

    assert "sencha" not in admin.client.get(page_of(admin, "bob")).text
    assert admin.client.get(f"{url}{bobs['id']}/delete/").status_code == 404
    time_machine.move_to(timezone.now() + timedelta(minutes=31))
    assert "rooibos" not in admin.client.get(url, follow=True).text


@pytest.mark.parametrize("rest", ["categories/", "retention/", "inventory/", "subjects/", "receipts/"])
def test_a_reviewer_is_kept_out(reviewer, rest):
    assert reviewer.client.get(reviewer.path(rest)).status_code == 403


def test_the_form_describes_a_refused_category_but_cannot_loosen_it(app, admin):
    values = {"label": "Codes", "purpose": "Never kept.", "action": "save", "grace_days": 30, "step": "apply"}

    assert admin.client.post(admin.path("categories/secret/edit/"), values).status_code == 302

    secret = next(each for each in app.ok("GET", "/categories")["items"] if each["slug"] == "secret")
    assert (secret["label"], secret["action"]) == ("Codes", "refuse")
