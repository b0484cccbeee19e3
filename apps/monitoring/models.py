from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import TenantRow
from apps.core.isolation import isolated_by_subject, isolated_by_tenant


class Bucket(TenantRow):
    """A quarter of an hour's totals. `figures.measures` says what each one counts."""

    start = models.DateTimeField()

    requests = models.FloatField(default=0)
    recalls = models.FloatField(default=0)
    recall_ms = models.FloatField(default=0)
    hits = models.FloatField(default=0)
    abstentions = models.FloatField(default=0)
    stale = models.FloatField(default=0)
    recalled = models.FloatField(default=0)
    dropped = models.FloatField(default=0)
    conflicts = models.FloatField(default=0)
    memory_tokens = models.FloatField(default=0)
    document_tokens = models.FloatField(default=0)
    saved = models.FloatField(default=0)
    held = models.FloatField(default=0)
    rejected = models.FloatField(default=0)
    denied = models.FloatField(default=0)

    use_reports = models.FloatField(default=0)
    uses = models.FloatField(default=0)
    citation_reports = models.FloatField(default=0)
    citations = models.FloatField(default=0)
    claim_reports = models.FloatField(default=0)
    uncited_claims = models.FloatField(default=0)
    cache_reports = models.FloatField(default=0)
    cache_hits = models.FloatField(default=0)
    tasks = models.FloatField(default=0)
    successes = models.FloatField(default=0)
    cost_reports = models.FloatField(default=0)
    cost = models.FloatField(default=0)
    timed_successes = models.FloatField(default=0)
    success_ms = models.FloatField(default=0)

    corrections = models.FloatField(default=0)
    deletions = models.FloatField(default=0)
    erasures = models.FloatField(default=0)

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant", "start"], name="one_bucket_for_a_time"),
        ]


class RollupProgress(TenantRow):
    """The buckets hold what happened before `until`; the logs are read for the rest."""

    until = models.DateTimeField()

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant"], name="one_rollup_for_a_tenant"),
        ]


class Recount(TenantRow):
    """Asks for a bucket to be added up again. Each late report adds its own, so none can be overlooked."""

    start = models.DateTimeField()

    class Meta:
        constraints = [isolated_by_tenant()]


class Alert(TenantRow):
    class Kind(models.TextChoices):
        WRITE_SPIKE = "write_spike", _("Spike in writes")
        REJECTION_SPIKE = "rejection_spike", _("Spike in rejections")
        REJECTION_COLLAPSE = "rejection_collapse", _("Collapse in rejections")
        STALE_SPIKE = "stale_spike", _("Spike in stale memories")
        SWEEP_OVERDUE = "sweep_overdue", _("The sweep is overdue")
        GOLDEN_FAILING = "golden_failing", _("Golden cases are failing")
        REEMBEDDING = "reembedding", _("Re-embedding is unfinished")

    kind = models.TextField(choices=Kind)
    figures = models.JSONField(default=dict)  # the numbers behind it, as last seen
    raised_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(
                fields=["tenant", "kind"],
                condition=models.Q(resolved_at=None),
                name="one_open_alert_of_a_kind",
            ),
        ]
        indexes = [models.Index(fields=["tenant", "raised_at"], name="alert_by_tenant")]


class RootCause(models.TextChoices):
    CURRENCY_FILTER = "currency_filter", _("Currency filter")
    RANKING = "ranking", _("Ranking")
    CONFLICT_PRECEDENCE = "conflict_precedence", _("Conflict precedence")
    MISSING_LIFETIME = "missing_lifetime", _("Missing lifetime")
    POLLUTION = "pollution", _("Pollution")


class Incident(TenantRow):
    """It holds no text, and so has a number in place of a title."""

    number = models.PositiveIntegerField()
    request_id = models.UUIDField(null=True)
    opened_at = models.DateTimeField(default=timezone.now)
    diagnosed_at = models.DateTimeField(null=True)
    corrected_at = models.DateTimeField(null=True)
    prevented_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    root_cause = models.TextField(choices=RootCause, blank=True)

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant", "number"], name="one_incident_for_a_number"),
        ]


class Containment(TenantRow):
    """One choice of memories to revoke: a preview, until it is confirmed. A source's id is never kept."""

    class By(models.TextChoices):
        MEMORY = "memory", _("One memory")
        SOURCE = "source", _("One source")
        API_KEY = "api_key", _("One API key")
        TIME = "time", _("A time range")

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="containments")
    by = models.TextField(choices=By)
    api_key_id = models.UUIDField(null=True)
    since = models.DateTimeField(null=True)
    until = models.DateTimeField(null=True)
    matched = models.IntegerField(default=0)
    subjects = models.IntegerField(default=0)
    revoked = models.IntegerField(default=0)
    previewed_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolated_by_tenant()]


class Suspect(TenantRow):
    """A memory that a preview matched. A preview locks no subject, so there is no foreign key to one."""

    class State(models.TextChoices):
        WAITING = "waiting"
        REVOKED = "revoked"
        SPARED = "spared"  # reworded, or ended in some other way, since the preview

    containment = models.ForeignKey(Containment, models.CASCADE, db_index=False, related_name="+")
    subject_id = models.UUIDField(db_index=True)
    memory_id = models.UUIDField(db_index=True)
    gist = models.BinaryField(null=True)  # of the words that were previewed; kept only while it waits
    state = models.TextField(choices=State, default=State.WAITING)
    replacement_id = models.UUIDField(null=True)

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [models.Index(fields=["containment", "state", "subject_id"], name="suspect_by_containment")]


class Note(TenantRow):
    """An admin's words. Those about a subject go with that subject, and with the memory they discuss."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="notes")
    subject_id = models.UUIDField(null=True, db_index=True)
    memory_id = models.UUIDField(null=True, db_index=True)
    text = models.TextField()
    written_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolated_by_subject()]


class GoldenCase(TenantRow):
    """Has either invented `memories`, or a subject and the ids of real ones. It never copies a memory."""

    class Verdict(models.TextChoices):
        PASSED = "passed", _("Passes")
        FAILED = "failed", _("Fails")
        SKIPPED = "skipped", _("Out of date")  # the real memory that it expects is no longer in use

    name = models.TextField(blank=True)
    query = models.TextField()
    scope = models.TextField(blank=True)
    limit = models.PositiveSmallIntegerField()
    memories = models.JSONField(default=list)
    subject_id = models.UUIDField(null=True, db_index=True)
    wanted_id = models.UUIDField(null=True, db_index=True)
    unwanted_id = models.UUIDField(null=True, db_index=True)
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="golden_cases")
    created_at = models.DateTimeField(default=timezone.now)

    verdict = models.TextField(choices=Verdict, blank=True)
    placings = models.JSONField(default=list)
    ran_at = models.DateTimeField(null=True)
    ran_under = models.TextField(blank=True)  # a digest of the policy, the weights and the model

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [models.Index(fields=["tenant", "created_at"], name="golden_case_by_tenant")]
