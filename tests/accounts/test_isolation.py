import pytest
from django.apps import apps
from django.db import ProgrammingError, connection

from apps.accounts.actors import as_system
from apps.accounts.models import SetupLink, Subject, Tenant, User
from apps.accounts.subjects import reading_subject
from apps.audit.chain.models import Node, Seal
from apps.audit.models import Event
from apps.core.scope import system_scope, tenant_scope
from apps.records.models import EmbeddingModel, Memory
from apps.retention.models import Backup, CacheEntry, Scrub

# Tables that belong to the installation and to no tenant. Think twice before adding one.
SHARED_BY_ALL_TENANTS = {CacheEntry, Seal, Node, Backup, Scrub, User, SetupLink, EmbeddingModel}


def contents():
    return sorted(Memory.objects.values_list("content", flat=True))


@pytest.fixture
def three_memories(app, outsider):
    app.save("Likes green tea")
    app.save("Plays the cello", subject="bob")
    outsider.save("Grows roses")


def test_every_table_of_ours_forces_row_level_security(db, superuser):
    secured = superuser.execute(
        "SELECT relname, bool_or(pg_get_expr(polqual, polrelid) LIKE '%memory.subject%') FROM pg_class"
        " JOIN pg_policy ON polrelid = pg_class.oid WHERE relrowsecurity AND relforcerowsecurity GROUP BY 1"
    )
    by_subject = dict(secured.fetchall())
    ours = {
        model for model in apps.get_models(include_auto_created=True) if model.__module__.startswith("apps.")
    }

    assert Memory in ours
    assert {model for model in ours if model._meta.db_table not in by_subject} == SHARED_BY_ALL_TENANTS
    personal = [model for model in ours if any(field.column == "subject_id" for field in model._meta.fields)]
    assert [model for model in personal if not by_subject[model._meta.db_table]] == []


def test_a_query_without_a_filter_sees_only_its_scope(app, three_memories):
    with system_scope():
        assert len(contents()) == 3
    with tenant_scope(app.tenant.id):
        assert contents() == ["Likes green tea", "Plays the cello"]
    with reading_subject(as_system(app.tenant), "ada"):
        assert contents() == ["Likes green tea"]
        assert Subject.objects.count() == Tenant.objects.count() == 1
    assert (contents(), Event.objects.count(), Tenant.objects.count()) == ([], 0, 0)


def test_the_outer_scope_returns_after_an_inner_one_even_if_that_fails(app, three_memories):
    with tenant_scope(app.tenant.id):
        with reading_subject(as_system(app.tenant), "ada"):
            assert len(contents()) == 1
        assert len(contents()) == 2
        with pytest.raises(ZeroDivisionError), system_scope():
            len(contents()) / 0
        assert len(contents()) == 2


def test_a_row_cannot_be_moved_out_of_its_scope(app, three_memories):
    with tenant_scope(app.tenant.id):
        bob = Subject.objects.get(external_id="bob")
    with (
        pytest.raises(ProgrammingError, match="row-level security"),
        reading_subject(as_system(app.tenant), "ada"),
    ):
        Memory.objects.update(subject=bob)
    assert not connection.in_atomic_block


def test_another_subjects_or_tenants_memory_is_not_found(app, outsider):
    path = f"/memories/{app.save('Likes green tea')['id']}"
    app.save("Plays the cello", subject="bob")
    outsider.save("Grows roses")
    assert app.call("GET", path, subject="ada").status_code == 200

    for caller, subject in ((app, "bob"), (outsider, "ada"), (app.with_token("bob"), "ada")):
        assert caller.call("GET", path, subject=subject).status_code == 404
        assert caller.call("PATCH", path, {"content": "Likes coffee"}, subject=subject).status_code == 404
    assert "Likes green tea" not in outsider.recalled("Likes green tea")


@pytest.mark.parametrize("look_alike", ["%", "a_a", "*", "ADA", "ada ", "ａda", "ada' OR '1'='1"])
def test_ids_are_compared_exactly(app, look_alike):
    app.save("Likes green tea")

    assert app.recalled("tea") == ["Likes green tea"]
    assert app.recalled("tea", subject=look_alike) == app.listed(look_alike) == []
