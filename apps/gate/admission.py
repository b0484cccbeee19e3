"""The steps that every way through the gate shares: judging a draft, holding it, and putting it to use."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from apps.accounts.actors import Actor, ActorKind
from apps.accounts.models import Subject
from apps.core.embedding import Vectors, embed
from apps.gate.proposals import Answer, Outcome
from apps.gate.rivals import Contest, Rivals
from apps.gate.wishes import Wishes
from apps.policy.models import Action
from apps.policy.screening import Finding
from apps.policy.verdicts import Policy, Verdict, stricter
from apps.records.changes import Changes, revoke_memories
from apps.records.index_cache import index_of
from apps.records.models import UNTRUSTED, Awaiting, EndReason, Memory, SourceKind, Standing, Status
from apps.records.search_data import set_vector
from apps.records.search_index import MEMORIES
from apps.records.tombstones import unbury
from apps.review.cases import TIME_TO_ANSWER, approvals_for, new_case


def held_answer(memory: Memory) -> Answer:
    outcome = Outcome.QUEUED if memory.awaiting == Awaiting.REVIEW else Outcome.NEEDS_CONFIRMATION
    return Answer(outcome, memory, list(memory.reasons))


class Admission:
    """Works on one locked subject. Nothing is stored until `write`."""

    def __init__(
        self,
        actor: Actor,
        subject: Subject,
        drafts: Sequence[Memory],
        vectors: Iterable[Vectors],
        *,
        dormant: bool = False,
    ) -> None:
        """`vectors` are the drafts'. They are taken last, as the model may still be working on them."""
        self.actor = actor
        self.subject = subject
        self.policy = Policy(actor.tenant)
        self.wishes = Wishes(subject, drafts)
        index = index_of(subject, MEMORIES)
        for draft, vector in zip(drafts, vectors, strict=True):
            set_vector(draft, vector)
        self.rivals = Rivals(subject, index, drafts)
        self.changes = Changes(actor, subject)
        self._dormant = dormant
        self._holds_dormant = False
        self._wanted_again: list[bytes] = []

    @classmethod
    def of_stored(cls, actor: Actor, subject: Subject, memories: Sequence[Memory]) -> Admission:
        """For taking up again memories that have been through the gate."""
        return cls(actor, subject, memories, embed([memory.content for memory in memories]))

    def judge(self, draft: Memory, findings: Sequence[Finding], standing: Standing) -> Verdict:
        """The policy's verdict, made stricter by the draft's source and by the subject's wishes."""
        verdict = self.policy.judge(draft.category, findings)
        topics = {draft.category, verdict.category, *(finding.topic for finding in findings)}
        if objection := self.wishes.objection(draft, topics, standing):
            return Verdict(Action.REFUSE, verdict.category, [objection])
        if draft.source_kind in UNTRUSTED and verdict.action != Action.REFUSE:
            action = stricter(verdict.action, Action.ASK)
            return Verdict(action, verdict.category, [*verdict.reasons, "untrusted_source"])
        own_words = self.actor.kind is ActorKind.SUBJECT and draft.source_kind == SourceKind.USER
        if verdict.action == Action.ASK and own_words:
            return Verdict(Action.SAVE, verdict.category, [])
        return verdict

    def refuse(self, category: str, reasons: list[str]) -> Answer:
        self.changes.note("memory.refused", category=category, reasons=reasons)
        return Answer(Outcome.REJECTED, reasons=reasons)

    def admit(self, memory: Memory, verdict: Verdict, contest: Contest) -> Answer:
        """Gives a draft that was neither refused nor outdone the state that its verdict calls for."""
        memory.category = verdict.category
        self.start_lifetime(memory)
        if bytes(memory.gist) in self.wishes.buried:
            self._wanted_again.append(bytes(memory.gist))
        if verdict.action == Action.SAVE:
            return self.activate(memory, contest)
        return self.hold(memory, verdict.action, verdict.reasons)

    def activate(self, memory: Memory, contest: Contest) -> Answer:
        """Puts a memory to use, unless it needs the subject's word to take another's place."""
        if (
            memory.source_kind in UNTRUSTED
            and not memory.confirmed
            and (contest.replaces or contest.conflicts)
        ):
            return self.hold(memory, Action.ASK, ["untrusted_source"])
        if contest.key_holder and not memory.confirmed:
            answer = self.hold(memory, Action.ASK, ["contradicts_confirmed"])
            self.changes.raise_conflict(contest.key_holder, memory)
            answer.conflicts = [contest.key_holder.id]
            return answer
        if holder := contest.key_holder:
            # A later guess got here first. The two end up as if they had arrived in order.
            holder.stays_paused = holder.status == Status.PAUSED
            self.hold(holder, Action.ASK, ["contradicts_confirmed"])
        memory.status = Status.PAUSED if memory.stays_paused else Status.ACTIVE
        memory.awaiting, memory.answer_by, memory.stays_paused = "", None, False
        self.changes.changed(memory)
        self.changes.note("memory.saved", memory.id, category=memory.category, source=memory.source_kind)
        for old in contest.replaces:
            self.changes.supersede(old, memory)
        for other in contest.conflicts:
            self.changes.raise_conflict(other, memory)
        replaced, conflicting = (
            [each.id for each in group] for group in (contest.replaces, contest.conflicts)
        )
        return Answer(Outcome.SAVED, memory, superseded=replaced, conflicts=conflicting)

    def merge(self, memory: Memory, twin: Memory) -> Answer:
        """A second live copy of a text would outlast a pause or a deletion of the first."""
        self.changes.supersede(memory, twin)
        return Answer(Outcome.DUPLICATE, twin, superseded=[memory.id])

    def hold(self, memory: Memory, action: str, reasons: list[str]) -> Answer:
        memory.status, memory.reasons = Status.PENDING, reasons
        memory.awaiting = Awaiting.SUBJECT if action == Action.ASK else Awaiting.REVIEW
        memory.answer_by = None if self._dormant else self.changes.now + TIME_TO_ANSWER
        self._holds_dormant |= self._dormant
        self.changes.changed(memory)
        codes: dict[str, object] = {"category": memory.category, "reasons": reasons}
        if memory.awaiting == Awaiting.REVIEW:
            memory.approved = False
            case = new_case(self.actor, memory, approvals_for(action))
            self.changes.add(case)
            codes["case"] = case.id
        self.changes.note("memory.held", memory.id, awaiting=memory.awaiting, **codes)
        return held_answer(memory)

    def start_lifetime(self, memory: Memory, start: datetime | None = None) -> None:
        memory.renewed_at, memory.outdated_at = start or self.changes.now, None
        memory.expires_at = self.policy.expiry(
            memory.category, self.subject, memory.renewed_at, memory.requested_expiry
        )
        self.changes.changed(memory)

    def write(self) -> None:
        if expired := self.rivals.expired_key_holders():
            revoke_memories(self.actor, expired, EndReason.EXPIRED)
        if self._wanted_again:
            unbury(self.subject, self._wanted_again)
        if self._holds_dormant and not self.subject.has_dormant_writes:
            self.subject.has_dormant_writes = True
            self.subject.save(update_fields=["has_dormant_writes"])
        self.changes.write()

    def written(self, answer: Answer) -> Answer:
        self.write()
        return answer
