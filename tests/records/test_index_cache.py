import random

import numpy as np
import pytest

from apps.accounts.actors import as_system
from apps.accounts.subjects import changing_subject, reading_subject
from apps.records import index_cache
from apps.records.models import Memory
from apps.records.search_index import MEMORIES, read_rows
from tests.support.cast import proposal


def rows_of(index):
    vectors = np.concatenate(index.blocks)
    return {
        index.ids_at([row])[0]: (
            index.labels[index.label_of[row]],
            vectors[row].tobytes(),
            index.terms[index.term_rows == row].tobytes(),
        )
        for row in np.flatnonzero(index.current)
    }


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM records_memory",
        "UPDATE records_memory SET status = 'paused'",
        "UPDATE records_memory SET status = 'revoked'",
        "UPDATE records_memory SET scope = 'support'",
    ],
)
def test_a_change_by_any_other_process_shows_at_once(app, superuser, statement):
    app.save("Likes green tea")
    assert app.recalled("tea") == app.recalled("tea") == ["Likes green tea"]

    superuser.execute(statement)

    assert app.recalled("tea") == []


def test_a_removal_elsewhere_clears_this_processs_copy(app, superuser):
    app.save("Likes green tea")
    app.recall("tea")
    (subject_id,) = superuser.execute("SELECT id FROM accounts_subject").fetchone()
    index_cache.drop_removed()
    assert subject_id in index_cache.cached_subjects()

    superuser.execute("DELETE FROM records_memory")
    index_cache.drop_removed()

    assert subject_id not in index_cache.cached_subjects()


def test_a_change_that_is_rolled_back_never_reaches_the_cache(app):
    app.save("Likes green tea")

    def pause_then_fail():
        with changing_subject(as_system(app.tenant), "ada") as subject:
            Memory.objects.update(status="paused")
            subject.refresh_from_db()
            index_cache.index_of(subject, MEMORIES)
            raise InterruptedError

    with pytest.raises(InterruptedError):
        pause_then_fail()

    assert app.recalled("tea") == ["Likes green tea"]


def test_the_cache_keeps_within_its_bound(app, settings):
    settings.SEARCH_CACHE_BYTES = 20_000
    for number in range(8):
        app.save("Likes green tea", subject=f"s{number}")
        assert app.recalled("tea", subject=f"s{number}") == ["Likes green tea"]

    assert 1 <= len(index_cache.cached_subjects()) <= 4


def test_an_index_kept_up_step_by_step_equals_one_read_afresh(app):
    chance, ids = random.Random(7), []
    for step in range(60):
        if ids and chance.random() < 0.4:
            app.ok(
                "POST", f"/memories/{chance.choice(ids)}/{chance.choice(['pause', 'resume'])}", subject="ada"
            )
        else:
            body = proposal(f"Likes garden plan {step}", key=f"plan {chance.randrange(12)}")
            ids.append(app.ok("POST", "/memories", body)["memory"]["id"])
        with reading_subject(as_system(app.tenant), "ada") as subject:
            assert rows_of(index_cache.index_of(subject, MEMORIES)) == rows_of(
                read_rows(MEMORIES, subject.id, 0)
            )


def test_all_of_a_subjects_rows_come_back_from_among_many_of_others(app, superuser):
    app.save("Likes tea very much", subject="bob")
    superuser.execute(
        """CREATE TEMP TABLE copies AS SELECT m.* FROM records_memory AS m, generate_series(1, 20000);
           UPDATE copies SET id = gen_random_uuid(); INSERT INTO records_memory SELECT * FROM copies;
           DROP TABLE copies"""
    )
    kinds = [
        "green",
        "black",
        "white",
        "oolong",
        "mint",
        "jasmine",
        "rooibos",
        "chamomile",
        "ginger",
        "lemon",
    ]
    for kind in kinds:
        app.save(f"Likes {kind} tea")

    assert sorted(app.recalled("Likes tea very much")) == sorted(f"Likes {kind} tea" for kind in kinds)
