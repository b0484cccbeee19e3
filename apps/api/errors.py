"""Turns refusals into `{"code", "detail"}`."""

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from apps.accounts.authentication import log_denial
from apps.accounts.refusals import note_refusal
from apps.api.http import json_answer
from apps.core.errors import Forbidden, NotFound, Problem, TooLarge, TryLater, Unauthenticated
from apps.core.inputs import first_problem
from apps.core.scope import tenant_scope


def answer_refusals(api: NinjaAPI) -> None:
    for kind in (Problem, ValidationError, HttpError, RequestDataTooBig, TooManyFieldsSent):
        api.add_exception_handler(kind, _answer)


def _answer(request: HttpRequest, error: object) -> HttpResponse:
    problem = _as_problem(error)
    note_refusal(problem.code)
    actor = getattr(request, "auth", None)
    if actor and (isinstance(problem, Forbidden) or problem.code == "other_subject"):
        with tenant_scope(actor.tenant_id):
            log_denial(actor, problem.code)
    response = json_answer({"code": problem.code, "detail": problem.detail}, problem.status)
    if isinstance(problem, TryLater):
        response["Retry-After"] = str(problem.retry_after)
    if isinstance(problem, Unauthenticated):
        response["WWW-Authenticate"] = "Bearer"
    return response


def _as_problem(error: object) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, HttpError) and isinstance(error.__cause__, Problem):  # ninja wraps the parser's
        return error.__cause__
    if isinstance(error, ValidationError):
        first = error.errors[0]
        source, *place = first["loc"]
        if source == "path" and first["type"] == "uuid_parsing":
            return NotFound("There is nothing with this id.")
        # In a body, ninja puts the name of the view's argument first.
        return first_problem([{**first, "loc": place[1:] if source == "body" else place}])
    if isinstance(error, RequestDataTooBig):
        return TooLarge(f"The body may take at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.")
    if isinstance(error, TooManyFieldsSent):
        return TooLarge("The query string has too many fields.")
    return Problem("body: Send valid JSON in UTF-8", code="bad_json")
