import re
from html import unescape

from apps.accounts.staff_looks import look_at
from tests.panel.visitor import sentences_of
from tests.review.desk import Desk, hold

TEA = "I prefer green tea"


def test_a_use_says_why_and_never_what_was_asked(app, ada):
    app.save(TEA, key="drink")
    app.recall("Suggest a hot drink for me")
    assert "It was close in meaning" in ada.reads("activity/")
    app.recall("green")
    app.listed(key="drink")
    shown = ada.reads("activity/")
    assert shown.count(TEA) == 3
    assert "It shared words" in shown
    assert "looked it up directly" in shown
    assert "hot drink" not in shown


def test_a_deleted_memory_leaves_a_use_without_words(app, ada):
    memory = app.save(TEA)
    app.recall("Which tea?")
    assert TEA in ada.reads("activity/")
    app.ok("DELETE", f"/memories/{memory['id']}", subject="ada")
    shown = ada.reads("activity/")
    assert (TEA in shown, "has since been deleted" in shown) == (False, True)


def test_earlier_uses_follow_on_the_next_page(app, ada):
    app.save(TEA)
    for _ in range(12):
        app.recall("Which tea?")
    first = ada.get("activity/")
    earlier = unescape(re.search(r'href="/panel/(activity/\?before=[^"]+)"', first.text)[1])
    assert (len(sentences_of(first)), len(sentences_of(ada.get(earlier)))) == (10, 2)


def test_staff_looks_are_shown_with_their_reason(app, ada, admin, tenant):
    assert "No look by staff" in ada.reads("activity/staff/")
    look_at(admin.actor, "ada", "You asked us about a wrong answer")
    hold(app)
    Desk.at(tenant).cases()
    shown = ada.reads("activity/staff/")
    assert "You asked us about a wrong answer" in shown
    assert "opened something that was waiting for a check" in shown
