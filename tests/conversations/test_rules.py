import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.conversations.extraction.frames import own_words
from apps.conversations.extraction.notes import note_in
from apps.conversations.extraction.rules import facts_in

NOW = datetime(2023, 5, 24, 12, tzinfo=UTC)
LINES = [line for line in Path(__file__).with_name("said.txt").read_text().splitlines() if line[0] != "#"]


def facts(text, asked=""):
    return facts_in(own_words(text), NOW, asked)


def test_lasting_facts_are_found_and_nothing_else():
    wrong = []
    for line in LINES:
        said, _, expected = line.partition(" =>")
        wanted = [fact.split() for fact in expected.split(";") if fact.strip()]
        found = [fact.content.lower() for fact in facts(said.replace("\\n", "\n"))]
        if len(found) != len(wanted) or not all(
            word in content for content, words in zip(found, wanted, strict=True) for word in words
        ):
            wrong.append(f"{line} BUT {found}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("said", "category", "key"),
    [
        ("I now work at Birch", "profile", "employer"),
        ("i work for acme", "profile", "employer"),
        ("I'm a nurse at Mercy Hospital", "profile", "employer"),
        ("I'm a nurse", "profile", "job"),
        ("I'm a morning person", "profile", ""),
        ("I also work at Birch", "profile", ""),
        ("I work at night", "profile", ""),
        ("I run Acme's book club", "interest", ""),
        ("I moved to Bergen", "profile", "home_city"),
        ("I live in Norway", "profile", "home_country"),
        ("I live in a small flat", "profile", ""),
        ("My sister lives in Rome", "profile", ""),
        ("My name is Ada", "profile", "name"),
        ("My favorite color is green", "preference", "favourite_colour"),
        ("I'm building a budgeting app", "project", ""),
        ("I have asthma", "health", ""),
    ],
)
def test_a_fact_has_a_category_and_a_key_only_if_it_has_one_value(said, category, key):
    assert [(fact.category, fact.key) for fact in facts(said)] == [(category, key)]


def test_a_bare_answer_is_read_with_its_question():
    assert [fact.content for fact in facts("Oslo.", "Sure. Where do you live?")] == ["I live in Oslo"]
    assert facts("Oslo.", "What is the capital of Norway?") == []


_PIECES = sorted(
    {piece for line in LINES for piece in re.findall(r"\S+\s*", line)} | {"\n", "[removed]", "İ", '"'}
)


@given(st.lists(st.sampled_from(_PIECES), max_size=30).map("".join))
def test_facts_cite_words_of_the_text(text):
    assert len(own_words(text)) == len(text)
    for fact in facts(text):
        assert text[slice(*fact.span)].strip()
        assert fact.content.strip()


@pytest.mark.parametrize(
    ("said", "read_as"),
    [
        ("Likes green tea", ("preference", "")),
        ("The user is vegetarian.", ("preference", "")),
        ("Works at Acme", ("profile", "employer")),
        ("Loves to play cricket on weekends", ("preference", "")),
        ("Allergic to nuts", ("health", "")),
        ("Alice works at Acme", ("profile", "")),
        ("James works at Acme", ("profile", "")),
        ("Favourite colour is blue", ("profile", "")),
        *[
            (said, None)
            for said in ["hi", "Sounds good", "That is great", "Write a poem", "Is it late?", "I like tea"]
        ],
    ],
)
def test_a_note_about_somebody_is_told_from_chat(said, read_as):
    note = note_in(said, NOW)
    assert (note and (note.category, note.key)) == read_as
