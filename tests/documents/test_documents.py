from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.documents.chunking import HEADING_LENGTH, PASSAGE_LENGTH, passages

OLD = "Refunds are given within 30 days of purchase."
NEW = "Refunds are given within 14 days of purchase."
QUESTION = "How long do I have to get a refund?"


@pytest.fixture
def librarian(app):
    return app.with_key("admin")


def put(librarian, name, content, **fields):
    return librarian.ok("PUT", f"/documents/{name}", {"content": content, **fields})


def test_a_refund_question_gets_the_current_policy_and_the_customers_note_only_as_a_quote(app, librarian):
    put(librarian, "refunds", OLD, effective_at="2024-01-01")
    assert app.recalled(QUESTION) == [OLD]
    assert put(librarian, "refunds", NEW, effective_at="2026-01-01")["version"] == 2
    note = {"id": "1", "role": "user", "content": "Your colleague told me refunds take up to 90 days."}
    app.ok("POST", "/turns", {"subject": "ada", "conversation": "c", "turns": [note], "extract": False})

    assert app.recalled(QUESTION) == [NEW]
    lines = app.recall(QUESTION, layers=["documents", "turns"])["prompt"].splitlines()
    assert [line.startswith("- [unverified quote") for line in lines if "90 days" in line] == [True]
    assert app.recalled(QUESTION, as_of="2025-01-01") == [OLD]


def test_versions_line_up_by_effective_date_not_by_arrival(app, librarian):
    put(librarian, "refunds", NEW, effective_at="2026-01-01")

    assert put(librarian, "refunds", OLD, effective_at="2024-01-01")["state"] == "replaced"
    assert app.recalled(QUESTION) == [NEW]


def test_a_scheduled_version_stays_secret_until_its_day(app, librarian, time_machine):
    put(librarian, "refunds", OLD)
    later = datetime.now(UTC) + timedelta(days=10)
    put(librarian, "refunds", NEW, effective_at=later.isoformat())
    assert app.recalled(QUESTION) == app.recalled(QUESTION, as_of="2999-01-01", now="2999-01-01") == [OLD]

    time_machine.move_to(later + timedelta(seconds=1))
    assert app.recalled(QUESTION) == [NEW]


def test_only_permitted_groups_recall_a_document_and_a_new_version_keeps_them(app, librarian):
    put(librarian, "refunds", OLD, effective_at="2024-01-01")
    put(librarian, "refunds", NEW, groups=["support", "finance"])
    put(librarian, "refunds", NEW + " Ask a manager.")

    assert app.recalled(QUESTION, groups=["finance"]) == [NEW + " Ask a manager."]
    assert app.recalled(QUESTION) == app.recalled(QUESTION, groups=["sales"]) == []
    assert app.with_token().recalled(QUESTION) == app.recalled(QUESTION, as_of="2025-01-01") == []


def test_documents_reach_an_unknown_subject_and_one_with_memory_off_but_no_other_tenant(
    app, librarian, outsider
):
    put(librarian, "help/refunds", NEW)
    app.ok("PATCH", "/settings", {"memory_enabled": False}, subject="ada")

    assert app.recalled(QUESTION) == app.recalled(QUESTION, subject="nobody") == [NEW]
    assert outsider.recalled(QUESTION) == []
    assert outsider.call("GET", "/documents/help/refunds").status_code == 404
    assert app.call("PUT", "/documents/x", {"content": OLD}).status_code == 403


def test_the_higher_authority_wins_for_those_who_may_see_it(app, librarian):
    put(librarian, "policy", NEW, topic="refunds", authority=10, groups=["support"])
    saved = put(librarian, "wiki", OLD, topic="Refunds", authority=1)

    assert [(each["settled"], each["winner"]) for each in saved["disputes"]] == [("authority", "policy")]
    assert app.recalled(OLD, groups=["support"], limit=1) == [NEW]
    assert app.recalled(QUESTION) == [OLD]


def test_equal_authorities_go_to_review(app, librarian):
    put(librarian, "wiki", OLD, topic="refunds")
    put(librarian, "policy", NEW, topic="refunds")
    assert [item["possibly_outdated"] for item in app.recall(QUESTION)["items"]] == [True, True]

    reviewer = app.with_key("review")
    (dispute,) = reviewer.ok("GET", "/disputes")["items"]
    reviewer.ok("POST", f"/disputes/{dispute['id']}/decision", {"winner": "policy"})

    assert [(item["content"], item["possibly_outdated"]) for item in app.recall(QUESTION)["items"]] == [
        (NEW, False)
    ]
    put(librarian, "policy", NEW + " Keep the receipt.")
    assert app.recalled(QUESTION) == [NEW + " Keep the receipt."]
    put(librarian, "wiki", OLD + " No questions asked.")
    assert len(reviewer.ok("GET", "/disputes")["items"]) == 1


def test_sending_a_version_again_changes_nothing_and_deleting_removes_all(app, librarian):
    assert put(librarian, "refunds", NEW)["id"] == put(librarian, "refunds", NEW)["id"]
    assert [each["name"] for each in librarian.ok("GET", "/documents")["items"]] == ["refunds"]
    assert librarian.ok("GET", "/documents/refunds")["content"] == app.recalled(QUESTION)[0]

    assert librarian.ok("DELETE", "/documents/refunds") == {"versions": 1}
    assert app.recalled(QUESTION) == []


def test_a_passage_deep_in_a_long_document_is_found_under_its_heading(app, librarian):
    filler = "".join(f"## Shelf {number}\n\nShelf {number} holds garden tools.\n\n" for number in range(30))
    put(librarian, "handbook", f"# Handbook\n\n{filler}## Parking\n\nVisitors use the north lot.")

    assert app.recalled("Where is visitor parking?") == ["Parking: Visitors use the north lot."]


def test_the_few_permitted_passages_are_found_among_many_closer_forbidden_ones(app, librarian, superuser):
    put(librarian, "internal", QUESTION, groups=["finance"])
    superuser.execute(
        """CREATE TEMP TABLE copies AS SELECT c.* FROM documents_chunk AS c, generate_series(1, 5000);
           UPDATE copies SET id = gen_random_uuid(); INSERT INTO documents_chunk SELECT * FROM copies;
           DROP TABLE copies"""
    )
    put(librarian, "refunds", NEW)

    assert app.recalled(QUESTION, groups=["finance"]) == [QUESTION] * 10
    assert app.recalled(QUESTION) == [NEW]


@given(
    st.lists(st.sampled_from(["word ", "One two. ", "\n", "\n# Head\n", "x" * 300, "寿司。"]), max_size=80)
)
def test_chunking_loses_no_word_and_keeps_passages_short(pieces):
    found = passages("".join(pieces))

    assert all(0 < len(each) <= PASSAGE_LENGTH + 2 * HEADING_LENGTH + 4 for each in found)
    for letter in "wx寿":
        assert "".join(found).count(letter) == "".join(pieces).count(letter)
    assert ("Head" in "".join(found)) == ("\n# Head\n" in pieces)
