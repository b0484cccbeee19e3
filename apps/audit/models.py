"""Text-free records of what happened. They hold plain ids, so that they outlive what they describe."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.audit.chain import models as chain_models  # noqa: F401
from apps.audit.outbox import models as outbox_models  # noqa: F401
from apps.core.ids import new_id
from apps.core.isolation import isolated_by_subject


class Event(models.Model):
    id = models.BigAutoField(primary_key=True)
    at = models.DateTimeField(default=timezone.now)
    tenant_id = models.UUIDField()
    action = models.TextField()
    actor_kind = models.TextField()
    actor_id = models.UUIDField(null=True)
    subject_id = models.UUIDField(null=True)
    object_id = models.UUIDField(null=True)
    details = models.JSONField(default=dict)

    announced = False  # whether storing it also queues webhooks

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [
            models.Index(fields=["tenant_id", "at"], name="event_by_tenant"),
            models.Index(fields=["subject_id", "at"], name="event_by_subject"),
            models.Index(
                fields=["tenant_id", "at"],
                condition=models.Q(action__in=["case.approved", "case.rejected"]),
                name="event_decisions",
            ),
        ]


class Request(models.Model):
    """One row for a request: its recall log, its telemetry, and when a memory was last used."""

    class Kind(models.TextChoices):
        RECALL = "recall"
        LOOKUP = "lookup"
        CONTEXT = "context"
        WRITE = "write"
        DENIED = "denied"

    id = models.UUIDField(primary_key=True, default=new_id)
    at = models.DateTimeField(default=timezone.now)
    tenant_id = models.UUIDField()
    subject_id = models.UUIDField(null=True)
    api_key_id = models.UUIDField(null=True)
    kind = models.TextField(choices=Kind)
    duration_ms = models.FloatField(default=0)

    returned = ArrayField(models.UUIDField(), default=list)
    trace = models.JSONField(default=dict)
    abstained = models.BooleanField(default=False)
    tokens = models.JSONField(default=dict)  # by source: memories, documents, history...
    dropped = models.IntegerField(default=0)
    stale = models.IntegerField(default=0)
    conflicts = models.IntegerField(default=0)
    saved = models.IntegerField(default=0)
    held = models.IntegerField(default=0)
    rejected = models.IntegerField(default=0)
    report = models.JSONField(null=True)  # what the app adds later: see monitoring.telemetry

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [
            models.Index(fields=["tenant_id", "at"], name="request_by_tenant"),
            models.Index(fields=["subject_id", "at"], name="request_by_subject"),
        ]
