from django.core.management import call_command

from apps.core.embedding.files import locate
from apps.records import reembedding


def test_a_change_of_model_loses_nothing_and_mixes_no_vectors(app, settings, monkeypatch, capsys):
    for fact in ("Has a beagle called Biscuit", "Is learning the cello", "Cooks Thai curry"):
        app.save(fact)
    turns = [{"id": "1", "role": "user", "content": "The beagle chewed my slippers"}]
    app.ok("POST", "/turns", {"subject": "ada", "conversation": "c", "turns": turns, "extract": False})
    assert not reembedding.is_unfinished()
    assert app.recalled("Which dog do I have?")[0] == "Has a beagle called Biscuit"

    # The same weights under another name are another model to the product.
    settings.EMBEDDING_MODEL = str(locate(settings.EMBEDDING_MODEL)[0])
    app.save("Grows roses")

    assert (reembedding.is_unfinished(), reembedding.rows_left()) == (True, 4)
    by_words = app.recall("beagle")["items"][0]
    assert (by_words["content"], "meaning" in by_words["why"]) == ("Has a beagle called Biscuit", False)

    monkeypatch.setattr(reembedding, "BATCH", 2)
    next(reembedding.reembed())
    assert (reembedding.is_unfinished(), reembedding.rows_left()) == (True, 2)
    call_command("reembed")

    assert capsys.readouterr().out == "Embedded 2 rows again.\n"
    assert not reembedding.is_unfinished()
    assert app.recalled("Which dog do I have?")[0] == "Has a beagle called Biscuit"
    assert app.recalled("Which dog do I have?", layers=["turns"]) == ["The beagle chewed my slippers"]
    assert len(app.listed()) == 4
