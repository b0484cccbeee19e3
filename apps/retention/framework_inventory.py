"""The tables that Django and its extensions bring along."""

from typing import Any

from allauth.account.models import EmailAddress, EmailConfirmation
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from allauth.usersessions.models import UserSession
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model
from django.utils.translation import gettext_lazy as _
from django_q.models import OrmQ, Schedule, Task

from apps.core.inventory import Holding, OnErasure
from apps.retention.models import CacheEntry

_OPERATOR = _("Only the operator, in the database")
_BOOKKEEPING: tuple[tuple[Any, list[type[Model]]], ...] = (
    (_("When recurring jobs next run"), [Schedule]),
    (
        _("The framework's description of the schema"),
        [ContentType, Permission, MigrationRecorder.Migration],
    ),
    (
        _("Unused, and empty"),
        [Group, Group.permissions.through, EmailConfirmation, SocialApp, SocialToken],
    ),
)

FRAMEWORK_HOLDINGS = (
    *(
        Holding(
            store=store,
            model=model,
            what=what,
            retention=retention,
            access=_OPERATOR,
            deletion_owner=_("The sweep"),
            on_erasure=OnErasure.UNLINKED,
        )
        for store, model, what, retention in (
            ("sessions", Session, _("Staff sign-ins and panel visits, as ids"), _("Until they expire")),
            ("cache", CacheEntry, _("Counters that limit attempts"), _("Until they expire")),
            (
                "queued_tasks",
                OrmQ,
                _("Background tasks that wait, with ids as arguments"),
                _("Until they run"),
            ),
            ("failed_tasks", Task, _("Background tasks that failed, with ids as arguments"), _("30 days")),
        )
    ),
    *(
        Holding(
            store=store,
            model=model,
            what=what,
            retention=_("As long as the staff account"),
            access=_("The staff member"),
            deletion_owner=_("The staff member, and the operator"),
        )
        for store, model, what in (
            ("staff_emails", EmailAddress, _("Staff members' email addresses")),
            ("staff_authenticators", Authenticator, _("Staff members' second factors")),
            ("staff_identities", SocialAccount, _("Hashes of staff members' ids at the sign-in provider")),
        )
    ),
    Holding(
        store="staff_sessions",
        model=UserSession,
        what=_("The network address and browser of each staff sign-in"),
        retention=_("Until the sign-in ends"),
        access=_("The staff member"),
        deletion_owner=_("The sweep"),
    ),
    *(
        Holding(
            store=model._meta.db_table,
            model=model,
            what=what,
            retention=_("As long as the service runs"),
            access=_OPERATOR,
            deletion_owner=_("The operator"),
        )
        for what, models in _BOOKKEEPING
        for model in models
    ),
)
