import secrets
from typing import Any, ClassVar
from uuid import uuid4

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.core.ids import new_id
from apps.core.isolation import isolated_by_subject, isolated_by_tenant


def new_digest_key() -> bytes:
    return secrets.token_bytes(32)


class Tenant(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.CharField(max_length=100)
    personal = models.BooleanField(default=False)
    demo = models.BooleanField(default=False)
    requires_mfa = models.BooleanField(default=False, db_default=False)
    has_webhooks = models.BooleanField(default=False, db_default=False)  # spares each write a query
    app_url = models.URLField(blank=True)
    digest_key = models.BinaryField(default=new_digest_key)
    ranking = models.JSONField(default=dict)  # the weights that differ from the defaults
    document_revision = models.BigIntegerField(default=0)  # 0 while there has been no document
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            isolated_by_tenant("id"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(demo=False), name="one_tenant_for_a_name"
            ),
        ]


class TenantRow(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id)
    # With a constraint, every insert of every subject would share a lock on the tenant's one row.
    tenant = models.ForeignKey(
        Tenant, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )

    class Meta:
        abstract = True


class Subject(TenantRow):
    """Erasure swaps this row for a nameless one under a new id, which keeps the digest and the switches."""

    id = models.UUIDField(primary_key=True, default=uuid4)  # the random reference in audit events
    external_id = models.TextField()
    digest = models.BinaryField()
    created_at = models.DateTimeField(default=timezone.now)

    memory_enabled = models.BooleanField(default=True)
    paused_categories = ArrayField(models.TextField(), default=list)
    blocked_topics = ArrayField(models.TextField(), default=list)
    max_lifetime_days = models.PositiveIntegerField(null=True)

    has_dormant_writes = models.BooleanField(default=False)
    last_visit_at = models.DateTimeField(null=True)

    # Triggers keep these: every change to the subject's records raises the revision, and every removal
    # starts a new epoch. Never write them; save a subject with `update_fields`.
    revision = models.BigIntegerField(default=0)
    epoch = models.UUIDField(default=uuid4)

    class Meta:
        constraints = [
            isolated_by_subject("id"),
            models.UniqueConstraint(fields=["tenant", "digest"], name="one_subject_for_an_id"),
        ]


class SubjectRow(TenantRow):
    """Subclasses add `isolated_by_subject()` and an index that starts with the subject."""

    subject = models.ForeignKey(Subject, models.DO_NOTHING, db_index=False, related_name="+")

    class Meta:
        abstract = True


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> User:
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        return user


class User(AbstractBaseUser):
    """A staff member's sign-in. It belongs to no tenant; memberships do."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = EMAIL_FIELD = "email"
    objects: ClassVar[UserManager] = UserManager()


class Role(models.TextChoices):
    ADMIN = "admin", _("Admin")
    REVIEWER = "reviewer", _("Reviewer")
    PRIVACY_OFFICER = "privacy_officer", _("Privacy officer")


class Membership(TenantRow):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.TextField(choices=Role)
    is_subject = models.BooleanField(default=False, db_default=False)  # the owner of a personal tenant
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant", "user"], name="one_role_in_a_tenant"),
        ]


class Invitation(TenantRow):
    """Accepting or withdrawing it deletes it."""

    digest = models.BinaryField(unique=True)
    email = models.EmailField()
    role = models.TextField(choices=Role)
    invited_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            isolated_by_tenant(),
            models.UniqueConstraint(fields=["tenant", "email"], name="one_invitation_for_an_email"),
        ]

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Permission(models.TextChoices):
    READ = "read", _("Read")
    WRITE = "write", _("Write")
    ERASE = "erase", _("Erase")
    REVIEW = "review", _("Review")
    ADMIN = "admin", _("Admin")
    METRICS = "metrics", _("Metrics")


class Credential(TenantRow):
    digest = models.BinaryField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    drawn = models.IntegerField(default=0)  # from the rate limit, in the minute of `last_used_at`

    class Meta:
        abstract = True

    @property
    def usable(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or self.expires_at > timezone.now())


class ApiKey(Credential):
    prefix = models.TextField()
    permissions = ArrayField(models.TextField(choices=Permission))
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    original_id = models.UUIDField(null=True)  # after rotations, the first key of the line

    class Meta:
        constraints = [isolated_by_tenant()]


class SubjectToken(Credential):
    """A subject token for the API, or a link to the panel, which works once and then names its visit."""

    class Purpose(models.TextChoices):
        API = "api"
        PANEL = "panel"

    subject = models.ForeignKey(Subject, models.DO_NOTHING, related_name="+")
    purpose = models.TextField(choices=Purpose)
    api_key = models.ForeignKey(ApiKey, models.PROTECT, null=True, related_name="+")  # it falls with this key

    class Meta:
        constraints = [isolated_by_subject()]


class StaffLook(SubjectRow):
    """The reason that a staff member gave for reading a subject's text. The subject sees it."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.CharField(max_length=300)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [isolated_by_subject()]
        indexes = [models.Index(fields=["subject", "at"], name="look_by_subject")]


class SetupLink(models.Model):
    digest = models.BinaryField(unique=True)
    created_at = models.DateTimeField(default=timezone.now)
