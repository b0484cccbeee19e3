"""Makes the configured database ready for use: running, with its role and extension, and migrated."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import psycopg
from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from apps.core.scheduling import sync_schedules
from memory_console.errors import StartupError
from memory_console.postgres.base import APP_ROLE, bypasses_row_security
from memory_console.postgres.embedded import EmbeddedServer

PREPARATION_LOCK = 0x6D656D6F7279


def embedded_server() -> EmbeddedServer | None:
    return EmbeddedServer(settings.DATA_DIR) if settings.EMBEDDED_DATABASE else None


@contextmanager
def ready_database(*, migrate: bool = True) -> Iterator[EmbeddedServer | None]:
    server = embedded_server()
    with server.in_use() if server else nullcontext():
        try:
            _prepare(migrate=migrate)
            yield server
        finally:
            connections.close_all()


def login_connection() -> psycopg.Connection[Any]:
    """A connection with all the rights of the login, which may be a superuser."""
    try:
        return psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.OperationalError as error:
        reason = str(error).splitlines()[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        fix = "check DATABASE_URL, and that the server is running"
        if settings.EMBEDDED_DATABASE:
            fix = f"check that {settings.DATA_DIR} still has its own postgres-password file"
        raise StartupError(f"Cannot connect to the database ({reason}): {fix}.") from error


def _prepare(*, migrate: bool) -> None:
    with login_connection() as login:
        # Held until the connection closes, so that nodes which start together take turns.
        login.execute("SELECT pg_advisory_lock(%s)", [PREPARATION_LOCK])
        if login.info.parameter_status("server_encoding") != "UTF8":
            raise StartupError("The database is not encoded in UTF-8: create it with `ENCODING 'UTF8'`.")
        _create_extension(login)
        if bypasses_row_security(login):
            _create_app_role(login)
        _check_schema_rights()
        if migrate:
            _migrate()


def _create_extension(login: psycopg.Connection[Any]) -> None:
    try:
        login.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.errors.InsufficientPrivilege as error:
        raise StartupError(
            "The database lacks the vector extension and this login may not create it: "
            f"run `CREATE EXTENSION vector` in {login.info.dbname} as a superuser."
        ) from error
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile) as error:
        raise StartupError(
            "The database server lacks pgvector: install it, or unset DATABASE_URL for the embedded one."
        ) from error


def _create_app_role(login: psycopg.Connection[Any]) -> None:
    def holds(condition: str) -> bool:
        query = f"SELECT FROM pg_roles WHERE rolname = %s AND ({condition})"
        return bool(login.execute(query, [APP_ROLE]).rowcount)

    try:
        if not holds("true"):
            # Roles belong to the server and our lock to one database, so another start may be quicker.
            with suppress(psycopg.errors.DuplicateObject, psycopg.errors.UniqueViolation):
                login.execute(f"CREATE ROLE {APP_ROLE} NOLOGIN")
        # Before PostgreSQL 16, any member may switch to a role.
        membership = "SET" if login.info.server_version >= 160000 else "MEMBER"
        if not holds(f"pg_has_role(oid, '{membership}')"):
            login.execute(f"GRANT {APP_ROLE} TO CURRENT_USER")
    except psycopg.errors.InsufficientPrivilege as error:
        raise StartupError(
            f"This login bypasses row-level security and may not switch to the role {APP_ROLE}: "
            "put a superuser, or a login without BYPASSRLS, in DATABASE_URL."
        ) from error
    if holds("rolsuper OR rolbypassrls"):
        raise StartupError(
            f"The role {APP_ROLE} bypasses row-level security: "
            f"run `ALTER ROLE {APP_ROLE} NOSUPERUSER NOBYPASSRLS`."
        )
    if not holds("has_schema_privilege(oid, 'public', 'CREATE')"):
        login.execute(f"GRANT USAGE, CREATE ON SCHEMA public TO {APP_ROLE}")


def _check_schema_rights() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_user, has_schema_privilege(current_schema(), 'CREATE')")
        role, may_create = cursor.fetchone()
    if not may_create:
        raise StartupError(
            f"The role {role} may not create tables: run `GRANT USAGE, CREATE ON SCHEMA public TO {role}` "
            "as the database's owner."
        )


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", interactive=False, verbosity=0)
    call_command("createcachetable", verbosity=0)
    sync_schedules()
