"""Audits what happens to a sign-in, in each tenant that it opens. allauth reports these only as signals."""

from functools import partial
from typing import Any

from allauth.account import signals as account_signals
from allauth.account.authentication import get_authentication_records
from allauth.mfa import signals as mfa_signals
from django.contrib.auth import signals as auth_signals
from django.dispatch import receiver
from django.http import HttpRequest

from apps.accounts.actors import as_staff, as_system
from apps.accounts.models import User
from apps.accounts.refusals import note_refusal
from apps.accounts.sign_in import sessions
from apps.accounts.staff import memberships_of
from apps.audit import events
from apps.core.scope import system_scope


def record_for_account(user: User, action: str, *, by_user: bool = True, **details: object) -> None:
    with system_scope():
        for member in memberships_of(user):
            actor = as_staff(member.tenant, member) if by_user else as_system(member.tenant)
            events.record(actor, action, None, user.id, **details)


@receiver(auth_signals.user_logged_in)
def _start_session(request: HttpRequest, **_: Any) -> None:
    sessions.note_sign_in(request)


@receiver(account_signals.user_logged_in)
def _signed_in(request: HttpRequest, user: User, **_: Any) -> None:
    methods = {each["method"] for each in get_authentication_records(request, user)}
    record_for_account(user, "staff.signed_in", methods=sorted(methods))


@receiver(auth_signals.user_login_failed)
def _wrong_password(credentials: dict[str, str], **_: Any) -> None:
    note_refusal("sign_in_failed")
    # An unknown address belongs to no tenant, and may be a mistyped password.
    if user := User.objects.filter(email=credentials.get("email", "").lower()).first():
        record_for_account(user, "staff.sign_in_failed", by_user=False, method="password")


@receiver([mfa_signals.authenticator_used, mfa_signals.authenticator_added])
def _proved_second_factor(request: HttpRequest, user: User, **_: Any) -> None:
    sessions.note_second_factor(request, user)


def _record(action: str, details: dict[str, Any], user: User | None, **_: Any) -> None:
    if user:
        record_for_account(user, action, **details)


for _signal, _action, _details in (
    (auth_signals.user_logged_out, "staff.signed_out", {}),
    (account_signals.password_set, "staff.password_changed", {}),
    (account_signals.password_changed, "staff.password_changed", {}),
    (account_signals.password_reset, "staff.password_reset", {}),
    (mfa_signals.authentication_failed, "staff.sign_in_failed", {"by_user": False, "method": "mfa"}),
    (mfa_signals.authenticator_added, "staff.mfa_added", {}),
    (mfa_signals.authenticator_removed, "staff.mfa_removed", {}),
    (mfa_signals.authenticator_reset, "staff.recovery_codes_renewed", {}),
):
    _signal.connect(partial(_record, _action, _details), weak=False)
