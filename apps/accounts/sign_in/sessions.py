"""What a browser's session has proved, and for how long that counts."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from apps.accounts.models import User
from apps.core.middleware import Handler

_SIGNED_IN_AT = "signed_in_at"
_SECOND_FACTOR_OF = "second_factor_of"
_WORTH_A_WRITE = timedelta(minutes=1)


def note_sign_in(request: HttpRequest) -> None:
    request.session[_SIGNED_IN_AT] = timezone.now().timestamp()


def seconds_signed_in(request: HttpRequest) -> float:
    return timezone.now().timestamp() - float(request.session.get(_SIGNED_IN_AT, 0))


def expire_when_idle(get_response: Handler) -> Handler:
    """What a person asks for puts off the end of their sign-in, up to its longest life. A poll does not."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if request.user.is_authenticated and "X-Background" not in request.headers:
            left = min(settings.IDLE_SECONDS, settings.SESSION_COOKIE_AGE - seconds_signed_in(request))
            end = timezone.now() + timedelta(seconds=left)
            if abs(end - request.session.get_expiry_date()) > _WORTH_A_WRITE:
                request.session.set_expiry(end)
        return response

    return middleware


def note_second_factor(request: HttpRequest, user: User) -> None:
    request.session[_SECOND_FACTOR_OF] = str(user.id)


def used_second_factor(request: HttpRequest, user: User) -> bool:
    return request.session.get(_SECOND_FACTOR_OF) == str(user.id)
