"""All that a reviewer needs to decide one case, and no more of the subject than that."""

from dataclasses import dataclass
from uuid import UUID

import numpy as np

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.core.errors import Problem
from apps.core.inputs import labelled_values
from apps.gate.decisions.rereading import read_again
from apps.policy.models import Action
from apps.records.access import history_of, usable_memories_of
from apps.records.citations import source_words
from apps.records.index_cache import index_of
from apps.records.models import Layer, Memory, Status
from apps.records.search_index import MEMORIES
from apps.review.access import bar_to_approval, open_case
from apps.review.cases import approvals_for
from apps.review.leases import lease, release_leases
from apps.review.models import Case, Vote

MAX_RELATED = 3
MIN_RELATEDNESS = 0.35
SHORTEST_ID = 4


@dataclass(frozen=True, slots=True)
class CaseFile:
    case: Case
    memory: Memory
    source_words: list[str]
    source_id: str
    metadata: list[str]
    corrects: Memory | None  # what the memory said before this write
    replaces: list[Memory]
    conflicts: list[Memory]
    unshown_rivals: int  # replaced or contradicted too, but paused or in a topic that is switched off
    related: list[Memory]
    votes: list[Vote]
    approvals_needed: int
    obstacle: Problem | None  # rules out any decision
    is_moot: bool
    bar: Problem | None  # rules out an approval by this actor
    refused_by_policy: Problem | None  # rules out an approval of these words


def open_file(actor: Actor, case_id: UUID) -> CaseFile:
    """Leases the case to the actor, in place of any other."""
    with open_case(actor, case_id) as held:
        case, memory, subject = held.case, held.memory, held.subject
        lease(actor, case)
        reading = read_again(actor, held)
        rival_ids = {each.id for each in (*reading.contest.replaces, *reading.contest.conflicts)}
        nearest = _nearest(subject, memory, MAX_RELATED + len(rival_ids))
        usable = usable_memories_of(subject).in_bulk([*rival_ids, *nearest])
        refused = reading.verdict.action == Action.REFUSE
        file = CaseFile(
            case=case,
            memory=memory,
            source_words=source_words([memory.id]).get(memory.id, []),
            source_id=_without_id(subject, memory.source_id),
            metadata=[_without_id(subject, line) for line in labelled_values(memory.metadata)],
            corrects=_earlier_words(subject, memory),
            replaces=[each for each in reading.contest.replaces if each.id in usable],
            conflicts=[each for each in reading.contest.conflicts if each.id in usable],
            unshown_rivals=len(rival_ids - usable.keys()),
            related=[usable[each] for each in nearest if each in usable.keys() - rival_ids][:MAX_RELATED],
            votes=list(Vote.objects.filter(memory=memory, case_id=case.id).order_by("at")),
            approvals_needed=max(case.approvals_needed, approvals_for(reading.verdict.action)),
            obstacle=reading.obstacle(),
            is_moot=reading.is_moot,
            bar=bar_to_approval(actor, case),
            refused_by_policy=reading.refused_by_policy() if refused else None,
        )
    release_leases(actor, but=case_id)
    return file


def _without_id(subject: Subject, label: str) -> str:
    """Apps often build labels from their id for the subject. A very short one would match by chance."""
    return label.replace(subject.external_id, "…") if len(subject.external_id) >= SHORTEST_ID else label


def _earlier_words(subject: Subject, memory: Memory) -> Memory | None:
    earlier = next(iter(history_of(memory)), None)
    switched_off = not subject.memory_enabled or (earlier and earlier.category in subject.paused_categories)
    return None if memory.stays_paused or switched_off else earlier


def _nearest(subject: Subject, memory: Memory, count: int) -> list[UUID]:
    assert memory.embedding is not None
    index = index_of(subject, MEMORIES)
    in_use = [
        (label.status, label.layer) == (Status.ACTIVE, Layer.MEMORIES)
        and label.category not in subject.paused_categories
        for label in index.labels
    ]
    cosines = index.cosines(np.atleast_2d(memory.embedding))[:, 0]
    close = np.flatnonzero(
        np.array(in_use, bool)[index.label_of] & index.current & (cosines >= MIN_RELATEDNESS)
    )
    return index.ids_at(close[np.argsort(-cosines[close])[:count]])
