import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from pgvector.django import HalfVectorField

from apps.accounts.models import SubjectRow
from apps.core.embedding import Vectors
from apps.core.isolation import isolated_by_subject
from apps.core.text import REMOVED
from apps.records.passages import says_something

SEARCH_DATA = ("embedding", "terms")


class Layer(models.TextChoices):
    MEMORIES = "memories"
    SUMMARIES = "summaries"
    DOCUMENTS = "documents"
    TURNS = "turns"


class Status(models.TextChoices):
    PENDING = "pending"
    ACTIVE = "active"
    PAUSED = "paused"
    SUPERSEDED = "superseded"
    REVOKED = "revoked"


LIVE = (Status.ACTIVE, Status.PAUSED)


class SourceKind(models.TextChoices):
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"
    DOCUMENT = "document"
    APP = "app"
    IMPORT = "import"


FIRST_HAND = (SourceKind.USER, SourceKind.APP)
UNTRUSTED = (SourceKind.TOOL, SourceKind.DOCUMENT)


class Awaiting(models.TextChoices):
    SUBJECT = "subject"
    REVIEW = "review"


class EndReason(models.TextChoices):
    EXPIRED = "expired"
    LAPSED = "lapsed"  # held, and nobody answered in time
    REJECTED = "rejected"  # by a reviewer
    WITHDRAWN = "withdrawn"
    INCIDENT = "incident"


