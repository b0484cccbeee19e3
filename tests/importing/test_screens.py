import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from tests.importing.samples import HELD, SECRET, TABLE
from tests.panel.visitor import Visitor, open_panel, words_of
from tests.support.accessibility import assert_accessible
from tests.support.cast import tables_holding


def test_an_admin_settles_the_dates_previews_and_confirms(page, live_server, admin, app, superuser):
    table = f"subject;content;date;mood\nada;Likes café au lait;01/02/2026;ok\nada;{HELD};;\nbob;{SECRET};;\n"
    admin.open(page, live_server, "import/")
    assert_accessible(page)
    file = {"name": "people.csv", "mimeType": "text/csv", "buffer": table.encode("cp1252")}
    page.get_by_label("Choose a file").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("link", name="01/02/2026 (line 2)").wait_for()
    assert_accessible(page)
    page.get_by_label("Order of dates").select_option("dmy")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("cell", name="It contains a password").wait_for()
    assert_accessible(page)
    assert not tables_holding(superuser, "au lait")

    page.get_by_role("button", name="Import 2 memories").click()
    page.get_by_role("heading", name="Import finished").wait_for()
    assert_accessible(page)
    (memory,) = app.ok("GET", "/memories", subject="ada")["items"]
    assert (memory["content"], memory["observed_at"][:10]) == ("Likes café au lait", "2026-02-01")
    assert tables_holding(superuser, "au lait")
    assert not tables_holding(superuser, "walrus")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_subject_pastes_a_list(new_context, live_server, app, scripts):
    page = new_context(java_script_enabled=scripts).new_page()
    check = assert_accessible if scripts else lambda page: None
    open_panel(page, live_server, app)
    page.get_by_role("link", name="Your data").click()
    page.get_by_role("link", name="Import memories").click()
    page.get_by_label("Or paste").fill(f"Memories:\n[2026-04-26] - Has a beagle.\n- {HELD}\n- {SECRET}")
    check(page)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("cell", name="Line 4").wait_for()
    check(page)
    assert app.listed() == []
    page.get_by_role("button", name="Import 2 memories").click()
    page.get_by_role("link", name="See your memories").wait_for()
    check(page)
    assert app.listed() == ["Has a beagle."]
    assert len(app.with_key("review").ok("GET", "/reviews")["items"]) == 1


def test_the_panel_imports_only_for_its_visitor_and_never_as_the_app(app):
    Visitor(app).post("data/import/", text="subject,content,source\nbob,Likes jazz,app\n", confirm="")
    (memory,) = app.ok("GET", "/memories", subject="ada")["items"]
    assert (memory["content"], memory["source"]["kind"]) == ("Likes jazz", "import")
    assert app.listed("bob") == []


@pytest.mark.parametrize(
    ("line", "times", "message"),
    [
        (TABLE, 1, "about several people"),
        ("Likes jazz\n", 1_001, "more than 1,000 memories"),
        ("a" * 2**10, 9 * 2**10, "larger than 8 MB"),
        ("a" * 2**10, 17 * 2**10, "larger than 8 MB"),
        ("", 1, "not empty"),
    ],
    ids=["people", "rows", "size", "size that is never buffered", "empty"],
)
def test_the_panel_refuses_a_file_that_it_cannot_take(app, line, times, message):
    file = SimpleUploadedFile("memories.txt", line.encode() * times)
    response = Visitor(app).post("data/import/", file=file, confirm="")
    assert response.status_code == 422
    assert message in words_of(response)
    assert app.listed() == []


def test_a_subject_who_previews_too_often_waits_and_keeps_their_text(app):
    now = timezone.now()
    start = now.replace(minute=now.minute // 10 * 10, second=0)
    with time_machine.travel(start, tick=False) as clock:
        ada = Visitor(app)
        assert {ada.post("data/import/", text="Likes jazz").status_code for _ in range(12)} == {200}
        refused = Visitor(app).post("data/import/", text="Likes jazz", confirm="")
        assert refused.status_code == 429
        assert "Try again in 10 minutes" in words_of(refused)
        assert b"Likes jazz" in refused.content
        assert app.listed() == []
        assert Visitor(app, "bob").post("data/import/", text="Likes jazz").status_code == 200
        clock.shift(600)
        ada.post("data/import/", text="Likes jazz", confirm="")
        assert app.listed() == ["Likes jazz"]


def test_a_subject_names_topics_as_the_panel_does(app):
    table = "Memory;Category\nLikes jazz;INTERESTS\nHas a beagle;About you\nPlays chess;games\n;Projects\n"
    report = words_of(Visitor(app).post("data/import/", text=table, confirm=""))
    saved = {each["content"]: each["category"] for each in app.ok("GET", "/memories", subject="ada")["items"]}
    assert saved == {"Likes jazz": "interest", "Has a beagle": "profile"}
    assert "Line 4 category: We have no such topic" in report
    assert "Line 5 content: The row has no text" in report


def test_a_preview_shows_the_first_rows_as_read_but_not_a_refused_one(admin):
    table = f"subject,content,date\nbob,{SECRET},\nada,Likes crème brûlée,01/02/2026\n"
    fields = {"text": table, "category": "profile", "date_order": "dmy"}
    preview = words_of(admin.client.post(admin.path("import/"), fields))
    assert "Likes crème brûlée ada 1 Feb 2026" in preview
    assert "It contains a password" in preview
    assert "walrus" not in preview


def test_only_admins_import(reviewer, privacy_officer):
    for member in (reviewer, privacy_officer):
        assert member.client.post(member.path("import/"), {"text": TABLE, "confirm": ""}).status_code == 403
