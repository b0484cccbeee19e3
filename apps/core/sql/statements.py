"""Runs statements through libpq, with psycopg's adapters but without its cursors, which take as long as
our queries do and forget their plans at every rollback. Placeholders are psycopg's: %s and %(name)s."""

import re
import select
import struct
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count
from typing import Any
from uuid import UUID

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from psycopg import pq
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, PyFormat, Transformer
from psycopg.postgres import types
from psycopg.pq.abc import PGresult

type Parameters = Sequence[Any] | Mapping[str, Any]

_PLACEHOLDER = re.compile(r"%(?:%|s|\((\w+)\)s)")
_SUCCESSES = (pq.ExecStatus.TUPLES_OK, pq.ExecStatus.COMMAND_OK, pq.ExecStatus.TUPLES_CHUNK)
_CANCEL_SECONDS = 5
_ID_ARRAY_HEAD = struct.Struct(
    "!5i"
)  # dimensions, whether there are nulls, element type, length, lower bound


def run(statement: str, parameters: Parameters = ()) -> int:
    """Gives the number of rows that it found or changed."""
    with _session() as session:
        return session.execute(statement, parameters).command_tuples or 0


def rows(statement: str, parameters: Parameters = ()) -> list[Any]:
    with _session() as session:
        return session.load(session.execute(statement, parameters))


def row(statement: str, parameters: Parameters = ()) -> Any:
    return next(iter(rows(statement, parameters)), None)


def chunks(statement: str, parameters: Parameters, size: int) -> Iterator[list[Any]]:
    """The rows, some at a time, while the server finds the next ones. Run no other statement meanwhile."""
    with _session() as session:
        yield from session.stream(statement, parameters, size)


def command(statements: str) -> None:
    """Runs constant statements inside `atomic`. The transaction's BEGIN, if still due, travels with them."""
    with _session() as session:
        session.command(statements)


class _Session:
    """What one connection has prepared. As a context, it turns psycopg's errors into Django's."""

    def __init__(self, database: Any) -> None:
        self.connection: psycopg.Connection[Any] = database.connection
        self.connection.adapters.register_dumper(_PackedIds, _PackedIdsDumper)
        self._link = self.connection.pgconn
        self._errors = database.wrap_database_errors
        self._adapters = Transformer(self.connection)
        self._names: dict[tuple[str, object], bytes] = {}
        self._numbers = count()  # a preparation that was interrupted may still have taken its name
        # Ctrl-C and a job's time limit reach only the main thread, and not while it waits inside libpq.
        self._gets_signals = threading.get_ident() == threading.main_thread().ident

    def __enter__(self) -> _Session:
        return self

    def __exit__(self, kind: type[BaseException] | None, *error: Any) -> None:
        if kind and self._is_running():
            self._abandon(cancel=issubclass(kind, KeyboardInterrupt | SystemExit))
        self._errors.__exit__(kind, *error)

    def command(self, statements: str) -> None:
        self._checked(self._link.exec_(("BEGIN; " * self._begin_is_due() + statements).encode()))

    def execute(self, statement: str, parameters: Parameters) -> PGresult:
        call = self._call(statement, parameters)
        if not self._gets_signals:
            return self._checked(self._link.exec_prepared(*call, pq.Format.BINARY))
        self._link.send_query_prepared(*call, pq.Format.BINARY)
        return self._only_result()

    def stream(self, statement: str, parameters: Parameters, size: int) -> Iterator[list[Any]]:
        self._link.send_query_prepared(*self._call(statement, parameters), pq.Format.BINARY)
        self._link.set_chunked_rows_mode(size)
        while result := self._next_result():
            if found := self.load(self._checked(result)):
                yield found

    def load(self, result: PGresult) -> list[Any]:
        self._adapters.set_pgresult(result)
        found: list[Any] = self._adapters.load_rows(0, result.ntuples, tuple)
        self._adapters.set_pgresult(None)
        return found

    def _call(self, statement: str, parameters: Parameters) -> tuple[bytes, Sequence[Buffer | None], Any]:
        text, order = _numbered(statement)
        values = [_packed(parameters[key]) for key in order]  # type: ignore[index]
        sent = self._adapters.dump_sequence(values, [PyFormat.AUTO] * len(values))
        if self._begin_is_due():
            self.command("")
        key = statement, self._adapters.types
        if key not in self._names:
            name = b"ours_%d" % next(self._numbers)
            self._link.send_prepare(name, text, self._adapters.types)
            self._only_result()
            self._names[key] = name
        return self._names[key], sent, self._adapters.formats

    def _begin_is_due(self) -> bool:
        return not self.connection.autocommit and self._link.transaction_status == pq.TransactionStatus.IDLE

    def _is_running(self) -> bool:
        return bool(self._link.transaction_status == pq.TransactionStatus.ACTIVE)

    def _abandon(self, *, cancel: bool) -> None:
        """Frees the connection of a statement whose results nobody will read."""
        try:
            if cancel:
                self.connection.cancel_safe(timeout=_CANCEL_SECONDS)
            while self._is_running():
                self._next_result()
        except psycopg.OperationalError:
            self.connection.close()

    def _only_result(self) -> PGresult:
        first, *_ = iter(self._next_result, None)
        return self._checked(first)

    def _next_result(self) -> PGresult | None:
        # `get_result` would wait too, but keep the GIL.
        while (unsent := self._link.flush()) or self._link.is_busy():
            poller = select.poll()
            poller.register(self._link.socket, select.POLLIN | select.POLLOUT * unsent)
            poller.poll()
            self._link.consume_input()
        result: PGresult | None = self._link.get_result()
        return result

    def _checked(self, result: PGresult) -> PGresult:
        if result.status in _SUCCESSES:
            return result
        if self._link.status == pq.ConnStatus.BAD:
            raise psycopg.OperationalError("The connection to the database was lost.")
        raise psycopg.errors.error_from_result(result)


def _session() -> _Session:
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.connection is None:
        database.ensure_connection()
    database.validate_no_broken_transaction()
    session: _Session | None = getattr(database, "prepared_session", None)
    if session is None or session.connection is not database.connection:
        session = database.prepared_session = _Session(database)
    return session


@cache
def _numbered(statement: str) -> tuple[bytes, list[int | str]]:
    """The statement with PostgreSQL's $1, $2..., and the parameter that each stands for."""
    numbers: dict[int | str, int] = {}

    def number(found: re.Match[str]) -> str:
        return (
            "%" if found[0] == "%%" else f"${numbers.setdefault(found[1] or len(numbers), len(numbers) + 1)}"
        )

    return _PLACEHOLDER.sub(number, statement).encode(), list(numbers)


class _PackedIds(bytes):
    """A uuid[] in PostgreSQL's binary format. psycopg is several times slower with a list of ids."""


class _PackedIdsDumper(Dumper):
    format = pq.Format.BINARY
    oid = types["uuid"].array_oid

    def dump(self, obj: _PackedIds) -> bytes:
        return obj


def _packed(value: Any) -> Any:
    if type(value) is not list or set(map(type, value)) != {UUID}:
        return value
    head = _ID_ARRAY_HEAD.pack(1, 0, types["uuid"].oid, len(value), 1)
    return _PackedIds((16).to_bytes(4).join([head, *[each.int.to_bytes(16) for each in value]]))
