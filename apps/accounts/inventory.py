from django.utils.translation import gettext_lazy as _

from apps.accounts import models
from apps.core.inventory import Holding, OnErasure

HOLDINGS = (
    Holding(
        store="settings",
        model=models.Subject,
        subject_column="id",
        what=_(
            "The app's id for a subject, and their settings. Erasure keeps a keyed digest and the switches."
        ),
        retention=_("Until erasure"),
        access=_("The subject, the app, admins and privacy officers"),
        deletion_owner=_("Erasure"),
        on_erasure=OnErasure.DELETED,
        exported=(
            "external_id",
            "created_at",
            "last_visit_at",
            "memory_enabled",
            "paused_categories",
            "blocked_topics",
            "max_lifetime_days",
        ),
    ),
    Holding(
        store="subject_tokens",
        model=models.SubjectToken,
        what=_("Hashes of subject tokens and panel links"),
        retention=_("Until they expire"),
        access=_("The subject sees their names"),
        deletion_owner=_("The sweep, and erasure"),
        on_erasure=OnErasure.DELETED,
        exported=("purpose", "name", "created_at", "expires_at", "revoked_at", "last_used_at"),
    ),
    Holding(
        store="staff_looks",
        model=models.StaffLook,
        what=_("The reasons that staff gave for reading a subject's data"),
        retention=_("As long as the audit log"),
        access=_("The subject, admins and privacy officers"),
        deletion_owner=_("The sweep, and erasure"),
        on_erasure=OnErasure.DELETED,
        exported=("at", "reason"),
    ),
    *(
        Holding(
            store=store,
            model=model,
            what=what,
            retention=_("As long as the service runs"),
            access=_("Admins"),
            deletion_owner=_("Admins"),
        )
        for store, model, what in (
            ("tenants", models.Tenant, _("Tenants and their settings")),
            ("staff", models.User, _("Staff members' email addresses and password hashes")),
            ("memberships", models.Membership, _("Staff members' roles")),
            ("invitations", models.Invitation, _("Invited email addresses, and hashes of their links")),
            ("api_keys", models.ApiKey, _("Hashes of API keys")),
            ("setup_links", models.SetupLink, _("Hashes of the links that create the first admin")),
        )
    ),
)
