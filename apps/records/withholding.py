"""Which words of turns may not be passed on, because the memories that they state are not in use."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from django.utils import timezone

from apps.accounts.models import Subject
from apps.core import sql
from apps.core.sentences import Span
from apps.records.models import Citation, Layer, Turn
from apps.records.quotes import ECHO_WITHIN, ENDED_COLUMNS, Ended, Tracer

_IN_USE = "({0}.status = 'active' AND {0}.expires_at > %(now)s AND {0}.category <> ALL(%(off)s))"
_OUT_OF_USE = f"""
    SELECT {ENDED_COLUMNS} FROM records_memory AS memory
    WHERE subject_id = %(subject)s AND NOT {_IN_USE.format("memory")}
      AND (layer = 'memories'
           OR id = ANY(ARRAY(SELECT memory_id FROM records_citation WHERE turn_id = ANY(%(turns)s))))
      AND NOT EXISTS (SELECT FROM records_memory AS twin
                      WHERE twin.gist = memory.gist AND {_IN_USE.format("twin")})
"""
_WITH_THOSE_BEFORE = """WHERE id = ANY(%(ids)s || ARRAY(
    SELECT earlier.id FROM records_turn AS reply JOIN records_turn AS earlier USING (subject_id, conversation)
    WHERE reply.id = ANY(%(ids)s) AND reply.role <> 'user'
      AND earlier.position BETWEEN reply.position - %(within)s AND reply.position - 1))"""


def turns_with_context(turn_ids: Collection[UUID]) -> list[Turn]:
    """The turns, and those that a reply among them may echo."""
    parameters = {"ids": list(turn_ids), "within": ECHO_WITHIN}
    return sql.select(Turn, _WITH_THOSE_BEFORE, parameters, without=("embedding",))


def withheld_words(
    subject: Subject, turns: Sequence[Turn], *, facts_only: bool = False
) -> dict[UUID, list[Span]]:
    """By turn: the words of held, paused, replaced, expired, revoked and switched-off memories."""
    parameters = {"turns": [turn.id for turn in turns], **_use(subject)}
    ended = [Ended(*row) for row in sql.rows(_OUT_OF_USE, parameters)]
    ended = [memory for memory in ended if memory.layer == Layer.MEMORIES or not facts_only]
    withheld: dict[UUID, list[Span]] = defaultdict(list)
    if ended:
        tracer = tracer_of(subject, turns, ended)
        for memory in ended:
            for turn_id, spans in tracer.words_of(memory, repeats=memory.layer == Layer.MEMORIES).items():
                withheld[turn_id] += spans
    return withheld


def tracer_of(subject: Subject, turns: Sequence[Turn], ended: Sequence[Ended]) -> Tracer:
    cited = sql.rows(
        f"""
        SELECT citation.id, memory_id, turn_id, start, "end",
               CASE WHEN {_IN_USE.format("memory")} THEN layer END
        FROM records_citation AS citation LEFT JOIN records_memory AS memory ON memory.id = memory_id
        WHERE turn_id = ANY(%(turns)s)
        """,
        {"turns": [turn.id for turn in turns], **_use(subject)},
    )
    citations = [
        Citation(id=id_, memory_id=memory_id, turn_id=turn_id, start=start, end=end)
        for id_, memory_id, turn_id, start, end, _ in cited
    ]
    named = {memory.source_id for memory in ended} & {turn.outside_id for turn in turns}
    uses = Counter(
        Turn.objects.filter(subject=subject, outside_id__in=named).values_list("outside_id", flat=True)
    )
    layers = {memory_id: layer for _, memory_id, *_, layer in cited if layer}
    return Tracer(turns, citations, layers, {outside_id for outside_id, count in uses.items() if count > 1})


def _use(subject: Subject) -> dict[str, object]:
    return {"subject": subject.id, "now": timezone.now(), "off": subject.paused_categories}
