"""A tenant's chunks as a search index, and which of its documents stand for a reader."""

import threading
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from apps.accounts.models import Tenant
from apps.core import sql
from apps.records.index_cache import IndexCache
from apps.records.search_index import Label, SearchIndex, Table

# Triggers add 1 to a tenant's `document_revision` for a change, and this much for a removal.
EPOCH = 1 << 32
_BETWEEN_GROUPS = "\x1d"

CHUNKS = Table(
    "documents_chunk",
    Label("'active'", "'documents'", "''", "audience", "''", "'false'", "''"),
    [
        ("valid_until", ">i8", "timestamptz_send(coalesce(valid_until, 'infinity'))"),
        ("authority", ">f4", "float4send((authority / (authority + 1))::real)"),
        ("document", "V16", "uuid_send(document_id)"),
    ],
    owner="tenant_id",
)

_cache = IndexCache("DOCUMENT_CACHE_BYTES")
# A large index takes seconds to read; requests that arrive meanwhile wait for it, not read it again.
_reading = threading.Lock()


def chunk_index(tenant: Tenant) -> SearchIndex:
    state = tenant.id, tenant.document_revision // EPOCH, tenant.document_revision, CHUNKS
    if (index := _cache.current(*state)) is not None:
        return index
    with _reading:
        index = _cache.current(*state)
        return _cache.refreshed(*state, at_once=True) if index is None else index


def audience_of(groups: Iterable[str]) -> str:
    return _BETWEEN_GROUPS.join(groups)


def admits(audience: str, groups: Collection[str]) -> bool:
    return not audience or any(group in groups for group in audience.split(_BETWEEN_GROUPS))


@dataclass(slots=True)
class Objections:
    set_aside: dict[UUID, str] = field(default_factory=dict)  # with the reason
    disputed_by: dict[UUID, list[UUID]] = field(default_factory=dict)


def objections_to(
    document_ids: Collection[UUID], groups: Collection[str], then: datetime, now: datetime
) -> Objections:
    """A rival counts only if this reader may see it. A past version needs today's permission too."""
    found = sql.rows(
        """
        SELECT own.id, rival.id, CASE WHEN dispute.settled = '' THEN 'disputed' ELSE 'overruled' END
        FROM documents_document AS own
        JOIN documents_dispute AS dispute ON dispute.earlier_id = own.id OR dispute.later_id = own.id
        JOIN documents_document AS rival
          ON rival.id = CASE WHEN earlier_id = own.id THEN later_id ELSE earlier_id END
        WHERE own.id = ANY(%(ids)s) AND (dispute.settled = '' OR dispute.winner_id = rival.id)
          AND rival.effective_at <= %(then)s AND coalesce(rival.valid_until, 'infinity') > %(then)s
          AND (rival.groups = '{}' OR rival.groups && %(groups)s::text[])
        UNION ALL
        SELECT own.id, today.id, 'not_permitted'
        FROM documents_document AS own JOIN documents_document AS today USING (tenant_id, name)
        WHERE own.id = ANY(%(ids)s) AND today.effective_at <= %(now)s
          AND coalesce(today.valid_until, 'infinity') > %(now)s
          AND today.groups <> '{}' AND NOT today.groups && %(groups)s::text[]
        """,
        {"ids": list(document_ids), "groups": list(groups), "then": then, "now": now},
    )
    objections = Objections()
    for own, rival, reason in found:
        if reason == "disputed":
            objections.disputed_by.setdefault(own, []).append(rival)
        else:
            objections.set_aside[own] = reason
    return objections
