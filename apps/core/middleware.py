"""What every page needs: the reader's time zone, no caching, and messages that survive htmx."""

from collections.abc import Callable
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.cache import patch_vary_headers

type Handler = Callable[[HttpRequest], HttpResponseBase]

SWAPPED_STATUSES = {200, 422}
NAVIGATING_HEADERS = ("HX-Redirect", "HX-Refresh", "HX-Location")


def _is_html(response: HttpResponseBase) -> bool:
    return response.get("Content-Type", "").startswith("text/html")


def reader_timezone(get_response: Handler) -> Handler:
    """Show times in the zone that app.js put in a cookie."""
    zones = available_timezones()

    def middleware(request: HttpRequest) -> HttpResponseBase:
        zone = request.COOKIES.get(f"{settings.COOKIE_PREFIX}_timezone")
        if zone not in zones:
            return get_response(request)
        with timezone.override(zone):
            return get_response(request)

    return middleware


def no_store(get_response: Handler) -> Handler:
    """Keep pages and downloads out of every cache, unless the response has its own rule."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        if _is_html(response):
            patch_vary_headers(response, ["HX-Request"])
        return response

    return middleware


def htmx_messages(get_response: Handler) -> Handler:
    """Append waiting messages to an htmx fragment, as an out-of-band swap into the live region."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if (
            "HX-Request" in request.headers
            # A poll must not take a message that is meant for the next page.
            and "X-Background" not in request.headers
            and isinstance(response, HttpResponse)
            and response.status_code in SWAPPED_STATUSES
            and _is_html(response)
            and not any(header in response for header in NAVIGATING_HEADERS)
        ):
            messages = get_messages(request)
            if messages and not getattr(messages, "used", False):
                response.write(
                    render_to_string("components/messages_out_of_band.html", {"messages": messages})
                )
        return response

    return middleware
