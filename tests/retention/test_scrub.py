from datetime import timedelta
from urllib.parse import urlencode

import psycopg
import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.retention import scrub
from apps.retention.models import Scrub
from tests.support.server import Server


def scrub_step(app, receipt):
    return app.ok("GET", f"/receipts/{receipt['id']}")["pending"][0]


def test_the_schedule_scrubs_at_most_daily_and_only_after_a_deletion(app, settings):
    settings.SCRUB_HOURS = 24

    def scrubs_after(hours):
        with time_machine.travel(timezone.now() + timedelta(hours=hours)):
            scrub.scheduled_scrub()
        return Scrub.objects.count()

    app.save("Likes green tea")
    assert scrubs_after(0) == 0
    app.ok("POST", "/erasures", {"subject": "ada"})
    assert scrubs_after(0) == scrubs_after(25) == 1
    app.ok("POST", "/erasures", {"subject": "bob"})
    assert scrubs_after(23) == 1
    settings.SCRUB_HOURS = 0
    assert scrubs_after(25) == 1
    settings.SCRUB_HOURS = 24
    assert scrubs_after(25) == 2


@pytest.mark.parametrize(
    ("obstacle", "said"),
    [
        ("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1", "older transaction"),
        ("BEGIN; LOCK records_memory IN ACCESS SHARE MODE", "too busy"),
    ],
)
def test_a_scrub_that_is_hindered_says_so_and_leaves_the_receipt_pending(
    app, superuser, monkeypatch, obstacle, said
):
    app.save("Likes green tea")
    superuser.execute(obstacle)
    receipt = app.ok("POST", "/erasures", {"subject": "ada"})
    with monkeypatch.context() as impatient:
        impatient.setattr(scrub, "PATIENCE_SECONDS", 0)
        with pytest.raises(CommandError, match=said):
            call_command("scrub")
        superuser.execute("ROLLBACK")
    assert not scrub_step(app, receipt)["done"]
    assert said in scrub_step(app, receipt)["detail"]

    call_command("scrub")

    assert scrub_step(app, receipt)["done"]


@pytest.fixture
def outside(superuser, tmp_path):
    """An installation whose login owns its database and is no superuser."""
    superuser.execute("CREATE ROLE modest LOGIN PASSWORD 'invented'")
    superuser.execute("CREATE DATABASE modest OWNER modest")
    info = superuser.info
    address = {"host": info.host, "port": info.port, "user": info.user, "password": info.password}
    with psycopg.connect(**address, dbname="modest", autocommit=True) as inside:
        inside.execute("CREATE EXTENSION vector")
        url = f"postgres://modest:invented@/modest?{urlencode({'host': info.host, 'port': info.port})}"
        yield Server(tmp_path, environment={"DATABASE_URL": url}), inside
    superuser.execute("DROP DATABASE modest WITH (FORCE)")
    superuser.execute("DROP ROLE modest")


def test_a_plain_login_can_back_up_restore_and_scrub_and_hears_what_it_could_not_do(outside):
    server, inside = outside
    server.create_key("before")
    server.run("backup", "backup.dump")
    inside.execute("UPDATE accounts_tenant SET name = 'after'")

    server.run("restore", "backup.dump", "--no-input")

    assert inside.execute("SELECT name FROM accounts_tenant").fetchall() == [("before",)]
    assert "1 signed restore" in server.run("verify_audit").stdout
    said = server.run("scrub").stdout
    assert f"Rewrote {len(scrub.tables_with_text())} tables" in said
    assert "may not switch and remove WAL" in said
