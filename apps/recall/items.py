"""Reads the text of the rows that ranking chose."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from apps.core import sql
from apps.recall.questions import Item
from apps.records.models import Layer

EXPIRES_SOON = timedelta(days=14)


def memory_items(ids: Sequence[UUID], now: datetime, *, past: bool) -> dict[UUID, Item]:
    """Checks status and expiry once more, against the rows as they are at this moment."""
    found = sql.rows(
        """
        SELECT id, layer, content, category, source_kind, source_id, observed_at, key, scope, confirmed,
               metadata, expires_at, expires_at - renewed_at, outdated_at IS NOT NULL OR status <> 'active',
               ARRAY(SELECT newer_id FROM records_conflict WHERE older_id = memory.id
                     UNION ALL SELECT older_id FROM records_conflict WHERE newer_id = memory.id)
        FROM records_memory AS memory
        WHERE id = ANY(%s) AND expires_at > %s AND (status = 'active' OR (%s AND status = 'superseded'))
        """,
        [list(ids), now, past],
    )
    items = {}
    for id_, layer, content, category, kind, source_id, observed_at, key, scope, confirmed, *rest in found:
        metadata, expires_at, lifetime, outdated, conflicts = rest
        items[id_] = Item(
            id_,
            layer,
            content,
            category,
            {"kind": kind, "id": source_id},
            observed_at,
            key=key or None,
            scope=scope or None,
            confirmed=confirmed,
            metadata=metadata,
            expires_at=expires_at,
            expires_soon=expires_at - now < max(min(EXPIRES_SOON, lifetime / 2), timedelta(days=3)),
            possibly_outdated=outdated or bool(conflicts),
            conflicts=conflicts,
        )
    return items


def turn_items(ids: Sequence[UUID], now: datetime) -> dict[UUID, Item]:
    found = sql.rows(
        """
        SELECT id, content, CASE WHEN relayed AND role <> 'tool' THEN 'assistant' ELSE role END,
               outside_id, observed_at, speaker, expires_at
        FROM records_turn WHERE id = ANY(%s) AND expires_at > %s AND NOT awaits_extraction
        """,
        [list(ids), now],
    )
    return {
        id_: Item(
            id_,
            Layer.TURNS.value,
            content,
            "conversation",
            {"kind": role, "id": outside_id},
            observed_at,
            speaker=speaker or None,
            expires_at=expires_at,
        )
        for id_, content, role, outside_id, observed_at, speaker, expires_at in found
    }
