"""Django's PostgreSQL backend, on connections that row-level security always applies to."""

import select
from typing import Any

import psycopg
from django.db.backends.postgresql import base

APP_ROLE = "memory_console_app"
BYPASSES_ROW_SECURITY = "SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user"


class DatabaseWrapper(base.DatabaseWrapper):
    def _configure_connection(self, connection: psycopg.Connection[Any]) -> bool:
        try:
            super()._configure_connection(connection)  # type: ignore[misc]
            # Compiling a plan takes longer than any of our queries.
            connection.execute("SET jit = off")
            # Our prepared statements all go by an index whatever their values, so one plan serves.
            connection.execute("SET plan_cache_mode = force_generic_plan; SET random_page_cost = 1.1")
            if bypasses_row_security(connection):
                connection.execute(f"SET ROLE {APP_ROLE}")
                if bypasses_row_security(connection):
                    raise psycopg.OperationalError(f"{APP_ROLE} bypasses row-level security")
        except BaseException:
            # Django would otherwise keep the connection, and run the next query with the login's rights.
            connection.close()
            self.connection = None
            raise
        return True

    def close_if_unusable_or_obsolete(self) -> None:
        """Also drops a connection that the server has closed, which takes no round trip to see."""
        idle = self.connection is not None and not self.in_atomic_block
        if idle and (self.connection.closed or _has_input(self.connection)):
            self.close()
        super().close_if_unusable_or_obsolete()


def bypasses_row_security(connection: psycopg.Connection[Any]) -> bool:
    return connection.execute(BYPASSES_ROW_SECURITY).fetchone() != (False,)


def _has_input(connection: psycopg.Connection[Any]) -> bool:
    poller = select.poll()
    poller.register(connection.fileno(), select.POLLIN)
    return bool(poller.poll(0))
