import re

import pytest

from tests.panel.visitor import sentences_of, words_of
from tests.review.desk import ASTHMA, Desk, hold
from tests.support.cast import proposal

WINDOW = "Prefers a window seat"


def asked(app, content=WINDOW):
    answer = app.propose(content, kind="tool")
    assert answer["outcome"] == "needs_confirmation"
    return answer["memory"]["id"]


def settle(ada, keep):
    return ada.post(re.search(r"answers/settle/[\w-]+/", ada.get("answers/").text)[0], keep=keep)


def test_yes_puts_a_write_to_use_and_no_keeps_it_out(app, ada):
    yes, no = asked(app), asked(app, "Enjoys jazz")
    assert "2 things need your answer" in ada.reads()
    ada.post("answers/reply/", action=f"yes {yes}")
    assert "Nothing needs your answer" in ada.post("answers/reply/", action="no", ids=[no]).text
    assert app.listed() == [WINDOW]
    assert app.propose("Enjoys jazz", kind="tool")["outcome"] == "rejected"


def test_no_from_an_old_tab_does_not_delete_what_was_confirmed_since(app, ada):
    memory_id = asked(app)
    ada.post("answers/reply/", action=f"yes {memory_id}")
    assert ada.post("answers/reply/", action=f"no {memory_id}").status_code == 409
    assert app.listed() == [WINDOW]


def test_a_subject_cannot_confirm_what_waits_for_a_reviewer(app, ada):
    assert ada.post("answers/reply/", action=f"yes {hold(app)['id']}").status_code == 409
    assert app.listed() == []


@pytest.mark.parametrize("keep", ["Lives in Austin", "Lives in Denver", "both"])
def test_the_subject_says_which_is_right(app, ada, keep):
    ids = {each: app.save(each)["id"] for each in ("Lives in Austin", "Lives in Denver")}
    assert "Nothing needs your answer" in settle(ada, ids.get(keep, keep)).text
    assert app.listed() == (list(ids) if keep == "both" else [keep])


def test_a_guess_against_a_confirmed_value_is_asked_about_once(app, ada):
    app.save("Works at Acme", key="employer")
    guess = app.propose("Works at Birch", key="employer", kind="assistant")["memory"]
    shown = ada.get("answers/")
    assert sentences_of(shown) == ["Works at Acme", "Works at Birch"]
    assert "Both are right" not in shown.text
    settle(ada, guess["id"])
    assert app.listed() == ["Works at Birch"]


def test_a_write_under_review_can_be_withdrawn(app, ada, tenant):
    memory, desk = hold(app), Desk.at(tenant)
    assert sentences_of(ada.get("answers/")) == [ASTHMA]
    assert len(desk.cases()) == 1
    assert sentences_of(ada.post(f"memories/delete/?ids={memory['id']}")) == []
    assert desk.cases() == []


def test_a_rejection_gives_its_reason_and_is_appealed_once(app, ada, tenant):
    memory, desk, second = hold(app), Desk.at(tenant), Desk.at(tenant)
    desk.decide(desk.case_of(memory), "reject", reason="not_needed", note="A private remark")
    shown = ada.reads("answers/")
    assert "We do not need this in order to help you" in shown
    assert "A private remark" not in shown

    path = f"answers/appeal/{memory['id']}/"
    assert "Being checked by our staff" in words_of(ada.post(path, statement="It matters for my trips"))
    assert second.case_of(memory)["statement"] == "It matters for my trips"
    second.decide(second.case_of(memory), "reject", reason="not_needed")
    assert "Decided again after your appeal" in ada.reads("answers/")
    assert (ada.get(path).status_code, ada.post(path).status_code) == (404, 409)


def test_a_long_part_can_be_read_to_its_end(app, ada):
    contents = [f"Owns the model train number {number}" for number in range(12)]
    app.ok("POST", "/memories/batch", {"items": [proposal(each, kind="tool") for each in contents]})
    assert "See all 12" in ada.reads("answers/")
    pages = [sentences_of(ada.get("answers/", part="asked", page=number)) for number in (1, 2)]
    assert sorted(pages[0] + pages[1]) == sorted(contents)
