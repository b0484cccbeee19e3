"""Prepared statements on Django's connection, for the paths where the ORM costs more than the query."""

from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from django.db import connection

Parameters = Sequence[Any] | Mapping[str, Any]


def run(statement: str, parameters: Parameters = ()) -> psycopg.Cursor[Any]:
    connection.ensure_connection()
    connection.validate_no_broken_transaction()
    with connection.wrap_database_errors:
        cursor: psycopg.Cursor[Any] = psycopg.Cursor(connection.connection)
        return cursor.execute(statement, parameters, prepare=True, binary=True)


def rows(statement: str, parameters: Parameters = ()) -> list[Any]:
    return run(statement, parameters).fetchall()


def row(statement: str, parameters: Parameters = ()) -> Any:
    return run(statement, parameters).fetchone()
