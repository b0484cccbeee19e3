from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from apps.accounts.models import TenantRow
from apps.core.isolation import isolated_by_tenant
from apps.records.models import Searchable


class Document(TenantRow):
    """One version of a named document. It is current from `effective_at` until the next version's."""

    name = models.TextField()
    version = models.PositiveIntegerField()
    content = models.TextField()
    topic = models.TextField(blank=True)
    authority = models.FloatField(default=0)
    groups = ArrayField(models.TextField(), default=list)  # empty: for everybody
    effective_at = models.DateTimeField()
    valid_until = models.DateTimeField(null=True)
    chunk_count = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant", "name", "version"], name="one_document_for_a_version"),
        ]
        indexes = [models.Index(fields=["tenant", "topic"], name="document_by_topic")]

    @property
    def state(self) -> str:
        now = timezone.now()
        if self.valid_until and self.valid_until <= max(now, self.effective_at):
            return "replaced"
        return "current" if self.effective_at <= now else "scheduled"


class Chunk(TenantRow, Searchable):
    """A passage of one version. It repeats what search filters by, so that an index reads one table."""

    document = models.ForeignKey(Document, models.DO_NOTHING, related_name="+")
    audience = models.TextField()
    authority = models.FloatField()
    observed_at = models.DateTimeField()
    valid_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolated_by_tenant()]
        indexes = [models.Index(fields=["tenant", "revision"], name="chunk_by_revision")]


class Dispute(TenantRow):
    """Two documents that give different answers on one topic."""

    class Settled(models.TextChoices):
        BY_AUTHORITY = "authority"
        BY_REVIEW = "review"

    earlier = models.ForeignKey(Document, models.DO_NOTHING, related_name="+")
    later = models.ForeignKey(Document, models.DO_NOTHING, related_name="+")
    settled = models.TextField(choices=Settled, blank=True)
    winner_id = models.UUIDField(null=True)  # settled without one: both stand
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolated_by_tenant()]

    @property
    def sides(self) -> tuple[Document, Document]:
        return self.earlier, self.later

    @property
    def winner(self) -> Document | None:
        return next((side for side in self.sides if side.id == self.winner_id), None)
