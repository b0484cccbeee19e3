from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.accounts.models import SubjectRow
from apps.core.isolation import isolated_by_subject
from apps.records.models import memory_reference


class CaseStatus(models.TextChoices):
    OPEN = "open"
    APPROVED = "approved"
    REJECTED = "rejected"
    LAPSED = "lapsed"
    WITHDRAWN = "withdrawn"


class Case(SubjectRow):
    """A held write that waits for reviewers."""

    memory = memory_reference()
    status = models.TextField(choices=CaseStatus, default=CaseStatus.OPEN)
    version = models.PositiveIntegerField(default=1)
    category = models.TextField()
    reasons = ArrayField(models.TextField(), default=list)
    risk = models.PositiveSmallIntegerField()
    approvals_needed = models.PositiveSmallIntegerField()

    proposer = models.UUIDField(null=True)  # the API key, staff member or subject that wrote it
    proposer_person = models.UUIDField(null=True)  # whom that API key counts as

    opened_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True)  # unset while dormant, which keeps it out of the queue
    closed_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            isolated_by_subject(),
            models.UniqueConstraint(
                fields=["memory"],
                condition=models.Q(status=CaseStatus.OPEN),
                name="one_open_case_for_a_memory",
            ),
        ]
        indexes = [models.Index(fields=["subject"], name="case_by_subject")]
