"""The panel's own session, so that a visit and a staff sign-in in one browser know nothing of each other."""

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponseBase

from apps.core.middleware import Handler

COOKIE_NAME = f"{settings.COOKIE_PREFIX}_visit"
APP_COOKIE_NAME = f"{settings.COOKIE_PREFIX}_app"


def panel_session(get_response: Handler) -> Handler:
    """Goes right after Django's session middleware, and stands in for its session under /panel/."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/panel/"):
            return get_response(request)
        sent_key = request.COOKIES.get(COOKIE_NAME)
        staff_session, session = request.session, SessionStore(sent_key)
        request.session = session
        response = get_response(request)
        request.session = staff_session
        if session.modified and not session.is_empty():
            session.save()
        # A key that has merely run out stays: a late answer to an old tab must not clear a newer cookie.
        if session.session_key and session.session_key != sent_key:
            response.set_cookie(
                COOKIE_NAME,
                session.session_key,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Lax",
            )
        return response

    return middleware


def remember_app(response: HttpResponseBase, app_url: str) -> None:
    """Outlives the visit and its session, so that the page which says so can lead back to the app."""
    response.set_signed_cookie(
        APP_COOKIE_NAME,
        app_url,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def last_app(request: HttpRequest) -> str:
    return request.get_signed_cookie(APP_COOKIE_NAME, default="") or ""
