"""Prepared statements on Django's connection, for the paths where the ORM costs more than the query."""

from apps.core.sql.instances import insert, new, select, select_joined, update
from apps.core.sql.statements import Parameters, chunks, command, row, rows, run

__all__ = [
    "Parameters",
    "chunks",
    "command",
    "insert",
    "new",
    "row",
    "rows",
    "run",
    "select",
    "select_joined",
    "update",
]
