"""Puts a golden case through the real gate and the real search, and leaves nothing behind."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from apps.accounts.actors import Actor, as_system
from apps.accounts.models import Subject, Tenant
from apps.accounts.subjects import changing_subject, reading_subject
from apps.gate.proposals import Origin, Proposal, Source
from apps.gate.screened import screen_proposals
from apps.gate.writes import submit
from apps.monitoring.golden.inputs import Expect, InventedMemory
from apps.monitoring.models import GoldenCase
from apps.recall.query import Query, read_query, start_embedding
from apps.recall.questions import Findings, Question
from apps.recall.search import search
from apps.recall.weights import Weights
from apps.records.access import usable_memories_of
from apps.records.models import Layer, Memory, Status

Verdict = GoldenCase.Verdict

_KEPT_OUT_BY_STATUS: dict[str, str] = {
    Status.PENDING: "held",
    Status.PAUSED: "paused",
    Status.SUPERSEDED: "replaced",
    Status.REVOKED: "revoked",
}


class Placing(NamedTuple):
    """Where one of a case's memories came, or the code of what kept it out."""

    expect: str
    rank: int | None = None
    score: float | None = None
    kept_out: str = ""

    @property
    def as_expected(self) -> bool:
        return self.expect == Expect.EITHER or (self.expect == Expect.WANTED) == (self.rank is not None)


@dataclass(frozen=True)
class Trial:
    verdict: Verdict
    placings: list[Placing]

    @property
    def failed(self) -> bool:
        return self.verdict is Verdict.FAILED


def try_case(tenant: Tenant, case: GoldenCase, weightings: Sequence[Weights]) -> list[Trial]:
    """A trial for each set of weights, all on the same memories."""
    question = Question(
        query=case.query, scope=case.scope or None, limit=case.limit, layers=[Layer.MEMORIES, Layer.SUMMARIES]
    )
    trier = _Trier(as_system(tenant), question, read_query(question, start_embedding(question)), weightings)
    return trier.on_real(case) if case.subject_id else trier.on_invented(case)


@dataclass(frozen=True)
class _Trier:
    actor: Actor
    question: Question
    query: Query
    weightings: Sequence[Weights]

    def on_real(self, case: GoldenCase) -> list[Trial]:
        named = [(Expect.WANTED, case.wanted_id), (Expect.UNWANTED, case.unwanted_id)]
        with reading_subject(self.actor, case.subject_id) as subject:
            # The subject is free to pause or replace a memory, and that is no fault of recall.
            if subject is None or (
                case.wanted_id and not usable_memories_of(subject).filter(id=case.wanted_id).exists()
            ):
                return [Trial(Verdict.SKIPPED, []) for _ in self.weightings]
            return self._trials(subject, [(expect, memory_id) for expect, memory_id in named if memory_id])

    def on_invented(self, case: GoldenCase) -> list[Trial]:
        invented = [InventedMemory.model_validate(each) for each in case.memories]
        entries = screen_proposals([_proposal(number, each) for number, each in enumerate(invented)])
        with transaction.atomic():
            with changing_subject(self.actor, f"golden-{uuid4()}", create=True) as subject:
                answers = submit(self.actor, subject, entries, Origin.DIRECT)
                ids = [answer.memory.id if answer.memory else None for answer in answers]
                for memory_id, age in dict(
                    zip(ids, (each.age_days for each in invented), strict=True)
                ).items():
                    if memory_id and age:
                        Memory.objects.filter(id=memory_id).update(
                            expires_at=F("expires_at") - timedelta(age)
                        )
                subject.refresh_from_db()
                trials = self._trials(
                    subject, list(zip((each.expect for each in invented), ids, strict=True))
                )
            transaction.set_rollback(True)
        return trials

    def _trials(self, subject: Subject, expected: Sequence[tuple[Expect, UUID | None]]) -> list[Trial]:
        stored = Memory.objects.in_bulk([memory_id for _, memory_id in expected if memory_id])
        trials = []
        for weights in self.weightings:
            findings = search(self.actor, subject, self.question, self.query, weights)
            placings = [_placing(expect, stored.get(memory_id), findings) for expect, memory_id in expected]
            passed = all(placing.as_expected for placing in placings)
            trials.append(Trial(Verdict.PASSED if passed else Verdict.FAILED, placings))
        return trials


def _proposal(number: int, memory: InventedMemory) -> Proposal:
    return Proposal(
        content=memory.content,
        category=memory.category,
        source=Source(kind=memory.source, id=f"message-{number}"),
        key=memory.key,
        scope=memory.scope,
        observed_at=timezone.now() - timedelta(memory.age_days),
    )


def _placing(expect: Expect, memory: Memory | None, findings: Findings) -> Placing:
    if memory is None:
        return Placing(expect, kept_out="rejected")
    for rank, item in enumerate(findings.items, 1):
        if item.id == memory.id:
            return Placing(expect, rank, item.score)
    if memory.expires_at <= timezone.now():
        return Placing(expect, kept_out="expired")
    reasons = {item_id: reason for item_id, reason, _ in findings.near_misses}
    return Placing(
        expect, kept_out=_KEPT_OUT_BY_STATUS.get(memory.status) or reasons.get(memory.id, "outranked")
    )
