from playwright.sync_api import expect

from tests.support.accessibility import assert_accessible


def add_document(page, name, text):
    page.get_by_role("link", name="Documents").first.click()
    page.get_by_role("link", name="Add a document").click()
    page.get_by_label("Name").fill(name)
    page.get_by_label("Text").fill(text)
    page.get_by_label("Topic").fill("refunds")
    page.get_by_role("button", name="Save").click()


def test_an_admin_manages_documents_and_a_reviewer_settles_a_dispute(app, admin, reviewer, page, live_server):
    admin.open(page, live_server, "documents/")
    add_document(page, "wiki", "Refunds take <b>30</b> days.")
    expect(page.get_by_text("Refunds take <b>30</b> days.")).to_be_visible()
    add_document(page, "wiki", "Again")
    expect(page.get_by_role("link", name="A document has this name")).to_be_visible()
    assert_accessible(page)
    add_document(page, "policy", "Refunds take 21 days.")
    page.get_by_role("link", name="Add a version").click()
    page.get_by_label("Text").fill("Refunds take 14 days.")
    page.get_by_role("button", name="Save").click()
    assert_accessible(page)

    reviewer.open(page, live_server, "disputes/")
    assert_accessible(page)
    page.get_by_role("button", name="Use policy").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert app.recalled("refunds") == ["Refunds take 14 days."]

    admin.open(page, live_server, "documents/")
    assert_accessible(page)
    page.get_by_role("link", name="policy").click()
    page.get_by_role("link", name="Delete").click()
    assert_accessible(page)
    page.get_by_role("button", name="Delete the document").click()
    expect(page.get_by_text("The document is deleted")).to_be_visible()
    assert app.recalled("refunds") == ["Refunds take <b>30</b> days."]
