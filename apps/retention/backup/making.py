"""Makes backups, and keeps track of those that exist."""

import tempfile
from pathlib import Path

from django.db.models import QuerySet
from django.utils import timezone

from apps.audit import events
from apps.audit.journal import sync
from apps.audit.keeping import keep_log
from apps.core import signing
from apps.core.errors import Problem
from apps.core.scope import system_scope
from apps.retention.backup import programs
from apps.retention.models import Backup


def make_backup(path: Path) -> Backup:
    """The file appears whole or not at all, and only its owner can read it."""
    path = path.resolve()
    try:
        _refuse_to_overwrite(path)
        with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
            backup = _announce(path)
            try:
                draft = Path(folder) / "draft"
                draft.touch(0o600)
                programs.dump(draft)  # which syncs it
                draft.replace(path)
            except BaseException:
                note_destroyed(Backup.objects.filter(id=backup.id))
                raise
        sync(path.parent)
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}.") from None
    return backup


def existing_backups() -> QuerySet[Backup]:
    return Backup.objects.filter(destroyed_at=None).order_by("started_at")


def note_destroyed(backups: QuerySet[Backup]) -> int:
    with system_scope():
        ids = list(backups.filter(destroyed_at=None).values_list("id", flat=True))
        events.store([events.event(events.SERVER, "backup.destroyed", object_id=each) for each in ids])
        return Backup.objects.filter(id__in=ids).update(destroyed_at=timezone.now())


def _refuse_to_overwrite(path: Path) -> None:
    if path.exists():
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(programs.MAGIC)) in (b"", programs.MAGIC):
                    return
        raise Problem(f"{path} exists and is not a backup: choose another name.")


def _announce(path: Path) -> Backup:
    """Both the backup and the ledger get this mark, by which a restore knows that they belong together."""
    keep_log()
    with system_scope():
        backup = Backup.objects.create(path=str(path))
        events.record(events.SERVER, "backup.started", object_id=backup.id, keys=signing.public_keys())
    return backup
