"""The one path that really deletes memories. The caller holds their subjects' locks."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from uuid import UUID

from apps.accounts.actors import Actor
from apps.audit import events
from apps.core import sql
from apps.core.inventory import Holding, holdings
from apps.records.forgetting import forget_words
from apps.records.models import Layer
from apps.records.quotes import ENDED_COLUMNS, Ended

# The name under which a row of records_memory is counted.
COUNTED_AS = "CASE WHEN superseded_by IS NULL THEN layer ELSE 'earlier_versions' END"
MEMORY_COUNTS = (Layer.MEMORIES.value, "earlier_versions", Layer.SUMMARIES.value)


def remove_memories(actor: Actor, memory_ids: Collection[UUID]) -> dict[str, int]:
    """Deletes the memories, their earlier versions and whatever falls with them. Counts the rows by store."""
    return _remove(actor, memory_ids, with_their_words=True)


def remove_words_of(actor: Actor, ended: Sequence[Ended]) -> None:
    """For memories that were revoked or corrected: their words leave turns, summaries and reflections."""
    remove_derived(actor, forget_words(ended)[0])


def remove_derived(actor: Actor, memory_ids: Collection[UUID]) -> dict[str, int]:
    """For summary lines and reflections that have lost their ground. Their other sources stay."""
    return _remove(actor, memory_ids, with_their_words=False) if memory_ids else {}


def _remove(actor: Actor, memory_ids: Collection[UUID], *, with_their_words: bool) -> dict[str, int]:
    removed = sql.rows(
        f"""
        DELETE FROM records_memory AS memory WHERE tenant_id = %s AND id = ANY(ARRAY(
            WITH RECURSIVE doomed AS (
                SELECT unnest(%s::uuid[]) AS id
                UNION SELECT older.id FROM records_memory AS older JOIN doomed ON superseded_by = doomed.id
            ) SELECT id FROM doomed
        )) RETURNING {COUNTED_AS}, {ENDED_COLUMNS}
        """,
        [actor.tenant_id, list(memory_ids)],
    )
    ended = [Ended._make(row[1:]) for row in removed]
    counts = Counter(dict.fromkeys(MEMORY_COUNTS, 0))
    counts.update(row[0] for row in removed)
    if with_their_words:
        falling, turns = forget_words(ended)
        counts.update(remove_derived(actor, falling))
        counts.update({"turns": turns} if turns else {})
    else:
        events.store([events.event(actor, "memory.fell", each.subject_id, each.id) for each in ended])
    counts.update(remove_dependants(holdings(), [memory.id for memory in ended]))
    return dict(counts)


def remove_dependants(among: Iterable[Holding], memory_ids: list[UUID]) -> dict[str, int]:
    counts = {}
    for holding in among:
        if holding.falls_with:
            named = " OR ".join(f"{column} = ANY(%(ids)s)" for column in holding.falls_with)
            statement = f"DELETE FROM {holding.model._meta.db_table} WHERE {named}"
            counts[holding.store] = sql.run(statement, {"ids": memory_ids})
    return counts
