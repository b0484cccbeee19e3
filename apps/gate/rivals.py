"""The memories that a write could repeat, replace or contradict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from uuid import UUID

import numpy as np

from apps.accounts.models import Subject
from apps.core import sql
from apps.core.text import normalised
from apps.gate.statements import MIN_SIMILARITY, Relation, Statement, read, relation
from apps.records.access import latest_version
from apps.records.models import LIVE, SEARCH_DATA, Layer, Memory
from apps.records.search_index import Mask, SearchIndex

NEIGHBOURS = 6
_DRAFTS_AT_A_TIME = 128

# Each branch can use its own index; one condition with ORs would scan the subject.
_RELATED = """WHERE subject_id = %(subject)s AND id = ANY(%(ids)s || ARRAY(
    SELECT id FROM records_memory WHERE gist = ANY(%(gists)s)
    UNION ALL SELECT id FROM records_memory WHERE subject_id = %(subject)s AND key = ANY(%(keys)s)
        AND status IN ('active', 'paused') AND NOT key = ''))"""


@dataclass(slots=True)
class Contest:
    """What would follow if a memory came into use."""

    replaces: list[Memory] = field(default_factory=list)
    conflicts: list[Memory] = field(default_factory=list)
    key_holder: Memory | None = None  # among the conflicts: the two cannot both be live
    lost: bool = False


class Rivals:
    """Loads at once all that concerns some drafts. A draft is a memory whose `embedding` is set."""

    def __init__(self, subject: Subject, index: SearchIndex, drafts: Sequence[Memory]) -> None:
        self.room_taken = int(index.current.sum())
        self._near = _neighbours(index, drafts)
        self._known: dict[UUID, Memory] = {}
        self._by_gist: dict[bytes, list[Memory]] = defaultdict(list)
        self._by_key: dict[tuple[str, str], list[Memory]] = defaultdict(list)
        self._statements: dict[str, Statement] = {}
        wanted = {memory_id for near in self._near.values() for memory_id, _ in near}
        parameters = {
            "subject": subject.id,
            "ids": list(wanted.union(*(draft.supersedes for draft in drafts))),
            "gists": [draft.gist for draft in drafts],
            "keys": [draft.key for draft in drafts if draft.key],
        }
        # A stored draft stands in for its own row, so that one memory is never two objects.
        stored_drafts = {draft.id: draft for draft in drafts}
        for memory in sql.select(Memory, _RELATED, parameters, without=SEARCH_DATA):
            self.add(stored_drafts.get(memory.id, memory))

    def add(self, memory: Memory) -> Memory:
        if memory.id not in self._known:
            self._known[memory.id] = memory
            self._by_gist[bytes(memory.gist)].append(memory)
            if memory.key:
                self._by_key[memory.key, memory.scope].append(memory)
        return self._known[memory.id]

    def knows(self, memory_id: UUID) -> bool:
        return memory_id in self._known

    def twins(self, draft: Memory) -> list[Memory]:
        """Other memories, in any status, with the same normalised text, key and scope. Live ones first."""
        same = (draft.key, draft.scope, normalised(draft.content))
        return [
            other
            for other in sorted(self._by_gist[bytes(draft.gist)], key=lambda each: not each.is_live)
            if other.id != draft.id and (other.key, other.scope, normalised(other.content)) == same
        ]

    def live_twin(self, draft: Memory) -> Memory | None:
        return next((twin for twin in self.twins(draft) if twin.is_live), None)

    def expired_key_holders(self) -> list[UUID]:
        """They would stand in the way of a new value until the next sweep."""
        holders = (memory for memories in self._by_key.values() for memory in memories)
        return [memory.id for memory in holders if memory.status in LIVE and not memory.is_live]

    def named(self, draft: Memory) -> list[Memory]:
        """The live memories that the draft's `supersedes` leads to."""
        latest = (self._latest(self._known[each]) for each in draft.supersedes if each in self._known)
        return [memory for memory in latest if memory.is_live and memory.id != draft.id]

    def contest(self, draft: Memory) -> Contest:
        contest = Contest()
        for rival, verdict in self._opponents(draft):
            earlier, later = _in_order(rival, draft)
            if verdict is Relation.CONFLICTS or (earlier.confirmed and not later.confirmed):
                contest.conflicts.append(rival)
                if draft.key and (rival.key, rival.scope) == (draft.key, draft.scope):
                    contest.key_holder = rival
            elif later is draft:
                contest.replaces.append(rival)
            else:
                contest.lost = True
        return contest

    def _opponents(self, draft: Memory) -> Iterator[tuple[Memory, Relation]]:
        holders = [
            each for each in self._by_key[draft.key, draft.scope] if each.is_live and each.id != draft.id
        ]
        certain = {rival.id: rival for rival in (*holders, *self.named(draft))}
        yield from ((rival, Relation.REPLACES) for rival in certain.values())
        for rival_id, similarity in self._near.get(draft.id, ()):
            rival = self._known.get(rival_id)
            if rival is None or rival_id in certain or not rival.is_live or (rival.key and draft.key):
                continue
            earlier, later = _in_order(rival, draft)
            verdict = relation(self._statement(earlier), self._statement(later), similarity)
            if verdict is not Relation.COEXISTS:
                yield rival, verdict

    def _latest(self, memory: Memory) -> Memory:
        while memory.superseded_by in self._known:
            memory = self._known[memory.superseded_by]
        return self.add(latest_version(memory))

    def _statement(self, memory: Memory) -> Statement:
        if memory.content not in self._statements:
            self._statements[memory.content] = read(memory.content)
        return self._statements[memory.content]


def _in_order(stored: Memory, arriving: Memory) -> tuple[Memory, Memory]:
    return (stored, arriving) if stored.observed_at <= arriving.observed_at else (arriving, stored)


def _neighbours(index: SearchIndex, drafts: Sequence[Memory]) -> dict[UUID, list[tuple[UUID, float]]]:
    """For each fact among the drafts, the nearest facts of its scope: stored ones, and drafts before it."""
    facts = [draft for draft in drafts if draft.layer == Layer.MEMORIES]
    if not facts:
        return {}
    vectors = np.stack([draft.vector for draft in facts])

    @cache
    def comparable(scope: str) -> Mask:
        labels = [
            (each.layer, each.scope) == (Layer.MEMORIES, scope) and each.status in LIVE
            for each in index.labels
        ]
        stored = np.array(labels, bool)[index.label_of] & index.current
        return np.concatenate([stored, [draft.scope == scope for draft in facts]])

    near = {}
    for start in range(0, len(facts), _DRAFTS_AT_A_TIME):
        some = vectors[start : start + _DRAFTS_AT_A_TIME]
        for number, cosines in enumerate(np.concatenate([index.cosines(some), vectors @ some.T]).T, start):
            draft, end = facts[number], len(index) + number
            close = np.flatnonzero((cosines[:end] >= MIN_SIMILARITY) & comparable(draft.scope)[:end])
            if len(close) > NEIGHBOURS:
                close = close[np.argpartition(cosines[close], -NEIGHBOURS)[-NEIGHBOURS:]]
            stored, drafted = close[close < len(index)], close[close >= len(index)]
            ids = [*index.ids_at(stored), *(facts[at - len(index)].id for at in drafted.tolist())]
            found = zip(ids, cosines[[*stored, *drafted]].tolist(), strict=True)
            near[draft.id] = [(found_id, cosine) for found_id, cosine in found if found_id != draft.id]
    return near
