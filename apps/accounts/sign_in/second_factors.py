"""Keeps authenticator secrets and recovery seeds encrypted under the secret key."""

import logging
import secrets
from base64 import b32encode, urlsafe_b64encode
from contextlib import suppress

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.stages import AuthenticateStage
from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from apps.accounts.models import User

logger = logging.getLogger(__name__)


class MfaAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            logger.error(
                "A second factor was stored under another secret key. Run `reset_mfa` for its account."
            )
            return b32encode(secrets.token_bytes(20)).decode()  # no code matches it


class AskForCode(AuthenticateStage):  # type: ignore[misc]
    def is_resumable(self, request: HttpRequest) -> bool:
        """After `reset_mfa`, the sign-in page and the code's page would send a browser to each other."""
        return has_second_factor(self.login.user)


def count_unreadable() -> int:
    """Accounts whose second factor was stored under a secret key that this server does not have."""
    unreadable = 0
    for authenticator in Authenticator.objects.filter(type=Authenticator.Type.TOTP):
        try:
            _cipher().decrypt(authenticator.data["secret"])
        except InvalidToken:
            unreadable += 1
    return unreadable


def has_second_factor(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists())


@transaction.atomic
def move_to_current_key() -> None:
    """During a rotation of the secret key, so that its fallback can go."""
    if not settings.SECRET_KEY_FALLBACKS:
        return
    for authenticator in Authenticator.objects.select_for_update():
        for name in authenticator.data.keys() & {"secret", "seed"}:
            with suppress(InvalidToken):
                authenticator.data[name] = _cipher().rotate(authenticator.data[name]).decode()
        authenticator.save(update_fields=["data"])


def _cipher() -> MultiFernet:
    secret_keys = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = [salted_hmac("second factors", "", each, algorithm="sha256").digest() for each in secret_keys]
    return MultiFernet([Fernet(urlsafe_b64encode(key)) for key in keys])
