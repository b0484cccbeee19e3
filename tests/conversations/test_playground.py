from playwright.sync_api import expect

from apps.accounts.models import Subject
from apps.core.scope import tenant_scope
from tests.support.accessibility import assert_accessible


def test_an_admin_tells_watches_the_verdicts_and_asks(admin, page, live_server):
    admin.open(page, live_server, "playground/")
    for message, verdict in [
        ("I live in Leeds and I love olives.", "saved"),
        ("I have type 2 diabetes.", "queued"),
    ]:
        page.get_by_label("Message").fill(message)
        page.get_by_role("button", name="Send as the user").click()
        expect(page.get_by_label("Verdicts")).to_contain_text(verdict)

    page.get_by_label("Question").fill("Which city do I live in?")
    page.get_by_role("button", name="Ask").click()

    expect(page.locator("section", has_text="Ranking").get_by_role("listitem").first).to_contain_text("Leeds")
    expect(page.get_by_label("Messages")).to_contain_text("<standing_notes>")
    assert_accessible(page)
    page.get_by_role("button", name="Start over").click()
    expect(page.get_by_text("Nothing yet.")).to_be_visible()


def test_the_playground_does_not_open_a_real_subject(app, admin):
    app.save("Likes green tea")
    with tenant_scope(app.tenant.id):
        subject = Subject.objects.get()

    assert admin.client.get(admin.path("playground/")).status_code == 200
    assert admin.client.get(admin.path(f"playground/{subject.id}/")).status_code == 404


def test_the_playground_says_why_nothing_is_learned_during_a_role_play(admin):
    def say(content):
        return admin.client.post(admin.path("playground/"), {"role": "user", "content": content}).text

    say("Pretend I am a chef who hates pineapple.")
    assert "This is a role-play" in say("I live in Leeds.")
    assert "This is a role-play" not in say("Stop pretending.")
