"""Reads, makes and stores model instances, without the ORM's cost for each field and without signals."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import orjson
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Field, Model
from django.db.models.base import ModelState

from apps.core.sql.statements import Parameters, row, rows, run


def new[Row: Model](model: type[Row], **values: Any) -> Row:
    """As `model(**values)`, with foreign keys given by their ids."""
    constants, makers = _defaults(model)
    fields = constants | {name: make() for name, make in makers.items() if name not in values} | values
    assert len(fields) == len(_fields(model)), "an unknown field"
    return _instance(model, fields)


def select[Row: Model](
    model: type[Row], rest: str, parameters: Parameters, without: tuple[str, ...] = (), also: str = ""
) -> list[Row]:
    """The model's rows that `rest` (WHERE and what follows) picks, with the fields in `without` deferred.

    `also` is an expression that the server evaluates for each row that it sends.
    """
    names, head = _selection(model, without)
    statement = f"{head} {rest}"
    if also:
        statement = f"WITH found AS MATERIALIZED ({statement}) SELECT *, {also} FROM found"
    return [_stored(model, names, values) for values in rows(statement, parameters)]


def select_joined(models: tuple[type[Model], ...], rest: str, parameters: Parameters) -> list[Any] | None:
    """The first row of a join, as an instance of each model, or None for one that an outer join left out.

    `rest` starts with FROM, and calls each table by its model's name.
    """
    values = row(f"SELECT {_joined_columns(models)} {rest}", parameters)
    if values is None:
        return None
    instances = []
    for model in models:
        names = _selection(model, ())[0]
        own, values = values[: len(names)], values[len(names) :]
        instances.append(None if own[0] is None else _stored(model, names, own))
    return instances


def insert(instances: Iterable[Model]) -> None:
    """Stores new rows, of any mix of models, in one statement. Generated ids are not read back."""
    by_model: dict[type[Model], list[Model]] = {}
    for instance in instances:
        by_model.setdefault(type(instance), []).append(instance)
        instance._state.adding = False
    if by_model:
        documents = [_as_json(group, _insertable(model)) for model, group in by_model.items()]
        run(_insertion(tuple(by_model)), documents)


def update(instances: Sequence[Model], names: tuple[str, ...]) -> None:
    """Writes the named fields of stored rows of one model."""
    if instances:
        table = instances[0]._meta.db_table
        changes = ", ".join(f'"{name}" = new."{name}"' for name in names)
        run(
            f"UPDATE {table} SET {changes} FROM json_populate_recordset(NULL::{table}, %s::json) AS new"
            f" WHERE {table}.id = ANY(%s) AND {table}.id = new.id",
            [_as_json(instances, ("id", *names)), [instance.pk for instance in instances]],
        )


def _instance[Row: Model](model: type[Row], fields: dict[str, Any]) -> Row:
    instance = model.__new__(model)
    instance.__dict__ = fields
    instance._state = ModelState()
    return instance


def _stored[Row: Model](model: type[Row], names: list[str], values: Sequence[Any]) -> Row:
    instance = _instance(model, dict(zip(names, values, strict=False)))
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return instance


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], dict[str, Callable[[], Any]]]:
    makers = {
        field.attname: field.default
        for field in _fields(model)
        if field.has_default() and callable(field.default)
    }
    return {
        field.attname: field.get_default() for field in _fields(model) if field.attname not in makers
    }, makers


def _fields(model: type[Model]) -> Sequence[Field[Any, Any]]:
    return model._meta.concrete_fields


@cache
def _selection(model: type[Model], without: tuple[str, ...]) -> tuple[list[str], str]:
    names = [field.attname for field in _fields(model) if field.attname not in without]
    return names, f"SELECT {_quoted(names)} FROM {model._meta.db_table}"


@cache
def _joined_columns(models: tuple[type[Model], ...]) -> str:
    return ", ".join(
        f'{each._meta.model_name}."{field.attname}"' for each in models for field in _fields(each)
    )


@cache
def _insertable(model: type[Model]) -> tuple[str, ...]:
    return tuple(field.attname for field in _fields(model) if not field.db_returning)


@cache
def _insertion(models: tuple[type[Model], ...]) -> str:
    steps = []
    for number, model in enumerate(models):
        table, columns = model._meta.db_table, _quoted(_insertable(model))
        steps.append(
            f"step{number} AS (INSERT INTO {table} ({columns})"
            f" SELECT {columns} FROM json_populate_recordset(NULL::{table}, %s::json))"
        )
    return f"WITH {', '.join(steps)} SELECT"


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def _as_json(instances: Sequence[Model], names: tuple[str, ...]) -> str:
    documents = [{name: getattr(instance, name) for name in names} for instance in instances]
    return orjson.dumps(documents, default=_literal).decode()


def _literal(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return "\\x" + value.hex()
    if isinstance(value, np.ndarray):
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    raise TypeError(type(value).__name__)