class WithoutSearchData[Row: models.Model](models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().defer(*SEARCH_DATA)


class Searchable(models.Model):
    """A text, and what `search_data.describe` derives from it."""

    content = models.TextField()
    embedding = HalfVectorField(null=True)
    embedded_by = models.IntegerField(default=0)  # which model; vectors of two models are never compared
    terms = models.BinaryField(default=bytes)
    mentions_from = models.DateField(null=True)
    mentions_until = models.DateField(null=True)
    revision = models.BigIntegerField(default=0)  # set by a trigger

    objects = WithoutSearchData()

    class Meta:
        abstract = True

    @property
    def searched_text(self) -> str:
        return self.content

    @property
    def vector(self) -> Vectors:
        return np.asarray(self.embedding, np.float32)


class Memory(SubjectRow, Searchable):
    """A fact, or a line of a summary. An earlier version is a row of its own, with status `superseded`."""

    layer = models.TextField(choices=Layer, default=Layer.MEMORIES)
    gist = models.BinaryField()
    category = models.TextField()
    key = models.TextField(blank=True)
    scope = models.TextField(blank=True)
    metadata = models.JSONField(default=dict)
    confidence = models.FloatField(default=1)
    importance = models.FloatField(default=0.5)
    confirmed = models.BooleanField(default=False)

    source_kind = models.TextField(choices=SourceKind)
    source_id = models.TextField()
    seen_sources = ArrayField(models.BigIntegerField(), default=list)  # tells a retry from a renewal
    api_key_id = models.UUIDField(null=True)

    status = models.TextField(choices=Status)
    awaiting = models.TextField(choices=Awaiting, blank=True)
    reasons = ArrayField(models.TextField(), default=list)  # why it was held
    approved = models.BooleanField(default=False)  # reviewers have let these words in
    supersedes = ArrayField(models.UUIDField(), default=list)  # what its writer asked it to replace
    stays_paused = models.BooleanField(default=False)  # a held edit of a paused memory
    superseded_by = models.UUIDField(null=True)
    end_reason = models.TextField(choices=EndReason, blank=True)

    observed_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    renewed_at = models.DateTimeField()  # its lifetime runs from here
    requested_expiry = models.DateTimeField(null=True)
    expires_at = models.DateTimeField()
    answer_by = models.DateTimeField(null=True)  # when it lapses if still held; unset while dormant
    outdated_at = models.DateTimeField(null=True)  # when it lost to live state, or was reported outdated
    valid_until = models.DateTimeField(null=True)  # when its successor was observed
    ended_at = models.DateTimeField(null=True)
    purge_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "memories"
        constraints = [
            isolated_by_subject(),
            models.UniqueConstraint(
                fields=["subject", "key", "scope"],
                condition=models.Q(status__in=LIVE) & ~models.Q(key=""),
                name="one_live_value_for_a_key",
            ),
            models.CheckConstraint(
                condition=models.Q(status=Status.PENDING, awaiting__in=Awaiting.values)
                | (~models.Q(status=Status.PENDING) & models.Q(awaiting="")),
                name="only_held_memories_wait",
            ),
        ]
        indexes = [
            models.Index(fields=["subject", "revision"], name="memory_by_revision"),
            models.Index(fields=["gist"], name="memory_by_gist"),
            models.Index(
                fields=["subject", "source_id", "observed_at"],
                condition=models.Q(layer=Layer.SUMMARIES),
                name="memory_summary_lines",
            ),
            models.Index(
                fields=["superseded_by"],
                condition=models.Q(superseded_by__isnull=False),
                name="memory_history",
            ),
            models.Index(
                fields=["tenant", "expires_at"],
                condition=models.Q(purge_at__isnull=True),
                name="memory_expiry",
            ),
            models.Index(
                fields=["tenant", "answer_by"],
                condition=models.Q(answer_by__isnull=False),
                name="memory_lapse",
            ),
            models.Index(
                fields=["tenant", "purge_at"], condition=models.Q(purge_at__isnull=False), name="memory_purge"
            ),
        ]

    @property
    def is_live(self) -> bool:
        return self.status in LIVE and self.expires_at > timezone.now()


def memory_reference() -> models.ForeignKey[Memory, Memory]:
    """For a row that falls with a memory. Deletion finds such rows through the inventory, a table at a time,
    which is several times quicker than a constraint that is checked for each row."""
    return models.ForeignKey(Memory, models.DO_NOTHING, db_constraint=False, related_name="+")


class Conflict(SubjectRow):
    """Two memories that cannot both be right. The subject is asked which is."""

    older = memory_reference()
    newer = memory_reference()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [models.Index(fields=["subject"], name="conflict_by_subject")]


class Standing(models.IntegerChoices):
    """How directly a write comes from the subject."""

    REPLAYED = 1  # an import
    INFERRED = 2  # extraction, an assistant, a tool or a document
    STATED = 3  # the app says that the subject said it
    TYPED = 4  # the subject, in the panel


class Tombstone(SubjectRow):
    """The keyed digest of something deleted. It keeps out the same thing from writes up to a standing."""

    digest = models.BinaryField()
    blocks_up_to = models.SmallIntegerField(choices=Standing)

    class Meta:
        constraints = [
            isolated_by_subject(),
            models.UniqueConstraint(fields=["subject", "digest"], name="one_tombstone_for_a_digest"),
        ]


class Frame(models.TextChoices):
    """How a turn's last words are meant. It is read before masking, which removes the words that tell."""

    SINCERE = ""
    SUPPOSING = "supposing"  # until the end of the turn
    ROLE_PLAY = "role_play"  # until it is called off


class Turn(SubjectRow, Searchable):
    """One message of a conversation, with whatever the policy refuses masked."""

    conversation = models.TextField()
    outside_id = models.TextField()
    position = models.IntegerField()  # counts up within the conversation
    role = models.TextField()
    relayed = models.BooleanField(default=False)  # a subject token sent it, so its role is only a claim
    speaker = models.TextField(blank=True)
    scope = models.TextField(blank=True)
    digest = models.BinaryField(default=bytes)  # of the turn as it was sent; its tombstone
    frame = models.TextField(choices=Frame, blank=True)
    awaits_extraction = models.BooleanField(default=False)
    fact_metadata = models.JSONField(default=dict)  # for the facts in it; emptied once they are extracted
    fact_expiry = models.DateTimeField(null=True)
    observed_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            isolated_by_subject(),
            models.UniqueConstraint(
                fields=["subject", "conversation", "outside_id"], name="one_turn_for_an_id"
            ),
        ]
        indexes = [
            models.Index(fields=["subject", "revision"], name="turn_by_revision"),
            models.Index(fields=["subject", "conversation", "position"], name="turn_by_position"),
            models.Index(fields=["tenant", "expires_at"], name="turn_expiry"),
        ]

    @property
    def searched_text(self) -> str:
        """Empty for a turn that has no words left."""
        if not says_something(self.content):
            return ""
        content = self.content.replace(REMOVED, " ")
        return f"{self.speaker}: {content}" if self.speaker else content


class Citation(SubjectRow):
    """What a memory rests on: the characters from `start` to `end` of a turn, or another memory."""

    memory = memory_reference()
    turn = models.ForeignKey(Turn, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    start = models.IntegerField(default=0)
    end = models.IntegerField(default=0)
    cited = models.ForeignKey(Memory, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [models.Index(fields=["subject"], name="citation_by_subject")]


class EmbeddingModel(models.Model):
    """One row: the model in use, and whether every stored vector is by it yet."""

    number = models.IntegerField()
    complete = models.BooleanField()
