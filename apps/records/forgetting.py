"""Takes a memory's words out of turns, and finds what was derived from it. The caller holds the locks."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from django.utils import timezone

from apps.accounts.models import Subject
from apps.core import sql
from apps.core.sentences import Span
from apps.records.citations import REFLECTION
from apps.records.models import LIVE, Citation, Layer, Memory, Turn
from apps.records.passages import moved, overlap, without
from apps.records.quotes import ENDED_COLUMNS, Ended, Wording, grouped
from apps.records.search_data import SEARCH_FIELDS
from apps.records.turns import describe_turns
from apps.records.withholding import tracer_of

# One look for a whole batch: most subjects have none of these, and then nothing more is done.
_HAS_TRACES = """(
    (SELECT true FROM records_turn WHERE subject_id = owner LIMIT 1)
    OR (SELECT true FROM records_citation WHERE subject_id = owner LIMIT 1)
    OR (SELECT true FROM records_memory WHERE subject_id = owner AND layer = 'summaries' LIMIT 1))"""
_STILL_QUOTED = """
    SELECT memory_id FROM records_citation WHERE memory_id = ANY(%(ids)s) AND turn_id IS NOT NULL
    UNION SELECT named.id
    FROM unnest(%(ids)s::uuid[], %(owners)s::uuid[], %(sources)s::text[])
        AS named (id, subject_id, outside_id)
    JOIN records_turn USING (subject_id, outside_id) WHERE subject_id = ANY(%(owners)s)
"""
_LINES_ON_THE_SAME_WORDS = """
    SELECT line.id FROM records_citation AS own
    JOIN records_citation AS other ON other.turn_id = own.turn_id
        AND other.start < own."end" AND own.start < other."end"
    JOIN records_memory AS line ON line.id = other.memory_id AND line.layer = 'summaries'
    WHERE own.memory_id = ANY(%s)
