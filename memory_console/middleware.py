from typing import cast

from django.conf import settings
from django.core.handlers.exception import convert_exception_to_response
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.urls import ResolverMatch, get_resolver
from django.utils import translation
from django.utils.translation import gettext as _

from apps.core.middleware import Handler
from apps.panel.pages import current_visitor
from memory_console.failures import error_answer, is_for_programs, outage_answer

MAX_BODY_OF_A_STRANGER = 64 * 1024
# It lets the page of the API's reference load its own files.
_API_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"


def small_bodies_for_strangers(get_response: Handler) -> Handler:
    """The CSRF check parses a form before any view has asked who sent it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        large = int(request.META.get("CONTENT_LENGTH") or 0) > MAX_BODY_OF_A_STRANGER
        if large and not (request.user.is_authenticated or current_visitor(request)):
            refusal = _("This is too much to send without signing in. Sign in, and then send it again.")
            return HttpResponse(refusal, status=413, content_type="text/plain; charset=utf-8")
        return get_response(request)

    return middleware


class ApiShortcut:
    """Sends programs' requests straight to their view. They carry a bearer token, so they need none of the
    middleware below this one, which is for browsers."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response
        self._fixed_routes: dict[str, ResolverMatch] = {}
        # Here, so that the answer to a failure gets the headers too.
        self.answer = cast(Handler, convert_exception_to_response(self._call_view))
        self.headers = {
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            "Content-Security-Policy": _API_POLICY,
        }
        if seconds := settings.SECURE_HSTS_SECONDS:
            # The same as for pages, since a browser keeps the one that it saw last.
            self.headers["Strict-Transport-Security"] = f"max-age={seconds}; includeSubDomains; preload"

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not is_for_programs(request):
            return self.get_response(request)
        # The thread still has the language of the last browser that it served.
        translation.deactivate()
        response = self.answer(request)
        for name, value in self.headers.items():
            response.headers.setdefault(name, value)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        return outage_answer(request, error)

    def _resolve(self, path: str) -> ResolverMatch:
        match = self._fixed_routes.get(path) or get_resolver().resolve(path)
        if not match.kwargs:
            self._fixed_routes[path] = match
        return match

    def _call_view(self, request: HttpRequest) -> HttpResponseBase:
        try:
            match = request.resolver_match = self._resolve(request.path_info)
            response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
        except Http404:
            return error_answer(404, "not_found", "There is no such route.")
        except Exception as error:
            if answer := outage_answer(request, error):
                return answer
            raise
        if isinstance(response, HttpResponseNotAllowed):
            allowed = response["Allow"]
            response = error_answer(405, "method_not_allowed", f"This route takes only {allowed}.")
            response["Allow"] = allowed
        return response
