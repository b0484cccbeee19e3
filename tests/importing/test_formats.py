import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.core.errors import Invalid
from tests.importing.samples import CLAUDE, MEM0, TABLE, as_bytes, read, zipped
from tests.support.effort import THOROUGH

SEMICOLONS = (
    "User ID; Memory ;CONFIDENCE;Confirmed;Created At\n"
    "ada;Likes crème brûlée, and tea;0,9;yes;25.01.2026\n"
    "bob;Plays the cello;50%;FALSCH;01.02.2026\n"
)
SAVED_OTHERWISE = {
    **{name: TABLE.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "windows": TABLE.replace("\n", "\r\n"),
    "old mac": TABLE.replace("\n", "\r"),
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title and empty rows": "Memory,,,,\n\n" + TABLE.replace("\n", "\n,,,,\n\n"),
    "month first": TABLE.replace("2026-01-25", "1/25/26").replace("2026-02-01", "2/1/26"),
    "month names": TABLE.replace("2026-01-25", "25 Jan 2026").replace("2026-02-01", '"February 1, 2026"'),
    "day numbers": TABLE.replace("2026-01-25", "46047").replace("2026-02-01", "46054"),
    "code block": f"```csv\n{TABLE}```",
    "zip": zipped({"export/memories.csv": TABLE, "export/users.json": "[]"}),
}


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_table_reads_the_same_however_it_was_saved(way):
    clean = read(TABLE)
    assert [(each.subject, each.content, each.confidence, each.confirmed) for each in clean] == [
        ("ada", "Likes crème brûlée, and tea", 0.9, True),
        ("bob", "Plays the cello", 0.5, False),
    ]
    assert read(SAVED_OTHERWISE[way]) == clean


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["Café", "Zoë’s “à côté” costs 5 €", "Größe ändern – übermäßig"])
def test_accents_are_read_right_even_far_down_a_file(encoding, text):
    for filler in ("", f"ada,{'tea ' * 400}\n" * 50):
        assert read(f"subject,content\n{filler}ada,{text}\n".encode(encoding))[-1].content == text


def test_an_ambiguous_date_is_named_until_the_order_is_given():
    table = "subject,content,date\nada,Likes tea,2026-01-01\nada,Likes jam,01/02/2026\n"
    with pytest.raises(Invalid, match=r"01/02/2026 \(line 3\)"):
        read(table)
    assert [read(table, date_order=order)[1].observed_at.month for order in ("dmy", "mdy")] == [2, 1]


@pytest.mark.parametrize("date", ["1 2 3", "March 5", "31/02/2026", "5 Jan 2026 10:00 CST", "soon"])
def test_a_date_that_is_not_whole_refuses_its_row(date):
    assert read(f"subject,content,date\nada,Likes tea,{date}\n")[0].startswith("observed_at: Write a whole")


def test_a_null_is_no_key_and_a_stray_comma_is_not_misread():
    first, second = read("subject,key,content\nada,NULL,Likes tea\nada,,Likes jam, and toast\n")
    assert first.key is None
    assert "more cells than the header" in second


@pytest.mark.parametrize(
    "file",
    [
        MEM0,
        {"results": MEM0},
        {"records": MEM0},
        f"```json\n{json.dumps(MEM0, indent=2)}\n```",
        {"count": 2, "memories": MEM0},
        "\n".join(map(json.dumps, MEM0)),
    ],
)
def test_mem0_rows_keep_their_ids_and_dates(file):
    (only,) = read(file)
    assert (only.subject, only.source.kind, only.source.id) == ("ada", "import", MEM0[0]["id"])
    assert only.metadata == {"trip": "spring", "agent_id": "travel"}
    assert only.observed_at == datetime(2026, 3, 1, 17, 0, 0, 123456, UTC)


@pytest.mark.parametrize(
    ("line", "dated"),
    [
        ("1. [2026-04-26]. Has a beagle.", True),
        ("[2026-04-26] - Has a beagle.", True),
        ("* **[Apr 26, 2026]** Has a beagle.", True),
        ("[unknown] - Has a beagle.", False),
        ("•\tHas a beagle.", False),
        ("Has a beagle.", False),
    ],
)
def test_a_pasted_line_loses_its_decoration(line, dated):
    for text in (line, f"## Memories\n\n{line}\n", f"Sure!\n```text\n{line}\n```\nAnything else?"):
        (only,) = read(text, subject="ada")
        assert only.content == "Has a beagle."
        assert only.observed_at == (datetime(2026, 4, 26, tzinfo=UTC) if dated else None)


@pytest.mark.parametrize("file", [CLAUDE, [CLAUDE], zipped({"memories.json": [CLAUDE], "users.json": []})])
def test_claudes_prose_becomes_single_statements(file):
    assert [each.content for each in read(file, subject="ada")] == [
        "Ada designs kites for a small shop by the sea.",
        "She works with Dr. Lee.",
        "Learns Welsh",
        "Bakes bread",
        "The shop opens in May.",
    ]


UNREADABLE = [
    ("", "No memories"),
    (json.dumps(MEM0)[:-30], "cut short, after item 1"),
    ("\n".join(map(json.dumps, MEM0))[:-9], r"cut short \(line 2\)"),
    (TABLE[:60], r"cut short \(line 2\)"),
    (TABLE[:-25], "middle of a row"),
    ("ada,Likes tea\nada,Likes jam\n", "no column is named content"),
    ("content,content\na,b\n", "Two columns"),
    ('[{"title": "A chat"}]', "named content or memory"),
    ("[" * 10_000, "deeply nested"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ("<!DOCTYPE html>\n<p>Likes tea", "web page"),
    (zipped({"memories.csv": TABLE})[:-9], "damaged"),
    (zipped({"memories.txt": "a" * 5_000_000}), "too large to unpack"),
    (zipped({"[Content_Types].xml": ""}), "workbook"),
    (TABLE, "several people"),
    ([CLAUDE, CLAUDE | {"account_uuid": "b2"}], "several people"),
]


@pytest.mark.parametrize(("file", "reason"), UNREADABLE, ids=range(len(UNREADABLE)))
def test_a_file_that_cannot_be_read_gets_one_message(file, reason):
    with pytest.raises(Invalid, match=reason):
        read(file, subject="ada")


SEEDS = [
    as_bytes(each)
    for each in (TABLE, MEM0, CLAUDE, "1. [01/25/2026]. Has a beagle.\n", *SAVED_OTHERWISE.values())
]
NAMES = (
    "content subject date expiry source metadata confirmed status format memories project_memories".split()
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('0123456789/-:. TZ+{["a', max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
    max_leaves=6,
)


@st.composite
def damaged_files(draw):
    seed = draw(st.sampled_from(SEEDS))
    at = draw(st.integers(0, len(seed)))
    return seed[:at] + draw(st.binary(max_size=6)) + seed[at + draw(st.integers(0, 6)) :]


@settings(max_examples=150 * THOROUGH)
@given(damaged_files() | st.text() | VALUES | st.lists(st.dictionaries(st.sampled_from(NAMES), VALUES)))
def test_any_file_is_read_or_refused_in_words(file):
    for options in ({}, {"subject": "ada"}):
        with suppress(Invalid):
            assert all(isinstance(each, str) or each.content for each in read(file, **options))
