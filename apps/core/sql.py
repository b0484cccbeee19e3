"""Prepared statements on Django's connection, for the paths where the ORM costs more than the query."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar
from uuid import UUID

import numpy as np
import orjson
import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field, Model
from psycopg import pq
from psycopg.adapt import Dumper
from psycopg.postgres import types

Parameters = Sequence[Any] | Mapping[str, Any]
Row = TypeVar("Row", bound=Model)


_MANY = 50


class _PackedIds(bytes):
    """A uuid[] in PostgreSQL's binary format. psycopg is several times slower with a list of ids."""

    @classmethod
    def of(cls, ids: list[UUID]) -> "_PackedIds":
        # Dimensions, whether there are nulls, element type, length, lower bound; then each size and value.
        head = struct.pack("!5i", 1, 0, types["uuid"].oid, len(ids), 1)
        return cls((16).to_bytes(4).join([head, *[each.int.to_bytes(16) for each in ids]]))


class _PackedIdsDumper(Dumper):
    format = pq.Format.BINARY
    oid = types["uuid"].array_oid

    def dump(self, obj: _PackedIds) -> bytes:
        return obj


def _packed(value: Any, cursor: psycopg.Cursor[Any]) -> Any:
    if type(value) is not list or len(value) < _MANY or set(map(type, value)) != {UUID}:
        return value
    cursor.adapters.register_dumper(_PackedIds, _PackedIdsDumper)
    return _PackedIds.of(value)


def run(statement: str, parameters: Parameters = ()) -> psycopg.Cursor[Any]:
    database = _database()
    with database.wrap_database_errors:
        cursor: psycopg.Cursor[Any] = psycopg.Cursor(database.connection)
        if isinstance(parameters, Mapping):
            parameters = {name: _packed(value, cursor) for name, value in parameters.items()}
        else:
            parameters = [_packed(value, cursor) for value in parameters]
        return cursor.execute(statement, parameters, prepare=True, binary=True)


def command(statements: str) -> None:
    """Runs constant statements inside `atomic`. The transaction's BEGIN, if still due, travels with them."""
    database = _database()
    link = database.connection.pgconn
    begin = "BEGIN; " if link.transaction_status == pq.TransactionStatus.IDLE else ""
    with database.wrap_database_errors:
        result = link.exec_((begin + statements).encode())
        if result.status != pq.ExecStatus.COMMAND_OK:
            if link.status == pq.ConnStatus.BAD:
                raise psycopg.OperationalError("The connection to the database was lost.")
            raise psycopg.errors.error_from_result(result)


def _database() -> BaseDatabaseWrapper:
    database = connections[DEFAULT_DB_ALIAS]
    if database.connection is None:
        database.ensure_connection()
    database.validate_no_broken_transaction()
    return database


def rows(statement: str, parameters: Parameters = ()) -> list[Any]:
    return run(statement, parameters).fetchall()


def row(statement: str, parameters: Parameters = ()) -> Any:
    return run(statement, parameters).fetchone()


def select(model: type[Row], rest: str, parameters: Parameters, without: tuple[str, ...] = ()) -> list[Row]:
    """The model's rows that `rest` (WHERE and what follows) picks, with the fields in `without` deferred."""
    names, head = _selection(model, without)
    return [model.from_db(DEFAULT_DB_ALIAS, names, values) for values in rows(f"{head} {rest}", parameters)]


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
        instances.append(None if own[0] is None else model.from_db(DEFAULT_DB_ALIAS, names, own))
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


def _fields(model: type[Model]) -> "Sequence[Field[Any, Any]]":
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
