import re

import pytest

from apps.retention.receipts import is_genuine
from tests.panel.visitor import sentences_of, words_of
from tests.review.desk import ASTHMA, hold
from tests.support.cast import tables_holding
from tests.support.talk import send, stored_turns

TEA = "I prefer green tea"
HELLO = "Could you plan a weekend in Porto?"


def test_a_conversation_can_be_read_and_deleted_without_its_name_in_an_address(app, ada):
    send(app, HELLO, ("assistant", "Gladly."), conversation="ada@example.com", extract=False)
    send(app, "Another matter", extract=False)
    listing = ada.get("conversations/")
    assert sentences_of(listing) == ["Another matter", HELLO]
    assert "ada@example.com" not in listing.text

    path = re.findall(r'"/panel/(conversations/[\w-]+/)"', listing.text)[1]
    assert re.search("You · .*weekend in Porto.*The assistant · .*Gladly", ada.reads(path))
    assert sentences_of(ada.post(f"{path}delete/")) == ["Another matter"]
    assert stored_turns(app, conversation="ada@example.com") == []


@pytest.mark.parametrize("kind", ["html", "json"])
def test_a_download_holds_everything_of_one_subject(app, ada, kind):
    memory = app.save("I prefer black coffee", metadata={"cup": "the blue mug"})
    app.ok("PATCH", f"/memories/{memory['id']}", {"content": TEA}, subject="ada")
    app.save("I like jazz", subject="bob")
    hold(app)
    send(app, HELLO, extract=False)
    ada.post("settings/never-keep/", words="football")

    download = ada.post("data/download/", format=kind)
    assert re.fullmatch(
        rf'attachment; filename="my-memories-[\d-]+\.{kind}"', download["Content-Disposition"]
    )
    for text in (TEA, "black coffee", "the blue mug", ASTHMA, HELLO, "football"):
        assert text in download.text
    assert "jazz" not in download.text
    assert not re.search("src=|href=|<script", download.text)


@pytest.mark.parametrize("switch_off", [True, False])
def test_deleting_everything_asks_first_and_ends_on_a_receipt(app, ada, superuser, switch_off):
    app.save(TEA)
    assert "1 memory" in words_of(ada.post("data/delete/"))
    assert tables_holding(superuser, TEA)

    receipt = ada.post("data/delete/", sure="", **({"switch_off": "on"} if switch_off else {}))
    assert "What we deleted 1 memory" in words_of(receipt)
    assert ("Memory is off" in receipt.text) == switch_off
    assert is_genuine(ada.get("deleted/?download").json())
    assert tables_holding(superuser, TEA) == set()
    assert app.ok("GET", "/settings", subject="ada")["memory_enabled"] != switch_off
    assert ada.get().status_code == 403
