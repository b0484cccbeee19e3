from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.accounts.models import SubjectRow
from apps.core.isolation import isolated_by_subject


class JobStatus(models.TextChoices):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"


class Job(SubjectRow):
    """The extraction of some turns. It holds ids and codes, never text."""

    thread = models.BinaryField()  # the conversation's keyed digest: its jobs run in order
    turn_ids = ArrayField(models.UUIDField(), default=list)
    takes_a_note = models.BooleanField(default=False)  # its one turn may itself be the fact
    status = models.TextField(choices=JobStatus, default=JobStatus.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    run_after = models.DateTimeField(default=timezone.now)  # the end of a lease, or of a wait for a retry
    error = models.TextField(blank=True)
    results = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    # Who sent the turns. They are the proposer of whatever is held, and so cannot approve it.
    sender_kind = models.TextField()
    sender_id = models.UUIDField(null=True)
    sender_person = models.UUIDField(null=True)
    api_key_id = models.UUIDField(null=True)

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [
            models.Index(fields=["subject", "status"], name="job_by_subject"),
            models.Index(fields=["status", "run_after"], name="job_due"),
        ]


class Reflected(SubjectRow):
    """How far reflection has got with a subject."""

    revision = models.BigIntegerField()

    class Meta:
        constraints = [
            isolated_by_subject(),
            models.UniqueConstraint(fields=["subject"], name="one_reflection_mark"),
        ]
