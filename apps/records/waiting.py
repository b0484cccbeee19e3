"""What waits for the subject's word, or for a reviewer's. Call inside the subject's scope."""

from django.db.models import QuerySet
from django.utils import timezone

from apps.accounts.models import Subject
from apps.records.access import memories_of, open_conflicts
from apps.records.models import Awaiting, Memory, Status


def held(subject: Subject, awaiting: Awaiting) -> QuerySet[Memory]:
    waiting = memories_of(subject).filter(status=Status.PENDING, awaiting=awaiting)
    return waiting.exclude(answer_by__lte=timezone.now()).order_by("-created_at", "-id")


def asked(subject: Subject) -> QuerySet[Memory]:
    """Leaves out those that are one side of a conflict, so that nothing is asked twice."""
    conflicts = open_conflicts(subject)
    return (
        held(subject, Awaiting.SUBJECT)
        .exclude(id__in=conflicts.values("older_id"))
        .exclude(id__in=conflicts.values("newer_id"))
    )


def count_questions(subject: Subject) -> int:
    return asked(subject).count() + open_conflicts(subject).count()
