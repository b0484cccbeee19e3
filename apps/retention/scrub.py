"""Clears deleted text from the files of the database: DELETE and VACUUM leave it in tables and the WAL."""

import logging
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import psycopg
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext_noop

from apps.accounts.models import Tenant
from apps.audit import events
from apps.audit.models import Event
from apps.core.errors import Stale
from apps.core.inventory import OnErasure, holdings
from apps.core.scope import system_scope
from apps.retention.models import Scrub

logger = logging.getLogger(__name__)

Login = psycopg.Connection[Any]

# Requests queue behind a rewrite that waits for its lock, so it gives up quickly and comes back.
LOCK_TIMEOUT = "200ms"
PATIENCE_SECONDS = 30.0
_SCRUB_LOCK = 0x7363727562

REMOVING_TEXT = (
    *("subject.erased", "memory.deleted", "memory.purged", "memory.fell", "memory.revoked", "memory.expired"),
    *("memory.edited", "case.edited", "conversation.deleted", "turns.expired", "backup.restored"),
    *("incident.note_deleted", "golden_case.deleted"),
)
# What may pass by the next attempt. Everything else needs the database's administrator.
PASSING = {"old_snapshot", "busy_tables"}
LEFT = {
    "old_snapshot": gettext_noop("An older transaction, a backup or a replica still needs the deleted rows."),
    "busy_tables": gettext_noop("Some tables were too busy to be rewritten."),
    "not_owner": gettext_noop("The database login may not rewrite some tables."),
    "no_checkpoint": gettext_noop(
        "The database login may not switch and remove WAL files, which hold the text until they are reused."
    ),
    "wal_recycled": gettext_noop("The server reuses WAL files (wal_recycle), so old ones may hold the text."),
    "wal_kept": gettext_noop("The server keeps old WAL files, for a replica, an archive or wal_keep_size."),
}

_OLDER_SNAPSHOTS = """
    SELECT FROM (
        SELECT backend_xid FROM pg_stat_activity
        UNION ALL SELECT backend_xmin FROM pg_stat_activity
            WHERE coalesce(datname = current_database(), true)
              AND backend_type IS DISTINCT FROM 'autovacuum worker'
        UNION ALL SELECT xmin FROM pg_replication_slots
        UNION ALL SELECT transaction FROM pg_prepared_xacts
    ) AS horizons (held) WHERE age(held) > age(%s::xid)
"""


def scheduled_scrub() -> None:
    if not settings.SCRUB_HOURS:
        return
    latest = Scrub.objects.exclude(left__has_any_keys=PASSING).order_by("started_at").last()
    since = latest.started_at if latest else None
    if (since is None or timezone.now() - since >= timedelta(hours=settings.SCRUB_HOURS)) and _removed(since):
        try:
            left = scrub().left
        except Stale:
            return
        for sentence in left.values():
            logger.warning("The scrub is incomplete. %s", sentence)


def scrub() -> Scrub:
    """Call it outside any scope. Each table is closed to reads and writes while it is rewritten."""
    # With all the login's rights: only a superuser may touch the WAL.
    with psycopg.connect(**connection.get_connection_params(), autocommit=True) as login:
        if not _value(login, "SELECT pg_try_advisory_lock(%s)", _SCRUB_LOCK):
            raise Stale("Another scrub is running.")
        run = Scrub(tables=0, longest_pause=0)
        left = [*_rewrite_tables(login, run), *_clear_wal(login)] if _outwait(login) else ["old_snapshot"]
        run.left, run.finished_at = {code: LEFT[code] for code in left}, timezone.now()
        with system_scope():
            run.save()
            events.record(events.SERVER, "scrub.finished", tables=run.tables, left=list(run.left))
    return run


def tables_with_text() -> list[str]:
    personal = [each.model for each in holdings() if each.on_erasure is OnErasure.DELETED or each.falls_with]
    return [model._meta.db_table for model in personal] + [Session._meta.db_table]


def _removed(since: datetime | None) -> bool:
    with system_scope():
        found = Event.objects.filter(tenant_id__in=Tenant.objects.values("id"), action__in=REMOVING_TEXT)
        return (found.filter(at__gte=since) if since else found).exists()


def _attempts() -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    yield
    while time.monotonic() < deadline:
        time.sleep(0.5)
        yield


def _outwait(login: Login) -> bool:
    """A rewrite copies the deleted rows that any transaction might still want to see."""
    marker = _value(login, "SELECT pg_current_xact_id()::xid::text")
    return any(not login.execute(_OLDER_SNAPSHOTS, [marker]).rowcount for _ in _attempts())


def _rewrite_tables(login: Login, run: Scrub) -> Iterator[str]:
    login.execute(f"SET lock_timeout = '{LOCK_TIMEOUT}'; SET statement_timeout = 0")
    for table in tables_with_text():
        file_before = _value(login, "SELECT pg_relation_filenode(%s)", table)
        if not any(_rewrite(login, table, run) for _ in _attempts()):
            yield "busy_tables"
        elif _value(login, "SELECT pg_relation_filenode(%s)", table) == file_before:
            yield "not_owner"  # which VACUUM only warns of
        else:
            run.tables += 1
            # The rewrite drops the visibility map, which index-only scans need. This blocks nobody.
            login.execute(f"VACUUM (SKIP_LOCKED) {table}")


def _rewrite(login: Login, table: str, run: Scrub) -> bool:
    started = time.monotonic()
    try:
        login.execute(f"VACUUM FULL {table}")
    except psycopg.errors.LockNotAvailable:
        return False
    run.longest_pause = max(run.longest_pause, time.monotonic() - started)
    return True


def _clear_wal(login: Login) -> Iterator[str]:
    if _value(login, "SHOW wal_recycle") == "on":
        yield "wal_recycled"
    try:
        last_old = _value(login, "SELECT pg_walfile_name(pg_switch_wal() - 1)")
        # The first may only finish a checkpoint that had begun before the switch.
        login.execute("CHECKPOINT")
        login.execute("CHECKPOINT")
        old_files = "SELECT count(*) FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}$' AND name <= %s"
        if _value(login, old_files, last_old):
            yield "wal_kept"
    except psycopg.errors.InsufficientPrivilege:
        yield "no_checkpoint"


def _value(login: Login, query: str, *parameters: object) -> Any:
    return login.execute(query, parameters or None).fetchall()[0][0]