"""


def forget_words(ended: Sequence[Ended]) -> tuple[set[UUID], int]:
    """For memories that were deleted, revoked or corrected. Gives the summary lines and reflections that
    must go with them, and the number of turns that lost words.

    A memory that merely expired takes its source with it, but not what was said again at another time.
    """
    ended = _traceable(ended)
    if not ended:
        return set(), 0
    falling, now = _reflections_on(ended), timezone.now()
    expired = [memory for memory in ended if memory.expires_at <= now]
    quoted = _still_quoted(expired)
    wanted = _without_live_twins([each for each in ended if each.expires_at > now or each.id in quoted])
    by_subject, changed = grouped(wanted, "subject_id"), 0
    for subject in Subject.objects.filter(id__in=by_subject):
        own = by_subject[subject.id]
        lines, turns = _remove_words(subject, own)
        unexpired = [memory for memory in own if memory.expires_at > now]
        falling |= lines | _lines_repeating(subject.id, unexpired, ours_only=False)
        changed += turns
    return falling - {memory.id for memory in ended}, changed


def resting_on(ended: Sequence[Ended]) -> set[UUID]:
    """For facts kept but not used: the reflections and our own lines that would give them away."""
    facts = _traceable([memory for memory in ended if memory.layer == Layer.MEMORIES])
    if not facts:
        return set()
    falling = _reflections_on(facts)
    facts = _without_live_twins(facts)
    falling.update(line for (line,) in sql.rows(_LINES_ON_THE_SAME_WORDS, [[fact.id for fact in facts]]))
    for subject_id, own in grouped(facts, "subject_id").items():
        falling |= _lines_repeating(subject_id, own, ours_only=True)
    return falling


def traceable_among(memory_ids: Collection[UUID]) -> list[Ended]:
    """Those that can have left words anywhere."""
    found = sql.rows(
        f"""
        WITH memory AS MATERIALIZED (SELECT {ENDED_COLUMNS} FROM records_memory AS memory WHERE id = ANY(%s)),
             owners AS MATERIALIZED (SELECT DISTINCT subject_id AS owner FROM memory)
        SELECT * FROM memory WHERE subject_id = ANY(ARRAY(SELECT owner FROM owners WHERE {_HAS_TRACES}))
        """,
        [list(memory_ids)],
    )
    return list(map(Ended._make, found))


def _traceable(ended: Sequence[Ended]) -> list[Ended]:
    if not ended:
        return []
    statement = f"SELECT owner FROM unnest(%s::uuid[]) AS owner WHERE {_HAS_TRACES}"
    owners = {owner for (owner,) in sql.rows(statement, [list({each.subject_id for each in ended})])}
    return [memory for memory in ended if memory.subject_id in owners]


def _still_quoted(ended: Sequence[Ended]) -> set[UUID]:
    if not ended:
        return set()
    columns = {"ids": "id", "owners": "subject_id", "sources": "source_id"}
    parameters = {name: [getattr(memory, column) for memory in ended] for name, column in columns.items()}
    return {memory_id for (memory_id,) in sql.rows(_STILL_QUOTED, parameters)}


def _without_live_twins(ended: Sequence[Ended]) -> list[Ended]:
    """The same statement may be kept in another scope, or may have been made again."""
    live = Memory.objects.filter(
        gist__in=[memory.gist for memory in ended], status__in=LIVE, expires_at__gt=timezone.now()
    )
    twins = {(bytes(gist), twin_id) for gist, twin_id in live.values_list("gist", "id")}
    ended_gists = {(bytes(memory.gist), memory.id) for memory in ended}
    kept = {gist for gist, _ in twins - ended_gists}
    return [memory for memory in ended if bytes(memory.gist) not in kept]


def _reflections_on(ended: Sequence[Ended]) -> set[UUID]:
    citing = Citation.objects.filter(cited__in=[memory.id for memory in ended])
    return set(citing.values_list("memory_id", flat=True))


def _lines_repeating(subject_id: UUID, ended: Sequence[Ended], *, ours_only: bool) -> set[UUID]:
    """A line outlives its turns, and an app may have written it: so its text is searched too."""
    facts = [each for each in ended if each.layer == Layer.MEMORIES and each.source_id != REFLECTION]
    wordings = [Wording(fact.content) for fact in facts]
    if not wordings:
        return set()
    lines = Memory.objects.filter(subject=subject_id, layer=Layer.SUMMARIES)
    if ours_only:
        lines = lines.filter(metadata__has_keys=["type", "turns"])
    return {
        line_id
        for line_id, content, terms in lines.values_list("id", "content", "terms")
        if any(
            (not terms or wording.may_be_in(bytes(terms))) and wording.repeats(content)
            for wording in wordings
        )
    }


def _remove_words(subject: Subject, ended: Sequence[Ended]) -> tuple[set[UUID], int]:
    turns = sql.select(Turn, "WHERE subject_id = %s", [subject.id], without=("embedding",))
    tracer, now = tracer_of(subject, turns, ended), timezone.now()
    removed: dict[UUID, list[Span]] = defaultdict(list)
    for memory in ended:
        for turn_id, spans in tracer.words_of(memory, repeats=memory.expires_at > now).items():
            removed[turn_id] += spans
    changed = {turn.id: turn for turn in turns if removed.get(turn.id)}
    touched = _move_citations(tracer.citations, changed, removed, {memory.id for memory in ended})
    for turn in changed.values():
        turn.content = without(turn.content, removed[turn.id])
    describe_turns(list(changed.values()), even_without_vectors=True)
    sql.update(list(changed.values()), ("content", *SEARCH_FIELDS))
    lines = Memory.objects.filter(id__in=touched, layer=Layer.SUMMARIES)
    return set(lines.values_list("id", flat=True)), len(changed)


def _move_citations(
    citations: Sequence[Citation],
    turns: dict[UUID, Turn],
    removed: dict[UUID, list[Span]],
    ended: Collection[UUID],
) -> set[UUID]:
    """Keeps the others pointing at their words, and gives the memories that lost some."""
    touched, dropped, shifted = set(), [], []
    for citation in citations:
        if citation.memory_id in ended:
            dropped.append(citation.id)
        elif citation.turn_id and (turn := turns.get(citation.turn_id)):
            span, gone = (citation.start, citation.end), removed[turn.id]
            if any(overlap(span, other) for other in gone):
                touched.add(citation.memory_id)
            citation.start, citation.end = moved(turn.content, span, gone)
            shifted.append(citation)
    Citation.objects.filter(id__in=dropped).delete()
    sql.update(shifted, ("start", "end"))
    return touched
