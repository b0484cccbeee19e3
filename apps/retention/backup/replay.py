"""Applies ledger entries to a restored database, through the services that made them."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from apps.accounts.actors import Actor, as_system
from apps.accounts.models import Subject, Tenant
from apps.audit import ledger
from apps.core.errors import NotFound, Stale
from apps.core.scope import system_scope, tenant_scope
from apps.records.models import Standing
from apps.records.tombstones import bury
from apps.retention.backup import replay_subjects, replay_tenants
from apps.retention.backup.entries import Entry
from apps.retention.backup.making import note_destroyed
from apps.retention.erasure import erase_subject
from apps.retention.models import Backup

# An erasure leaves a nameless row under a new id, and each replay of it picks another. This kind of line,
# which no audit event has, lets a restore to a different backup find that subject.
_HEIR = "subject.heir"


class Replay:
    def __init__(self) -> None:
        self.done: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()
        with system_scope():
            self._actors = {str(tenant.id): as_system(tenant) for tenant in Tenant.objects.all()}
        heirs = (line for line in ledger.entries() if line and line["action"] == _HEIR)
        self._digests: dict[str, str] = {line["subject"]: line["digest"] for line in heirs}

    def apply(self, line: dict[str, Any]) -> None:
        if line["action"].startswith("backup."):
            _track_backup(line)
        elif actor := self._actors.get(line["tenant"]):
            # What the backup lacks, or has in its final state, needs nothing.
            with suppress(NotFound, Stale), tenant_scope(actor.tenant_id):
                self._apply(actor, line)
            self.done[line["action"]] += 1

    def _apply(self, actor: Actor, line: dict[str, Any]) -> None:
        action, object_id = line["action"], UUID(line.get("object", line["tenant"]))
        entry = Entry(actor, object_id, line["details"], self.notes)
        if action in replay_tenants.HANDLERS:
            replay_tenants.HANDLERS[action](entry)
        elif subject := self._subject(actor, line):
            if action == "subject.erased":
                _erase(entry, subject)
                return
            with suppress(NotFound, Stale), tenant_scope(actor.tenant_id):
                replay_subjects.HANDLERS[action](entry, subject)
            for digest, standing in line.get("tombstones", {}).items():
                bury(subject, [bytes.fromhex(digest)], Standing(standing))

    def _subject(self, actor: Actor, line: dict[str, Any]) -> Subject | None:
        """One that the backup lacks gets a nameless row, to hold its switches and tombstones."""
        if "subject" not in line:
            return None
        if subject := Subject.objects.filter(id=line["subject"]).first():
            return subject
        if digest := line.get("digest") or self._digests.get(line["subject"]):
            fresh = {"id": UUID(line["subject"]), "external_id": ""}
            return Subject.objects.get_or_create(fresh, tenant=actor.tenant, digest=bytes.fromhex(digest))[0]
        return None


def _erase(entry: Entry, subject: Subject) -> None:
    erase_subject(entry.actor, subject.id)
    heir = Subject.objects.get(digest=subject.digest)
    with ledger.FILE.locked():
        ledger.FILE.append([{"action": _HEIR, "subject": heir.id, "digest": bytes(heir.digest).hex()}])


def _track_backup(line: dict[str, Any]) -> None:
    """Later backups still exist, and still hold what receipts say is deleted."""
    if line["action"] == "backup.started":
        Backup.objects.get_or_create({"started_at": datetime.fromisoformat(line["at"])}, id=line["object"])
    else:
        note_destroyed(Backup.objects.filter(id=line["object"]))
