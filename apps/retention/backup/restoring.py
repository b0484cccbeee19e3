"""Puts a backup in the database's place, without bringing back what has been deleted or revoked since."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.models import Max

from apps.accounts.actors import as_system
from apps.accounts.models import SetupLink, SubjectToken, Tenant
from apps.accounts.sign_in.second_factors import count_unreadable
from apps.audit import events, ledger
from apps.audit.chain import checkpoints, seals
from apps.audit.chain.models import Node, Seal
from apps.audit.chain.sealing import seal_restore
from apps.audit.keeping import SERVING_APPLICATION_NAME, keep_log
from apps.audit.models import Event
from apps.audit.outbox.models import Delivery
from apps.core import signing, sql
from apps.core.errors import Problem
from apps.core.scope import system_scope
from apps.retention.backup import programs
from apps.retention.backup.loading import load
from apps.retention.backup.replay import Replay
from apps.retention.models import Backup

_UNSAFE = "What was deleted or revoked since the backup could come back; --force accepts that."
_OTHER_KEY = (
    "second factor(s) were stored under another secret key, and no code will match: put that key in"
    " MEMORY_CONSOLE_SECRET_KEY_FALLBACKS, or run `reset_mfa EMAIL`"
)


@dataclass
class Restored:
    backup: Backup | None
    covered: bool
    replayed: Counter[str]
    notes: Counter[str]


def check_restorable(path: Path, *, force: bool) -> None:
    running = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = %s"
    if sql.run(running, [SERVING_APPLICATION_NAME]):
        raise Problem("`serve` is running on this database: stop it on every node first.")
    try:
        with path.open("rb") as file:
            if file.read(len(programs.MAGIC)) != programs.MAGIC:
                raise Problem(f"{path} is not a backup.")
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None
    if not force and not ledger.FILE.size():
        raise Problem(f"There is no ledger at {ledger.FILE.path}: put its latest copy there. {_UNSAFE}")


def restore_backup(path: Path, *, force: bool = False) -> Restored:
    """All or nothing. Call it outside any scope."""
    check_restorable(path, force=force)
    keep_log()  # the database that is about to go may know of more than the ledger does
    with transaction.atomic():
        load(path)
        with system_scope():
            backup = Backup.objects.order_by("started_at").last()
            keys, highest = _read_ledger(backup, force=force)
            missed = sorted({entry["id"]: entry for entry in _missed_entries()}.items())
            signers = list(Seal.objects.values_list("signature__key", flat=True).distinct())
            Node.objects.all().delete()  # each node reads its files afresh
            seal_restore(highest)
        replay = Replay()
        for _, entry in missed:
            replay.apply(entry)
        with system_scope():
            _drop_what_was_under_way()
            facts = {"replayed": replay.done.total(), "covered": keys is not None}
            actors: list[events.Acting] = [events.SERVER, *map(as_system, Tenant.objects.all())]
            for actor in actors:
                events.record(actor, "backup.restored", None, backup.id if backup else None, **facts)
        for key in signers if keys is None else keys:
            signing.trust(key)
    checkpoints.fill_gaps()
    keep_log()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE (SKIP_LOCKED)")
    if unreadable := count_unreadable():
        replay.notes[_OTHER_KEY] = unreadable
    return Restored(backup, keys is not None, replay.done, replay.notes)


def _read_ledger(backup: Backup | None, *, force: bool) -> tuple[list[str] | None, int]:
    """The public keys that the backup's mark names, if the ledger covers it; and the last event it knows."""
    keys, highest, damaged = None, 0, 0
    for entry in ledger.entries():
        if entry is None:
            damaged += 1
            continue
        highest = max(highest, entry.get("id", 0))
        if backup and entry["action"] == "backup.started" and entry["object"] == str(backup.id):
            keys = entry["details"]["keys"]
    if damaged and not force:
        raise Problem(f"{ledger.FILE.path} has {damaged} damaged line(s). {_UNSAFE}")
    if keys is None and not force:
        raise Problem(
            f"{ledger.FILE.path} does not cover this backup: it is older, or from another server. {_UNSAFE}"
        )
    return None if damaged else keys, highest


def _missed_entries() -> Iterator[dict[str, Any]]:
    """Those that the backup has neither seen, nor trimmed, nor had replayed by an earlier restore."""
    head = seals.latest()
    replayed = Seal.objects.filter(restored=True).aggregate(upto=Max("upto"))["upto"]
    settled = max(head.trimmed_event if head else 0, replayed or 0)
    unsettled = (entry for entry in ledger.entries() if entry and entry.get("id", 0) > settled)
    while batch := list(islice(unsettled, 5000)):
        seen = set(Event.objects.filter(id__in=[entry["id"] for entry in batch]).values_list("id", flat=True))
        yield from (entry for entry in batch if entry["id"] not in seen)


def _drop_what_was_under_way() -> None:
    """A link may have been used since, and a webhook sent."""
    for table in programs.LEFT_EMPTY:
        sql.run(f"DELETE FROM {table}")
    SetupLink.objects.all().delete()
    SubjectToken.objects.filter(purpose=SubjectToken.Purpose.PANEL).delete()
    unsent = Delivery.objects.filter(status=Delivery.Status.PENDING)
    unsent.update(status=Delivery.Status.FAILED, due_at=None, result="restored")
