"""The one path that really deletes memories. The caller holds their subjects' locks."""

from collections import Counter
from collections.abc import Collection, Iterable
from uuid import UUID

from apps.accounts.actors import Actor
from apps.core import sql
from apps.core.inventory import Holding, holdings
from apps.records.models import Layer

# The name under which a row of records_memory is counted.
COUNTED_AS = "CASE WHEN superseded_by IS NULL THEN layer ELSE 'earlier_versions' END"
MEMORY_COUNTS = (Layer.MEMORIES.value, "earlier_versions", Layer.SUMMARIES.value)


def remove_memories(actor: Actor, memory_ids: Collection[UUID]) -> dict[str, int]:
    """Deletes the memories, their earlier versions and whatever falls with them. Counts the rows by store."""
    removed = sql.rows(
        f"""
        DELETE FROM records_memory WHERE tenant_id = %s AND id = ANY(ARRAY(
            WITH RECURSIVE doomed AS (
                SELECT unnest(%s::uuid[]) AS id
                UNION SELECT older.id FROM records_memory AS older JOIN doomed ON superseded_by = doomed.id
            ) SELECT id FROM doomed
        )) RETURNING id, {COUNTED_AS}
        """,
        [actor.tenant_id, list(memory_ids)],
    )
    counts = dict.fromkeys(MEMORY_COUNTS, 0) | Counter(name for _, name in removed)
    return counts | remove_dependants(holdings(), [memory_id for memory_id, _ in removed])


def remove_dependants(among: Iterable[Holding], memory_ids: list[UUID]) -> dict[str, int]:
    counts = {}
    for holding in among:
        if holding.falls_with:
            named = " OR ".join(f"{column} = ANY(%(ids)s)" for column in holding.falls_with)
            statement = f"DELETE FROM {holding.model._meta.db_table} WHERE {named}"
            counts[holding.store] = sql.run(statement, {"ids": memory_ids}).rowcount
    return counts
