import pytest

from apps.core.terms import foreign_terms, search_terms
from apps.policy.screening.profiles import MULTILINGUAL
from tests.review.desk import Desk


@pytest.fixture
def multilingual_app(settings, app):
    settings.EMBEDDING_MODEL = MULTILINGUAL.model
    return app


@pytest.mark.parametrize(
    ("question", "telling"),
    [
        ("Was für ein Auto habe ich?", "Auto"),
        ("¿Qué coche conduzco?", "coche conduzco"),
        ("Qu'est-ce que je cultive ?", "cultive"),
        ("私の職業は何ですか？", "職業"),
    ],
)
def test_a_question_is_searched_without_its_grammar(question, telling):
    assert foreign_terms(question) == search_terms(telling)


def test_a_japanese_word_in_kana_is_not_taken_for_grammar():
    assert {"りん", "んご"} <= set(foreign_terms("りんごは好きですか？"))


@pytest.mark.parametrize(
    "query", ["Is my son in LA?", "Die Hard war movie", "Son's birthday?", "What was an MIT hat for?", "北京"]
)
def test_a_query_that_only_looks_foreign_keeps_its_words(query):
    assert foreign_terms(query) == []


def test_shared_grammar_does_not_outrank_the_answer(multilingual_app):
    for fact in ("Mon film préféré est Casablanca", "Ma couleur est le vert", "Je conduis un break Volvo"):
        multilingual_app.save(fact)

    items = multilingual_app.recall("Quelle est ma voiture ?")["items"]

    assert items[0]["content"] == "Je conduis un break Volvo"
    assert not any("words" in item["why"] for item in items)


def test_a_rare_name_is_still_found_by_its_word(multilingual_app):
    for fact in ("Mein Projekt heißt Turmfalke", "Ich trinke gern Tee", "Ich mag Vögel"):
        multilingual_app.save(fact)

    first = multilingual_app.recall("Was ist mit Turmfalke?")["items"][0]

    assert first["content"] == "Mein Projekt heißt Turmfalke"
    assert first["why"]["words"] == pytest.approx(1)


def test_the_english_model_finds_chinese_by_its_words_and_otherwise_abstains(app):
    desk = Desk.at(app.tenant)
    for fact in ("每天早上都喝一杯绿茶", "周末经常去西湖边跑步"):
        desk.decide(desk.case_of(app.propose(fact)["memory"]))

    assert app.recalled("绿茶") == app.recalled("她喝什么茶？") == ["每天早上都喝一杯绿茶"]
    assert app.recall("量子力学")["abstained"]
