"""Replaces pytest-django's database fixtures: tests make real commits, as the role that the product uses."""

import os
import shutil
from contextlib import contextmanager

import psycopg
import pytest
from django.conf import settings
from django.db import connection

from memory_console.database import login_connection, ready_database
from memory_console.postgres import embedded

KEPT_TABLES = ["auth_permission", "django_content_type", "django_migrations", "django_q_schedule"]

# As a replica, the session fires no trigger: neither foreign keys nor the audit log's guard object.
EMPTY_TABLES = f"""
DO $$ DECLARE name text; BEGIN
    SET LOCAL session_replication_role = replica;
    SET LOCAL lock_timeout = '10s';
    FOR name IN SELECT tablename FROM pg_tables
        WHERE schemaname = 'public' AND tablename <> ALL(ARRAY{KEPT_TABLES})
    LOOP EXECUTE format('DELETE FROM %I', name); END LOOP;
    DELETE FROM django_q_schedule WHERE schedule_type = 'O';
END $$
"""


@contextmanager
def _own_database():
    if settings.EMBEDDED_DATABASE:
        with pytest.MonkeyPatch.context() as patch:
            # This server's data need not survive a power cut.
            patch.setitem(embedded.CONFIGURATION, "fsync", "off")
            yield
        return
    name = settings.DATABASES["default"]["NAME"]
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    django_db_blocker.unblock()
    with _own_database(), ready_database():
        django_db_blocker.restore()
        yield
        django_db_blocker.unblock()


@pytest.fixture(scope="session")
def _cleaner(django_db_setup):
    with login_connection() as cleaner:
        yield cleaner


@pytest.fixture
def _django_db_helper(_cleaner, django_db_blocker):
    """What pytest-django's `db`, `transactional_db`, `live_server` and `django_db` mark all rest on."""
    with django_db_blocker.unblock():
        yield
        connection.close_if_unusable_or_obsolete()
        _cleaner.execute(EMPTY_TABLES)
        shutil.rmtree(settings.AUDIT_DIR, ignore_errors=True)


@pytest.fixture
def superuser(db):
    """A psycopg connection in autocommit mode that row-level security does not apply to."""
    with login_connection() as superuser:
        yield superuser
