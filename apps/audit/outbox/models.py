from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.core.ids import new_id
from apps.core.isolation import isolated_by_subject, isolated_by_tenant


class Endpoint(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id)
    tenant_id = models.UUIDField(db_index=True)
    name = models.CharField(max_length=100)
    url = models.TextField()
    types = ArrayField(models.TextField())
    enabled = models.BooleanField(default=True)
    removed = models.BooleanField(default=False)  # the emptied row stays, for the receipts that name it
    secret = models.TextField()
    old_secret = models.TextField(blank=True)
    old_secret_until = models.DateTimeField(null=True)
    subject_key = models.TextField()  # outlasts rotations, so that the receiver's index of digests does
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolated_by_tenant()]


class Delivery(models.Model):
    """One event for one endpoint: the outbox while it is pending, and then the delivery log."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")

    id = models.UUIDField(primary_key=True, default=new_id)
    tenant_id = models.UUIDField()
    endpoint = models.ForeignKey(
        Endpoint, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    type = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    subject_id = models.UUIDField(null=True)
    receipt_id = models.UUIDField(null=True)  # of the deletion or erasure that it announces
    data = models.JSONField(default=dict)

    status = models.TextField(choices=Status, default=Status.PENDING)
    attempts = models.IntegerField(default=0)
    due_at = models.DateTimeField(null=True, default=timezone.now)  # set while it is pending
    attempted_at = models.DateTimeField(null=True)
    result = models.TextField(blank=True)  # an HTTP status or a code; never what the endpoint said

    class Meta:
        verbose_name_plural = "deliveries"
        constraints = [isolated_by_subject()]
        indexes = [
            models.Index(fields=["tenant_id", "at"], name="delivery_by_time"),
            models.Index(
                fields=["tenant_id", "at"],
                condition=models.Q(receipt_id__isnull=True),
                name="delivery_to_trim",
            ),
            models.Index(fields=["subject_id"], name="delivery_by_subject"),
            models.Index(
                fields=["endpoint", "due_at"], condition=models.Q(due_at__isnull=False), name="delivery_due"
            ),
            models.Index(
                fields=["receipt_id"],
                condition=models.Q(receipt_id__isnull=False),
                name="delivery_by_receipt",
            ),
        ]
