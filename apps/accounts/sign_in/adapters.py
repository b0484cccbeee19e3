from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.usersessions.adapter import DefaultUserSessionsAdapter
from allauth.usersessions.models import UserSession
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.sign_in.events import record_for_account
from apps.accounts.sign_in.sessions import seconds_signed_in
from apps.core.links import public_url

_UNSAID = {"account/messages/logged_in.txt"}
_OWN_STAGES = {"allauth.mfa.stages.AuthenticateStage": "apps.accounts.sign_in.second_factors.AskForCode"}


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def is_ajax(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *rest: Any, **more: Any
    ) -> None:
        if message_template not in _UNSAID:
            super().add_message(request, level, message_template, *rest, **more)

    def get_login_stages(self) -> list[str]:
        return [_OWN_STAGES.get(stage, stage) for stage in super().get_login_stages()]

    def get_reset_password_from_key_url(self, key: str) -> str:
        user, _dash, secret = key.partition("-")
        return public_url(self.request, reverse("account_reset_password_from_key", args=[user, secret]))

    def is_reauthentication_required(self, **arguments: Any) -> bool:
        """A sign-in of a moment ago is proof enough."""
        fresh = seconds_signed_in(self.request) < app_settings.REAUTHENTICATION_TIMEOUT
        return not fresh and bool(super().is_reauthentication_required(**arguments))

    def get_reauthentication_methods(self, user: User) -> list[dict[str, str]]:
        methods: list[dict[str, str]] = super().get_reauthentication_methods(user)
        if settings.OIDC_ISSUER and not methods:
            url = reverse("openid_connect_login", args=["sso"])
            return [{"id": "provider", "description": _("Sign in again"), "url": url}]
        return methods


class SessionsAdapter(DefaultUserSessionsAdapter):  # type: ignore[misc]
    def end_sessions(self, sessions: list[UserSession]) -> None:
        super().end_sessions(sessions)
        if sessions:
            record_for_account(sessions[0].user, "staff.signed_out", other_sessions=len(sessions))
