"""Checks the events against the seals, and the seals against the checkpoints, one seal at a time."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from apps.audit.chain import checkpoints, seals
from apps.audit.chain.models import Seal
from apps.audit.chain.sealing import LAST_ID_GIVEN
from apps.audit.journal import this_node
from apps.audit.models import Event
from apps.core import signing, sql
from apps.core.scope import system_scope

MOST_FAULTS_NAMED = 20


@dataclass
class Findings:
    seals: int = 0
    events: int = 0
    unsealed: int = 0
    restores: int = 0
    lost_checkpoints: int = 0
    faults: int = 0
    named: list[str] = field(default_factory=list)

    @property
    def intact(self) -> bool:
        return not self.faults and not self.lost_checkpoints

    def add(self, fault: str) -> None:
        self.faults += 1
        if len(self.named) < MOST_FAULTS_NAMED:
            self.named.append(fault)


def verify_log() -> Findings:
    """Changes nothing in the log. Call it outside any scope; it may run while events are being written."""
    findings = Findings()
    # Both are read before the snapshot is taken, which therefore has every seal that they speak of.
    expected = this_node().checkpointed
    size = checkpoints.FILE.size()
    with _snapshot():
        keys, head = signing.public_keys(), seals.latest()
        _check_chain(findings, head, keys)
        _check_checkpoints(findings, head, keys, size, expected)
    return findings


def fault_in(seal: Seal, before: Seal | None, keys: Collection[str]) -> str | None:
    span = f"events {seal.after + 1} to {seal.upto}, sealed at {seal.at:%Y-%m-%d %H:%M:%S} UTC"
    if not seals.is_signed(seals.checkpoint_of(seal), keys):
        return f"Seal {seal.number} was altered, or not signed by this server ({span})."
    if before and (seal.follows, seal.previous) != (before.number, seals.hash_of(before)):
        return f"Seal {seal.number} does not follow seal {before.number}: seals were removed or replaced."
    count, digest = seals.summarise(seal.after, seal.upto)
    if count != seal.events:
        what = "removed from" if count < seal.events else "inserted among"
        return f"{abs(count - seal.events)} event(s) were {what} {span}."
    return None if digest == seal.digest else f"Something was altered or reordered among {span}."


@contextmanager
def _snapshot() -> Iterator[None]:
    with transaction.atomic():
        sql.command("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        with system_scope():
            yield


def _check_chain(findings: Findings, head: Seal | None, keys: Collection[str]) -> None:
    before = None
    for seal in seals.seals_after(-(2**63)):
        if before is None and head and seal.follows != head.trimmed_seal:
            findings.add(f"The seals before seal {seal.number} were removed, and not by trimming.")
        if fault := fault_in(seal, before, keys):
            findings.add(fault)
        findings.seals += 1
        findings.events += seal.events
        findings.restores += seal.restored
        before = seal
    first, last = (head.trimmed_event, head.upto) if head else (0, 0)
    findings.unsealed = Event.objects.filter(id__gt=last).count()
    given = sql.row(f"SELECT {LAST_ID_GIVEN}")[0]
    if Event.objects.filter(id__lte=first).exists():
        findings.add("Events were inserted before the start of the chain.")
    if Event.objects.filter(id__gt=given).exists():
        findings.add("Events were inserted under ids that the database never gave out.")


def _check_checkpoints(
    findings: Findings, head: Seal | None, keys: Collection[str], size: int, expected: int
) -> None:
    trimmed = head.trimmed_seal if head else 0
    chain = seals.seals_after(trimmed)
    seal = next(chain, None)
    if seal and not expected and not size:
        findings.lost_checkpoints = findings.seals  # nothing here vouches for the chain
    for checkpoint in _readable(findings, size):
        number = checkpoint["number"]
        while seal and seal.number < number:
            findings.lost_checkpoints += 1
            seal = next(chain, None)
        if seal and seal.number == number:
            if checkpoint != seals.checkpoint_of(seal):
                findings.add(f"Seal {number} differs from its checkpoint: one of them was rewritten.")
            seal = next(chain, None)
        elif number > trimmed and not (seal and seal.restored and seal.follows < number):
            genuine = seals.is_signed(checkpoint, keys)
            why = "its events were cut from the log" if genuine else "this server did not sign it"
            findings.add(f"Checkpoint {number} has no seal in the database: {why}.")
    while seal and seal.number <= expected:
        findings.lost_checkpoints += 1
        seal = next(chain, None)


def _readable(findings: Findings, size: int) -> Iterator[dict[str, Any]]:
    for offset, checkpoint in checkpoints.FILE.read():
        if offset >= size:
            return
        if checkpoints.position_of(checkpoint):
            yield checkpoint
        else:
            findings.lost_checkpoints += 1
