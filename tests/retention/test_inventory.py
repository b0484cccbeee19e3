from collections import Counter

from django.apps import apps

from apps.accounts.models import Subject
from apps.core.inventory import OnErasure, holdings
from apps.records.models import Memory, Tombstone


def columns(holding):
    return {field.attname for field in holding.model._meta.concrete_fields}


def points_at(holding, model):
    return {field.attname for field in holding.model._meta.concrete_fields if field.related_model is model}


def test_every_table_is_in_the_inventory(superuser):
    stored = superuser.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    tables = {name for (name,) in stored} | {model._meta.db_table for model in apps.get_models()}

    assert tables == {holding.model._meta.db_table for holding in holdings()}


def test_no_two_stores_share_a_name_and_none_takes_a_name_of_the_export():
    names = Counter([*(holding.store for holding in holdings()), "format", "subject", "exported_at"])

    assert [name for name, uses in names.items() if uses > 1] == []


def test_no_table_with_a_subject_column_claims_to_hold_nothing_about_subjects():
    about_subjects = [
        each for each in holdings() if "subject_id" in columns(each) or points_at(each, Subject)
    ]

    assert about_subjects
    assert [each.store for each in about_subjects if each.on_erasure is OnErasure.UNAFFECTED] == []


def test_erasure_can_reach_every_table_that_it_must_empty():
    deleted = [each for each in holdings() if each.on_erasure is OnErasure.DELETED]
    tied = [each for each in holdings() if points_at(each, Subject) and each.model is not Tombstone]

    assert [each.store for each in deleted if each.subject_column not in columns(each)] == []
    assert [each.store for each in tied if each not in deleted] == []


def test_every_reference_to_a_memory_falls_with_it():
    assert [each.store for each in holdings() if points_at(each, Memory) - set(each.falls_with)] == []


def test_declared_fields_exist():
    assert [each.store for each in holdings() if {*each.exported, *each.falls_with} - columns(each)] == []
