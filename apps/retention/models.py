from datetime import timedelta
from uuid import uuid4

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import TenantRow
from apps.core.isolation import isolated_by_tenant


class Receipt(TenantRow):
    """Proof of a deletion. It names no subject, and keeps the request's reference only as a keyed digest:
    a reference may be a name, and would tie the audit log's random reference to the person again."""

    class Kind(models.TextChoices):
        ERASURE = "erasure", _("Erasure")
        DELETION = "deletion", _("Deletion")

    kind = models.TextField(choices=Kind)
    actor_kind = models.TextField()
    requested_at = models.DateTimeField()
    completed_at = models.DateTimeField()
    counts = models.JSONField()
    beyond_reach = models.JSONField()
    signature = models.JSONField()
    reference_digest = models.BinaryField(null=True)
    signature_with_reference = models.JSONField(null=True)

    reference = ""  # known only while somebody who has given it is being answered

    class Meta:
        constraints = [isolated_by_tenant()]
        indexes = [
            models.Index(fields=["tenant", "completed_at"], name="receipt_by_time"),
            models.Index(
                fields=["reference_digest"],
                condition=models.Q(reference_digest__isnull=False),
                name="receipt_by_reference",
            ),
        ]


class SweepRun(TenantRow):
    """What one sweep did for one tenant. Each batch adds its counts in the transaction that does the work."""

    class Outcome(models.TextChoices):
        DONE = "done", _("Done")
        OUT_OF_TIME = "out_of_time", _("Left to the next run")
        FAILED = "failed", _("Failed")

    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)  # unset while it runs, and after a crash
    by_hand = models.BooleanField(default=False)
    outcome = models.TextField(choices=Outcome, blank=True)
    counts = models.JSONField(default=dict)
    lateness = models.DurationField(default=timedelta)  # how long the oldest personal text had been due

    class Meta:
        constraints = [isolated_by_tenant()]
        indexes = [
            models.Index(fields=["tenant", "started_at"], name="run_by_time"),
            models.Index(
                fields=["tenant", "finished_at"], condition=models.Q(outcome="done"), name="run_done"
            ),
            models.Index(fields=["tenant"], condition=models.Q(counts={}, by_hand=False), name="run_idle"),
        ]


class PolicyChange(TenantRow):
    """A change of a category that has yet to reach all that is stored. Subjects are visited by id."""

    category = models.TextField()
    reached = models.UUIDField(null=True)
    due_at = models.DateTimeField(default=timezone.now)
    second_pass = models.BooleanField(default=False)

    class Meta:
        constraints = [isolated_by_tenant()]


class Backup(models.Model):
    """A backup holds whatever was deleted after it was started, until the operator reports it destroyed."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    started_at = models.DateTimeField(default=timezone.now)
    path = models.TextField(blank=True)
    destroyed_at = models.DateTimeField(null=True)


class Scrub(models.Model):
    """It covers whatever was deleted before it started."""

    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField()
    tables = models.IntegerField()
    longest_pause = models.FloatField()  # seconds
    left = models.JSONField(default=dict)  # what it could not do: a sentence for each code


class CacheEntry(models.Model):
    """The table of Django's database cache, which has no model of its own to list in the inventory."""

    cache_key = models.CharField(primary_key=True, max_length=255)
    expires = models.DateTimeField()

    class Meta:
        managed = False
        db_table = "django_cache"
