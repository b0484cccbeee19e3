"""What a caller is told when a request fails on our side."""

import sys

import psycopg
from django import db
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults

PATHS_FOR_PROGRAMS = ("/api/", "/mem0/", "/healthz", "/metrics")
RETRY_AFTER_SECONDS = 2

_PASSING_FAULTS = (db.OperationalError, db.InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)
_OUTAGE = "The database is not available at the moment. Try again shortly."


def is_for_programs(request: HttpRequest) -> bool:
    return request.path_info.startswith(PATHS_FOR_PROGRAMS)


def error_answer(status: int, code: str, detail: str) -> HttpResponse:
    return JsonResponse({"code": code, "detail": detail}, status=status)


def outage_answer(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """A 503 if the error says that the database could not do the work just now."""
    if not isinstance(error, _PASSING_FAULTS):
        return None
    if isinstance(error.__cause__, psycopg.errors.ProgramLimitExceeded):
        return None  # Trying again would not help.
    if is_for_programs(request):
        response = error_answer(503, "unavailable", _OUTAGE)
    else:
        response = HttpResponse(_OUTAGE, status=503, content_type="text/plain; charset=utf-8")
    response.headers["Retry-After"] = str(RETRY_AFTER_SECONDS)
    response.headers["Cache-Control"] = "no-store"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, which also gets what middleware raises (saving a session, for one)."""
    if answer := outage_answer(request, sys.exception()):
        return answer
    if is_for_programs(request):
        return error_answer(500, "server_error", "The request failed on the server; its log says where.")
    return defaults.server_error(request)
