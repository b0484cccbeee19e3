"""The ledger: a copy, outside the database, of the events that a restore must not undo.

An entry is an event, plus the keyed digests that a replay needs and the audit log must not keep: the
subject's, and those that the same transaction buried.
"""

import logging
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction

from apps.audit.chain import seals
from apps.audit.chain.models import Node
from apps.audit.journal import Journal, this_node
from apps.core import sql
from apps.core.errors import Unavailable
from apps.core.scope import system_scope

logger = logging.getLogger(__name__)

FILE = Journal("ledger.jsonl")
_EVENTS_AT_A_TIME = 100_000

BURYING = ("memory.deleted", "conversation.deleted", "case.rejected")
ACTIONS = frozenset(
    {
        *BURYING,
        *("subject.erased", "subject.switched", "category.changed", "document.deleted"),
        *("memory.paused", "memory.resumed", "memory.revoked", "memory.edited", "case.edited"),
        *("api_key.revoked", "api_key.rotated", "subject_token.revoked"),
        *("webhook.removed", "webhook.rotated"),
        *("staff.removed", "staff.role_changed", "invitation.withdrawn", "invitation.accepted"),
        *("staff.password_changed", "staff.password_reset"),
        *("staff.mfa_removed", "staff.recovery_codes_renewed"),
        *("incident.note_deleted", "golden_case.deleted"),
        *("backup.started", "backup.destroyed"),
    }
)

# Rows that one transaction wrote share its id, `xmin`. Of its events, the first carries the tombstones.
_ENTRIES = """
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'id', id, 'at', at, 'action', action, 'tenant', tenant_id, 'subject', subject_id, 'object', object_id,
        'digest', CASE WHEN buries OR action = 'subject.switched' THEN (
            SELECT encode(digest, 'hex') FROM accounts_subject WHERE id = event.subject_id
        ) END,
        'tombstones', CASE WHEN buries AND first THEN (
            SELECT jsonb_object_agg(encode(digest, 'hex'), blocks_up_to) FROM records_tombstone AS stone
            WHERE stone.subject_id = event.subject_id AND stone.xmin = event.written_by
        ) END
    )) || jsonb_build_object('details', details)
    FROM (
        SELECT *, xmin AS written_by, action = ANY(%(burying)s) AS buries,
            row_number() OVER (PARTITION BY subject_id, xmin::text, action ORDER BY id) = 1 AS first
        FROM audit_event
        WHERE {} AND action = ANY(%(actions)s) AND coalesce(details ->> 'reason', '') <> 'lapsed'
    ) AS event ORDER BY id
"""


def copy_after_commit(tenant_id: UUID, earliest: datetime, latest: datetime) -> None:
    """Puts the tenant's events of this span on disk before the transaction's caller goes on."""
    transaction.on_commit(partial(_copy, tenant=tenant_id, earliest=earliest, latest=latest))


def catch_up() -> None:
    """Adds the sealed events that are missing: those of other nodes, and of a process that died in time."""
    while _catch_up_some():
        pass


def entries() -> Iterator[Any]:
    """In the order written, perhaps with repeats. A damaged line gives None."""
    return (entry for _, entry in FILE.read())


def _derive(condition: str, **parameters: object) -> list[dict[str, Any]]:
    with system_scope():
        names = {"actions": list(ACTIONS), "burying": list(BURYING)}
        return [entry for (entry,) in sql.rows(_ENTRIES.format(condition), parameters | names)]


def _copy(**span: object) -> None:
    found = _derive("tenant_id = %(tenant)s AND at BETWEEN %(earliest)s AND %(latest)s", **span)
    if not found:
        return
    try:
        with FILE.locked():
            FILE.append(found)
    except OSError as error:
        logger.error("Cannot write to %s: %s", FILE.path, error.strerror)
        raise Unavailable(
            "The change was made, but it is not yet safe from a restore: the ledger cannot be written.",
            code="ledger_unwritable",
        ) from None


def _catch_up_some() -> bool:
    node, head = this_node(), seals.latest()
    if FILE.size() < node.ledger_size:
        logger.error("%s has lost entries; copying them again from the audit log.", FILE.path)
        node.ledger_event = node.ledger_offset = 0
    if head is None or head.upto <= node.ledger_event:
        return False
    with system_scope():
        (upto,) = sql.row(
            "SELECT coalesce(min(id) + %s::bigint, %s::bigint) FROM audit_event WHERE id > %s::bigint",
            [_EVENTS_AT_A_TIME, head.upto, node.ledger_event],
        )
    upto = min(upto, head.upto)
    found = _derive("id > %(after)s::bigint AND id <= %(upto)s::bigint", after=node.ledger_event, upto=upto)
    with FILE.locked():
        missing, later = {(entry["id"], entry["at"]): entry for entry in found}, None
        for offset, entry in FILE.read(node.ledger_offset):
            event_id, at = (entry or {}).get("id", 0), (entry or {}).get("at")
            missing.pop((event_id, at), None)
            if later is None and event_id > upto:
                later = offset
        FILE.append(missing.values())
        size = FILE.size()
        progress = {"ledger_event": upto, "ledger_offset": size if later is None else later}
        Node.objects.filter(id=node.id).update(**progress, ledger_size=size)
    return True
