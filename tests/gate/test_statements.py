from collections import Counter, defaultdict
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.core.embedding import embed
from apps.gate.statements import MIN_SIMILARITY, Relation, read, relation

REPLACES, CONFLICTS, COEXISTS = Relation.REPLACES, Relation.CONFLICTS, Relation.COEXISTS
LINES = (Path(__file__).parent / "data" / "changes.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if line and not line.startswith("#")]
WORDS = sorted({word for _, *texts in PAIRS for text in texts for word in text.split()})
GRAMMAR = ["I", "not", "no longer", "now", "and", "but", ",", ".", ":", "(", "'s", "is", "to", "from", "at"]
salads = st.lists(st.sampled_from(WORDS) | st.sampled_from(GRAMMAR), max_size=12).map(" ".join)


def judge(earlier, later):
    old, new = embed([earlier, later])
    return relation(read(earlier), read(later), float(old @ new))


@pytest.fixture(scope="module")
def shares():
    """For each label of the development pairs, the share that got each verdict."""
    old, new = (embed([pair[side] for pair in PAIRS]) for side in (1, 2))
    counts = defaultdict(Counter)
    for (label, earlier, later), similarity in zip(PAIRS, (old * new).sum(axis=1), strict=True):
        counts[label][relation(read(earlier), read(later), float(similarity))] += 1
    return {
        label: {verdict: count[verdict] / count.total() for verdict in Relation}
        for label, count in counts.items()
    }


def test_look_alikes_are_almost_never_replaced_and_mostly_not_flagged(shares):
    assert shares["coexist"][REPLACES] <= 0.01
    assert shares["coexist"][COEXISTS] >= 0.7


def test_plain_retractions_replace(shares):
    assert shares["replace"][REPLACES] >= 0.95
    assert shares["replace"][COEXISTS] == 0


def test_another_value_without_a_retraction_is_flagged_and_never_replaces(shares):
    assert shares["flag"][CONFLICTS] >= 0.9
    assert shares["flag"][REPLACES] == 0


def test_changes_told_in_other_words_are_noticed(shares):
    assert shares["change"][COEXISTS] <= 0.15


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I work at Acme", "I now work at Birch"),
        ("I work at Acme", "I no longer work at Acme"),
        ("I work at Acme", "On 2023-05-23 I left Acme"),
        ("I no longer work at Acme", "I work at Acme again"),
        ("I love olives", "I hate olives"),
        ("I work at Acme", "i no longer work at acme"),
        ("Lives in Lyon", "Moved to Marseille"),
        ("The user drinks coffee", "The user doesn’t drink coffee any more"),
        ("Maria plays squash on Mondays", "Maria stopped playing squash"),
        ("Is training for a marathon", "Is not training for a marathon anymore"),
        ("I'm writing a novel", "I've stopped writing a novel"),
        ("Uses Vim", "Uses VS Code instead of Vim"),
        ("Enjoys hiking", "Is no longer into hiking"),
    ],
)
def test_a_plain_retraction_replaces(earlier, later):
    assert judge(earlier, later) is REPLACES


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Lives in Austin", "Lives in Denver"),
        ("I work at Siemens", "Started a new job at Bosch"),
        ("I drink wine", "I'm not drinking wine now"),
        ("Stand-up is at 9:00", "Stand-up is at 9:30"),
        ("I work at Acme and have two cats", "I no longer work at Acme"),
        ("I drink coffee", "I quit coffee but went back to it"),
        ("Likes apples", "Hates Apple"),
        ("I love Turkey", "I hate turkey"),
        ("I live in Cork", "I moved to Galway in 2009"),
        ("Ich wohne in Köln", "Ich wohne jetzt in Bonn"),
    ],
)
def test_a_doubtful_change_is_left_to_the_person(earlier, later):
    assert judge(earlier, later) is CONFLICTS


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I work at Acme", "I run Acme's book club"),
        ("I work at Acme", "My brother now works at Birch"),
        ("I work at Acme", "I now also work at Birch"),
        ("I work at Acme", "I used to work at Birch"),
        ("I work at Acme", "I might leave Acme"),
        ("I love olives", "I hate black olives"),
        ("I drink coffee", "When I travel, I don't drink coffee"),
        ("Likes tea", "Likes coffee"),
        ("Visited Rome in 2019", "Visited Rome in 2023"),
        ("note 17 about gardening", "note 18 about gardening"),
        ("Keeps note 17 about gardening", "Keeps note 18 about gardening"),
    ],
)
def test_look_alikes_coexist(earlier, later):
    assert judge(earlier, later) is COEXISTS


def test_nothing_happens_below_the_least_similarity():
    earlier, later = read("I love olives"), read("I hate olives")
    assert relation(earlier, later, MIN_SIMILARITY) is REPLACES
    assert relation(earlier, later, MIN_SIMILARITY - 0.01) is COEXISTS


def test_a_memory_too_long_to_read_whole_is_not_replaced():
    later = read("I no longer work at Acme")
    assert relation(read("I work at Acme. " * 2), later, 0.9) is REPLACES
    assert relation(read("I work at Acme. " * 100 + "I keep bees."), later, 0.9) is CONFLICTS


def test_any_further_fact_saves_a_memory_from_replacement():
    for label, earlier, later in PAIRS:
        if label == "replace":
            assert relation(read(f"{earlier}. I collect stamps."), read(later), 0.9) is not REPLACES, earlier


def test_a_text_never_conflicts_with_itself():
    for text in {text for _, *texts in PAIRS for text in texts}:
        assert relation(read(text), read(text), 1.0) is COEXISTS, text


def test_statements_show_no_text_when_logged():
    statement = read("I work at Acme")
    assert "acm" in statement.claims[0].value
    assert "acm" not in f"{statement!r} {statement.claims!r}".lower()


@given(salads | st.text(), salads | st.text())
def test_any_two_texts_get_a_verdict(earlier, later):
    assert relation(read(earlier), read(later), 0.8) in Relation
