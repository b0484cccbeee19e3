from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import SubjectRow
from apps.core.isolation import isolated_by_subject
from apps.records.models import memory_reference
from apps.review.grounds import Ground


class CaseStatus(models.TextChoices):
    OPEN = "open"
    APPROVED = "approved"
    REJECTED = "rejected"
    LAPSED = "lapsed"
    WITHDRAWN = "withdrawn"


def _people() -> ArrayField[list[UUID], list[UUID]]:
    return ArrayField(models.UUIDField(), default=list)


class Case(SubjectRow):
    """A held write that waits for reviewers. An appeal opens the same case again."""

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

    approvers = _people()  # of this version
    lifetime_days = models.PositiveIntegerField(null=True)  # as a reviewer shortened it
    escalated = models.BooleanField(default=False)
    seen_by = _people()
    skipped_by = _people()
    leased_to = models.UUIDField(null=True)
    leased_until = models.DateTimeField(null=True)

    rejected_by = models.UUIDField(null=True)
    ground = models.TextField(choices=Ground, blank=True)
    sentence = models.TextField(blank=True)  # for the subject, in place of the ground's own
    appeal_until = models.DateTimeField(null=True)  # unset when there can be no appeal
    appealed = models.BooleanField(default=False)
    statement = models.TextField(blank=True)  # the subject's, with the appeal

    class Meta:
        constraints = [
            isolated_by_subject(),
            models.UniqueConstraint(
                fields=["memory"],
                condition=models.Q(status=CaseStatus.OPEN),
                name="one_open_case_for_a_memory",
            ),
        ]
        indexes = [
            models.Index(fields=["subject"], name="case_by_subject"),
            models.Index(
                fields=["tenant", "-risk", "opened_at", "id"],
                condition=models.Q(status=CaseStatus.OPEN, deadline__isnull=False),
                name="case_queue",
            ),
            models.Index(
                fields=["leased_to"], condition=models.Q(leased_to__isnull=False), name="case_by_lease"
            ),
        ]

    @property
    def lease_holder(self) -> UUID | None:
        return self.leased_to if self.leased_until and self.leased_until > timezone.now() else None


class Vote(SubjectRow):
    """What one person did with one version of a case, and their note for other reviewers."""

    class Kind(models.TextChoices):
        APPROVED = "approved", _("Approved")
        EDITED = "edited", _("Changed and approved")
        REJECTED = "rejected", _("Rejected")
        ESCALATED = "escalated", _("Escalated")

    memory = memory_reference()
    case_id = models.UUIDField()
    version = models.PositiveIntegerField()
    person = models.UUIDField(null=True)
    kind = models.TextField(choices=Kind)
    note = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [models.Index(fields=["subject"], name="vote_by_subject")]
