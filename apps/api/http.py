"""What every route shares: the caller, and JSON answers."""

from typing import Annotated, Any

import orjson
from django.http import HttpRequest, HttpResponse
from django.utils.functional import Promise
from ninja import Query
from ninja.security import HttpBearer
from typing_extensions import TypedDict

from apps.accounts.actors import Actor
from apps.accounts.authentication import authenticate
from apps.api.fair_share import take_turn
from apps.core.inputs import OutsideId

SubjectInQuery = Annotated[OutsideId | None, Query(description="Required, except with a subject token.")]


class ApiRequest(HttpRequest):
    auth: Actor


class Credential(HttpBearer):
    def __call__(self, request: HttpRequest) -> Actor:
        # The base class would first copy every header into a case-blind mapping.
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        return self.authenticate(request, secret.strip() if scheme.lower() == self.openapi_scheme else "")

    def authenticate(self, request: HttpRequest, token: str) -> Actor:
        actor = authenticate(token)
        take_turn(request, actor.tenant_id)
        return actor


class Error(TypedDict):
    code: str
    detail: str


def answers(shape: Any) -> dict[Any, Any]:
    """A route's `response`, for the OpenAPI document."""
    return {200: shape, frozenset({400, 401, 403, 404, 409, 413, 422, 429, 503}): Error}


def json_answer(body: object, status: int = 200) -> HttpResponse:
    """Skips ninja's second validation of what we have just built."""
    content = orjson.dumps(body, default=_translated, option=orjson.OPT_UTC_Z)
    return HttpResponse(content, status=status, content_type="application/json")


def _translated(value: object) -> str:
    if isinstance(value, Promise):
        return str(value)
    raise TypeError(type(value).__name__)
