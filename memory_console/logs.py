"""Keeps personal text out of the server's log: it names routes and code, never URLs or values."""

import logging
import traceback
from typing import Any

from django.core.exceptions import DisallowedHost


def describe_failure(error: BaseException) -> str:
    """A traceback without the exceptions' messages, which may quote a row or a request."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return "\nwhich led to\n".join(_describe(link) for link in reversed(chain))


def _describe(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__module__}.{type(error).__qualname__}"


class TextFreeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: "
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, DisallowedHost):
            return f"{line}Refused a request for another host name: set MEMORY_CONSOLE_URL to serve under it."
        if record.name.startswith("_granian"):
            # It reports a streamed response that failed with the whole exception as text.
            return line + record.getMessage().partition("\n")[0]
        line += _request_summary(record) if hasattr(record, "request") else record.getMessage()
        return f"{line}\n{describe_failure(error)}" if error else line


def _request_summary(record: Any) -> str:
    """Django's own message holds the path, and some paths hold a token."""
    match = getattr(record.request, "resolver_match", None)
    route = f"/{match.route}" if match else "(no route)"
    return f"{getattr(record, 'status_code', '')} {getattr(record.request, 'method', '')} {route}"
