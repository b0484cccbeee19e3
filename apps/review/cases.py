"""Opens and closes cases."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.accounts.subjects import lock_subject
from apps.audit import events
from apps.policy.models import Action
from apps.records.models import Memory, Status
from apps.review.models import Case, CaseStatus

TIME_TO_ANSWER = timedelta(days=14)

_HIGH_RISK = {"access", "possibly_secret", "possibly_identifier", "possibly_override"}
_MEDIUM_RISK = {"health", "legal", "financial", "third_party", "possibly_special", "untrusted_source"}


def risk_of(reasons: Collection[str], approvals_needed: int) -> int:
    """3 if a wrong approval could let somebody in, 2 if it could expose or mislead somebody, else 1."""
    if approvals_needed > 1 or _HIGH_RISK.intersection(reasons):
        return 3
    return 2 if _MEDIUM_RISK.intersection(reasons) else 1


def approvals_for(action: str) -> int:
    return 2 if action == Action.REVIEW_TWO else 1


def deadline_of(memory: Memory) -> datetime | None:
    return memory.answer_by and min(memory.answer_by, memory.expires_at)


def new_case(proposer: Actor, memory: Memory, approvals_needed: int) -> Case:
    return Case(
        tenant_id=memory.tenant_id,
        subject_id=memory.subject_id,
        memory_id=memory.id,
        category=memory.category,
        reasons=memory.reasons,
        risk=risk_of(memory.reasons, approvals_needed),
        approvals_needed=approvals_needed,
        proposer=proposer.api_key_id or proposer.id,
        proposer_person=proposer.person,
        deadline=deadline_of(memory),
    )


def close_cases(actor: Actor, memory_ids: Collection[UUID], status: CaseStatus) -> int:
    """Closes, undecided, whatever cases are open on these memories. The caller holds the subjects' locks."""
    cases = Case.objects.filter(memory__in=memory_ids, status=CaseStatus.OPEN)
    closed = list(cases.values_list("id", "subject_id"))
    if closed:
        cases.update(status=status, closed_at=timezone.now(), leased_to=None)
        events.store(
            [events.event(actor, f"case.{status}", subject_id, case_id) for case_id, subject_id in closed]
        )
    return len(closed)


def lapsed_appeals() -> QuerySet[Case]:
    """Nobody decided them, so the rejection stands and its text gets no grace period."""
    return Case.objects.filter(appealed=True, status=CaseStatus.LAPSED)


def wake_dormant_writes(subject: Subject) -> None:
    """The subject is active: held rows of a bulk import now join the queue, and their time starts to run."""
    if not subject.has_dormant_writes or not lock_subject(subject):
        return
    now = timezone.now()
    deadline = now + TIME_TO_ANSWER
    Memory.objects.filter(subject=subject, status=Status.PENDING, answer_by=None).update(answer_by=deadline)
    dormant = Case.objects.filter(subject=subject, status=CaseStatus.OPEN, deadline=None)
    dormant.update(deadline=deadline, opened_at=now)
    subject.has_dormant_writes = False
    subject.save(update_fields=["has_dormant_writes"])
    subject.refresh_from_db(fields=["revision", "epoch"])
