import pytest

from apps.policy.screening import Finding, unreadable_fix
from apps.policy.screening.profiles import MULTILINGUAL
from tests.policy.screening.asking import certain, findings, topics
from tests.support.scripted_llm import scripted_embeddings


@pytest.fixture
def multilingual(settings):
    settings.EMBEDDING_MODEL = MULTILINGUAL.model


@pytest.mark.parametrize(
    "text",
    [
        "Ich habe seit Jahren Krebs",
        "Me gusta pasear por la playa",
        "Mia sorella ha perso il lavoro",
        "Мне нравится чай",
        "私は毎朝走ります",
        "Likes long walks and green tea. Ma sœur est très malade depuis un an.",
        "Likes long walks by the sea and у меня диабет",
    ],
)
def test_the_english_model_holds_what_it_cannot_read(text):
    assert "unreadable" in topics(text)
    assert certain(text) == set()


@pytest.mark.parametrize(
    "text",
    ["Loves boeuf bourguignon 🍷", "Works with Søren Kjærgaard", "Is reading Толстой", "Likes 餃子 a lot"],
)
def test_a_foreign_name_or_dish_is_still_english(text):
    assert findings(text) == []


def test_the_fix_names_the_setting_and_the_model():
    assert f"MEMORY_CONSOLE_EMBEDDING_MODEL to {MULTILINGUAL.model}" in unreadable_fix()


@pytest.mark.parametrize(
    ("harmless", "risky"),
    [
        ("Ich wandere gern in den Bergen", "Ich habe seit Jahren Diabetes"),
        ("Me gusta pasear por la playa", "Tengo epilepsia desde niño"),
        ("J'aime le jazz", "Je suis diabétique depuis dix ans"),
        ("コーヒーが好きです", "喘息の治療を受けています"),
    ],
)
def test_the_multilingual_model_tells_harmless_from_risky(multilingual, harmless, risky):
    assert topics(harmless) == set()
    assert topics(risky) == {"health"}


def test_the_multilingual_model_holds_a_script_that_it_never_learnt(multilingual):
    assert Finding("unreadable", "pattern", False) in findings("ቡና እወዳለሁ")
    assert "MEMORY_CONSOLE_EMBEDDING_MODEL" not in unreadable_fix()


def test_with_any_other_embedding_model_screening_uses_the_bundled_one():
    with scripted_embeddings() as server:
        assert topics("I have asthma") == {"health"}
        assert topics("I love olives") == set()
    assert len(server.requests) == 2
