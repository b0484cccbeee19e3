"""What a browser's session has proved, and for how long that counts."""

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from apps.accounts.models import User

_SIGNED_IN_AT = "signed_in_at"
_SECOND_FACTOR_OF = "second_factor_of"


def note_sign_in(request: HttpRequest) -> None:
    request.session[_SIGNED_IN_AT] = timezone.now().timestamp()


def seconds_signed_in(request: HttpRequest) -> float:
    return timezone.now().timestamp() - float(request.session.get(_SIGNED_IN_AT, 0))


def has_run_out(request: HttpRequest) -> bool:
    """Django's own expiry starts again whenever a session changes."""
    return seconds_signed_in(request) > settings.SESSION_COOKIE_AGE


def note_second_factor(request: HttpRequest, user: User) -> None:
    request.session[_SECOND_FACTOR_OF] = str(user.id)


def used_second_factor(request: HttpRequest, user: User) -> bool:
    return request.session.get(_SECOND_FACTOR_OF) == str(user.id)
