"""The memory systems under comparison, behind one interface."""

import time
from collections.abc import Callable
from typing import Any, Protocol, TypedDict

import psycopg
from psycopg import sql

EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
TOP = 10


class Record(TypedDict):
    text: str
    at: str
    speaker: str  # set for a turn of a conversation


class System(Protocol):
    def load(self, subject: str, records: list[Record]) -> None:
        """Stores the records in the system's quickest way, each under its place in the list."""

    def add(self, subject: str, record: Record) -> None: ...

    def search(self, subject: str, query: str, now: str | None) -> list[int]:
        """The places of the best records."""

    def erase(self, subject: str) -> None: ...

    def clone(self, subject: str, copies: list[str]) -> None:
        """Fills the tables quickly, by copying a subject's rows in SQL."""


class Timed(Protocol):
    def call(self, method: str, *arguments: object) -> tuple[Any, float]:
        """A `System` method's result, and the milliseconds that it took."""


class Stopwatch:
    def __init__(self, system: System) -> None:
        self.system = system

    def call(self, method: str, *arguments: object) -> tuple[Any, float]:
        return timed(getattr(self.system, method), *arguments)


def timed(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    started = time.perf_counter()
    result = work(*arguments)
    return result, (time.perf_counter() - started) * 1000


def full_text(record: Record) -> str:
    return f"{record['speaker']}: {record['text']}" if record["speaker"] else record["text"]


def copy_rows(
    database: psycopg.Connection[Any],
    table: str,
    owner: str,
    original: str,
    copies: list[str],
    **changed: str,
) -> None:
    """Copies the rows whose `owner` is `original`. `changed` gives SQL for columns, in terms of `copy`."""
    stored = database.execute(
        "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0"
        " AND NOT attisdropped AND attgenerated = ''",
        [table],
    )
    names = [name for (name,) in stored]
    statement = sql.SQL(
        "INSERT INTO {0} ({1}) SELECT {2} FROM {0}, (SELECT %s::text AS copy) AS c WHERE {3} = %s"
    )
    composed = statement.format(
        sql.Identifier(table),
        sql.SQL(", ").join(map(sql.Identifier, names)),
        sql.SQL(", ").join(
            sql.SQL(changed[name]) if name in changed else sql.Identifier(name) for name in names
        ),
        sql.SQL(owner),
    )
    # Or the planner, knowing only the first few rows, would scan the growing table for each copy.
    database.execute("SET enable_seqscan = off")
    for copy in copies:
        database.execute(composed, [copy, original])
    database.execute("RESET enable_seqscan")
    database.execute(sql.SQL("VACUUM ANALYZE {}").format(sql.Identifier(table)))
