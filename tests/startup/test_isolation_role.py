from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest
from django.core.cache import cache
from django.db import OperationalError, connection

from apps.core import sql


def role_and_rights():
    return sql.row("SELECT rolname::text, rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user")


def test_a_superuser_login_works_as_a_plain_role_in_every_thread(superuser):
    def in_new_connection():
        try:
            return role_and_rights()
        finally:
            connection.close()

    assert superuser.info.parameter_status("is_superuser") == "on"
    with ThreadPoolExecutor() as pool:
        assert (
            pool.submit(in_new_connection).result()
            == role_and_rights()
            == ("memory_console_app", False, False)
        )


def test_no_query_runs_while_the_role_is_exempt_from_row_security(superuser, monkeypatch):
    monkeypatch.setattr("memory_console.postgres.base.APP_ROLE", superuser.info.user)
    connection.close()
    for _ in range(2):
        with pytest.raises(OperationalError):
            role_and_rights()


def test_statements_are_prepared(db):
    sql.run("SELECT 41 + 1")
    assert ("SELECT 41 + 1",) in sql.rows("SELECT statement FROM pg_prepared_statements")


@pytest.mark.parametrize("attempt", [1, 2])
def test_tests_commit_for_real_and_start_clean(superuser, attempt):
    assert cache.add("marker", attempt)
    assert superuser.execute("SELECT count(*) FROM django_cache").fetchone() == (1,)


def test_health_is_reported_over_http(live_server):
    assert urlopen(f"{live_server.url}/healthz").status == 200
