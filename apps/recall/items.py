"""Reads the text of the rows that ranking chose."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from apps.accounts.models import Subject
from apps.core import sql
from apps.recall.questions import Item
from apps.records.models import Layer
from apps.records.passages import says_something, without
from apps.records.withholding import turns_with_context, withheld_words

EXPIRES_SOON = timedelta(days=14)
_ALWAYS_SOON = timedelta(days=3)


def memory_items(ids: Sequence[UUID], now: datetime, *, past: bool) -> dict[UUID, Item]:
    """Checks status and expiry once more, against the rows as they are at this moment."""
    found = sql.rows(
        """
        SELECT id, layer, content, category, source_kind, source_id, observed_at, key, scope, confirmed,
               nullif(metadata, '{}'), expires_at, expires_at - renewed_at,
               outdated_at IS NOT NULL OR status <> 'active',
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
            metadata=metadata or {},
            expires_at=expires_at,
            expires_soon=expires_at - now < max(min(EXPIRES_SOON, lifetime / 2), _ALWAYS_SOON),
            possibly_outdated=outdated or bool(conflicts),
            conflicts=conflicts,
        )
    return items


def turn_items(subject: Subject, ids: Sequence[UUID], now: datetime) -> dict[UUID, Item]:
    """Without the words of memories that are out of use. Until a turn has been through extraction, nobody
    knows which of its words those are."""
    turns = turns_with_context(ids)
    withheld = withheld_words(subject, turns)
    items = {}
    for turn in turns:
        content = without(turn.content, withheld.get(turn.id, ()))
        if turn.expires_at > now and not turn.awaits_extraction and says_something(content):
            kind = "assistant" if turn.relayed and turn.role != "tool" else turn.role
            items[turn.id] = Item(
                turn.id,
                Layer.TURNS.value,
                content,
                "conversation",
                {"kind": kind, "id": turn.outside_id},
                turn.observed_at,
                scope=turn.scope or None,
                speaker=turn.speaker or None,
                expires_at=turn.expires_at,
            )
    return items
