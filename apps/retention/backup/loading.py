"""Swaps the database's tables for a backup's. It all runs on our own connection, in the caller's
transaction, so that a failure in any later step of the restore brings the old tables back."""

import re
from itertools import takewhile
from pathlib import Path

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from apps.core.errors import Problem
from apps.retention.backup.programs import script_of

# Commands for psql, and settings that would outlast the transaction or that an older server lacks.
_NOT_FOR_US = re.compile(rb"\\(un)?restrict |SET \w+ = |SELECT pg_catalog\.set_config\(")

_DROP_OURS = """
DO $$ DECLARE statement text; BEGIN
    FOR statement IN
        SELECT format('DROP TABLE IF EXISTS %I CASCADE', tablename) FROM pg_tables
        WHERE schemaname = current_schema() AND tableowner = current_user
        UNION ALL
        SELECT format('DROP ROUTINE IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc
        WHERE pronamespace = to_regnamespace(quote_ident(current_schema()))
          AND pg_get_userbyid(proowner) = current_user
          AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e')
    LOOP EXECUTE statement; END LOOP;
END $$
"""


def load(backup: Path) -> None:
    try:
        with connection.connection.cursor() as cursor, script_of(backup) as script:
            cursor.execute("SET LOCAL check_function_bodies = off; SET LOCAL lock_timeout = '30s'")
            cursor.execute(_DROP_OURS)
            statements: list[bytes] = []
            for line in script:
                if line.startswith(b"COPY ") and line.endswith(b" FROM stdin;\n"):
                    cursor.execute(b"".join(statements))
                    statements.clear()
                    with cursor.copy(line) as copy:
                        for row in takewhile(b"\\.\n".__ne__, script):
                            copy.write(row)
                elif not _NOT_FOR_US.match(line):
                    statements.append(line)
            cursor.execute(b"".join(statements))
    except psycopg.Error as error:
        raise Problem(f"The database refused the backup: {error.diag.message_primary or error}") from None
    _migrate()


def _migrate() -> None:
    loader = MigrationLoader(connection)
    if not any(app == "audit" for app, _ in loader.applied_migrations):
        raise Problem("This is not a backup of Memory Console.")
    if any(
        key[0] in loader.migrated_apps
        for key in loader.applied_migrations.keys() - loader.disk_migrations.keys()
    ):
        raise Problem("A later release made this backup: upgrade first.")
    call_command("migrate", interactive=False, verbosity=0)
