"""Runs pg_dump and pg_restore."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import connection
from psycopg import pq
from psycopg.conninfo import make_conninfo

from apps.core import sql
from apps.core.errors import Problem
from apps.core.scope import EVERY_TENANT

MAGIC = b"PGDMP"
LEFT_EMPTY = ("django_session", "usersessions_usersession", "django_cache", "django_q_ormq", "django_q_task")


def dump(target: Path) -> None:
    """Reads as the role that owns the tables, in the system scope: forced row security spares no owner."""
    role, schema = sql.row("SELECT current_user::text, current_schema()::text")
    known = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
    address = {name: value for name, value in connection.get_connection_params().items() if name in known}
    password = address.pop("password", "")  # kept out of the list of processes
    address["options"] = f"{address.get('options', '')} -c memory.tenant={EVERY_TENANT}"
    arguments = [
        *("--format=custom", "--no-owner", "--no-privileges", "--enable-row-security", "--no-password"),
        *(f"--role={role}", f'--schema="{schema}"', f"--dbname={make_conninfo(**address)}"),
        f"--file={target}",
        *(f"--exclude-table-data={table}" for table in LEFT_EMPTY),
    ]
    with _running("pg_dump", arguments, {"PGPASSWORD": password} if password else {}):
        pass


@contextmanager
def script_of(backup: Path) -> Iterator[IO[bytes]]:
    """The SQL that recreates the backup's tables. It raises on leaving if the script was cut short."""
    (schema,) = sql.row("SELECT current_schema()::text")
    options = ["--file=-", "--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces"]
    arguments = [*options, f"--schema={schema}", str(backup.resolve())]
    with _running("pg_restore", arguments, {}) as process:
        assert process.stdout
        yield process.stdout


@contextmanager
def _running(
    name: str, arguments: list[str], environment: Mapping[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    program = settings.POSTGRES_BIN / name
    if not program.is_file():
        raise Problem(f"{program} does not exist: check MEMORY_CONSOLE_POSTGRES_BIN.")
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            [program, *arguments], stdout=subprocess.PIPE, stderr=errors, env={**os.environ, **environment}
        ) as process:
            yield process
        if process.returncode:
            errors.seek(0)
            said = errors.read(2000).decode(errors="replace").strip() or f"{name} was stopped."
            if "SSL" in said or "version" in said:
                said += "\nTo use your own PostgreSQL programs, set MEMORY_CONSOLE_POSTGRES_BIN."
            raise Problem(said)
