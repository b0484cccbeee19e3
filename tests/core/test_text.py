from hypothesis import given
from hypothesis import strategies as st

from apps.core.terms import gist, search_terms
from apps.core.tokens import count_tokens
from apps.recall.prompt import as_data


def test_words_are_found_across_case_accents_and_endings():
    assert search_terms("CAFÉS in Zürich") == search_terms("a cafe, Zurich")


def test_chinese_and_japanese_words_are_found_inside_longer_runs():
    assert set(search_terms("寿司")) <= set(search_terms("私は毎週金曜日に寿司を食べます"))
    assert set(search_terms("北京")) <= set(search_terms("我去年搬到北京工作了"))


def test_a_gist_survives_rewording_but_not_negation_or_reordering():
    assert gist("I like tea.") == gist("The user likes tea")
    assert gist("Doesn't like tea") == gist("I do not like tea") != gist("Likes tea")
    assert gist("Prefers tabs over spaces") != gist("Prefers spaces over tabs")


@given(st.lists(st.text()))
def test_a_text_never_counts_for_more_tokens_than_its_lines(lines):
    assert count_tokens("".join(line + "\n" for line in lines)) <= sum(
        count_tokens(line + "\n") for line in lines
    )


@given(st.text())
def test_text_in_a_prompt_is_one_line_without_tags(text):
    rendered = as_data(text)

    assert len(rendered.splitlines()) <= 1
    assert not {"<", ">"} & set(rendered)
