"""Deletes the start of the log once it is past the audit period, and signs that it did."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from apps.audit import events
from apps.audit.chain import seals
from apps.audit.chain.models import Seal
from apps.audit.chain.sealing import MOST_IN_A_SEAL, add_seal, chain_head
from apps.audit.chain.verifying import fault_in
from apps.core import signing, sql

logger = logging.getLogger(__name__)

# Each trim adds a seal and an event of its own, so it waits until a day's worth is due.
SLACK = timedelta(days=1)
MOST_SEALS = 5000


def trim_log(seconds: float) -> int:
    """Counts the events that went. Call it outside any scope."""
    cutoff, deadline = timezone.now() - timedelta(settings.AUDIT_DAYS), time.monotonic() + seconds
    oldest = Seal.objects.order_by("number").first()
    total = 0
    if oldest and oldest.at <= cutoff - SLACK:
        keys = signing.public_keys()
        while time.monotonic() < deadline:
            with chain_head() as head:
                last, count = None, 0
                for taken, seal in enumerate(seals.seals_after(0)):
                    if seal.at > cutoff or count >= MOST_IN_A_SEAL or taken == MOST_SEALS:
                        break
                    # Trimming must neither destroy the evidence of tampering nor obey a back-dated seal.
                    starts_chain = last or (head and seal.follows == head.trimmed_seal)
                    if not starts_chain or fault_in(seal, last, keys):
                        logger.error("The audit log is not trimmed past a fault: run verify_audit.")
                        break
                    last, count = seal, count + seal.events
                if head is None or last is None:
                    break
                _trim(head, last, count)
            total += count
    return total


def _trim(head: Seal, last: Seal, count: int) -> None:
    add_seal(head, head.upto, trimming=last)
    sql.run(
        "DELETE FROM audit_event WHERE id > %s::bigint AND id <= %s::bigint", [head.trimmed_event, last.upto]
    )
    sql.run("DELETE FROM audit_seal WHERE number <= %s::bigint", [last.number])
    events.record(events.SERVER, "audit.trimmed", events=count, until=last.at)
