"""What a subject is told about reviewers' decisions."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import Subject
from apps.records.models import SEARCH_DATA, EndReason, Memory
from apps.review.grounds import NEVER_KEPT, SENTENCES, Ground
from apps.review.models import Case, CaseStatus

MAX_REJECTIONS_SHOWN = 100


@dataclass(frozen=True, slots=True)
class Rejection:
    memory: Memory
    sentence: str
    at: datetime
    appeal_until: datetime | None  # unset when it cannot be appealed
    appealed: bool  # the appeal was turned down too
    text_removed: bool  # the memory's content is only a placeholder

    @property
    def can_appeal(self) -> bool:
        return self.appeal_until is not None


def rejected_cases(subject: Subject) -> QuerySet[Case]:
    cases = Case.objects.filter(
        subject=subject,
        status=CaseStatus.REJECTED,
        memory__end_reason=EndReason.REJECTED,
        memory__purge_at__gt=timezone.now(),
    )
    return cases.select_related("memory").defer(*(f"memory__{name}" for name in SEARCH_DATA))


def rejections_of(subject: Subject) -> list[Rejection]:
    """The latest first, for as long as an appeal window lasts. Call inside the subject's scope."""
    cases = rejected_cases(subject).order_by("-closed_at")[:MAX_REJECTIONS_SHOWN]
    return [rejection_in(case) for case in cases]


def rejection_in(case: Case) -> Rejection:
    assert case.closed_at is not None
    until = case.appeal_until and min(case.appeal_until, case.memory.expires_at)
    return Rejection(
        memory=case.memory,
        sentence=sentence_of(case),
        at=case.closed_at,
        appeal_until=until if until and until > timezone.now() else None,
        appealed=case.appealed,
        text_removed=is_final(case),
    )


def sentence_of(case: Case) -> str:
    return case.sentence or str(SENTENCES[Ground(case.ground)])


def is_final(case: Case) -> bool:
    return case.appealed or case.ground in NEVER_KEPT
