"""What memories rest on: words of turns, and other memories."""

from collections import defaultdict
from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from apps.core import sql
from apps.core.sentences import Span
from apps.records.models import Citation, Memory, Turn

REFLECTION = "reflection"  # the source id of a memory that rests on other memories, not on words
QUOTES_SHOWN = 5


def citing_words(memory: Memory, turn: Turn, span: Span) -> Citation:
    return Citation(
        tenant_id=memory.tenant_id,
        subject_id=memory.subject_id,
        memory_id=memory.id,
        turn_id=turn.id,
        start=span[0],
        end=span[1],
    )


def citing_memory(memory: Memory, cited: Memory) -> Citation:
    return Citation(
        tenant_id=memory.tenant_id, subject_id=memory.subject_id, memory_id=memory.id, cited_id=cited.id
    )


def source_words(memory_ids: Collection[UUID]) -> dict[UUID, list[str]]:
    """The words that each memory came from, the oldest first: passages of turns, or the memories that a
    reflection cites. A memory with none has no entry. Call it inside a scope."""
    found = sql.rows(
        """
        SELECT memory_id, coalesce(substr(turn.content, start + 1, "end" - start), cited.content)
        FROM records_citation AS citation
        LEFT JOIN records_turn AS turn ON turn.id = turn_id
        LEFT JOIN records_memory AS cited ON cited.id = cited_id
        WHERE memory_id = ANY(%s) AND coalesce(turn.expires_at, cited.expires_at) > %s
        ORDER BY citation.id
        """,
        [list(memory_ids), timezone.now()],
    )
    words: dict[UUID, list[str]] = defaultdict(list)
    for memory_id, quote in found:
        if quote not in words[memory_id] and len(words[memory_id]) < QUOTES_SHOWN:
            words[memory_id].append(quote)
    return dict(words)
