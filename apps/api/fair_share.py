"""Keeps one tenant from taking all of a web process's threads.

Requests wait for a thread in one queue, whoever sent them. Refusing quickly is what empties it.
"""

import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.core.signals import request_finished
from django.dispatch import receiver
from django.http import HttpRequest

from apps.accounts.authentication import secret_digest
from apps.core.errors import TooMany

LARGE_BODY_BYTES = 32_768
SLOW_SECONDS = 1
THREADS_KEPT_FREE = 2
# Threads share one interpreter, so more at once would finish no sooner, and would slow all else.
SLOW_AT_ONCE_IN_COMPANY = 2
COMPANY_SECONDS = 3
RECENT_REQUESTS = 40
FLOOD_SHARE = 0.9
CREDENTIALS_REMEMBERED = 10_000


class _Running(NamedTuple):
    tenant_id: UUID
    slow_from: float


class _Turns:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.running: dict[int, _Running] = {}  # by thread
        self.refused: dict[bytes, UUID] = {}  # the tenants of credentials, by digest
        self._recent: deque[UUID] = deque(maxlen=RECENT_REQUESTS)
        self._noted_at = self._company_until = 0.0

    def note(self, tenant_id: UUID) -> None:
        now = time.monotonic()
        if now - self._noted_at > COMPANY_SECONDS:
            self._recent.clear()
        if self._recent and self._recent[-1] != tenant_id:
            self._company_until = now + COMPANY_SECONDS
        self._noted_at = now
        self._recent.append(tenant_id)

    def is_over_share(self, tenant_id: UUID, *, large: bool) -> bool:
        """With quick requests, a tenant that is alone, or one of several equals, may use every thread."""
        now, most = time.monotonic(), max(1, settings.WEB_THREADS - THREADS_KEPT_FREE)
        own = [each for each in self.running.values() if each.tenant_id == tenant_id]
        slow = sum(each.slow_from <= now for each in own)
        if slow >= most:
            return True
        if now >= self._company_until:
            return False
        if large and slow >= SLOW_AT_ONCE_IN_COMPANY:
            return True
        floods = self._recent.count(tenant_id) >= FLOOD_SHARE * RECENT_REQUESTS
        return floods and 2 * len(own) >= settings.WEB_THREADS


_turns = _Turns()


def take_turn(request: HttpRequest, tenant_id: UUID) -> None:
    large = _is_large(request.META)
    with _turns.lock:
        _turns.note(tenant_id)
        if _turns.is_over_share(tenant_id, large=large):
            if len(_turns.refused) >= CREDENTIALS_REMEMBERED:
                _turns.refused.clear()
            _turns.refused[_credential(request.META)] = tenant_id
            raise _busy()
        slow_from = time.monotonic() + (0 if large else SLOW_SECONDS)
        _turns.running[threading.get_ident()] = _Running(tenant_id, slow_from)


def early_refusal(environ: Mapping[str, Any]) -> TooMany | None:
    """A credential that was refused before is refused again without Django or the database."""
    if not _turns.refused or not (tenant_id := _turns.refused.get(_credential(environ))):
        return None
    with _turns.lock:
        if not _turns.is_over_share(tenant_id, large=_is_large(environ)):
            return None
        _turns.note(tenant_id)
    return _busy()


def _busy() -> TooMany:
    return TooMany("This tenant has too many requests under way.", code="busy", retry_after=1)


def _credential(environ: Mapping[str, Any]) -> bytes:
    return secret_digest(environ.get("HTTP_AUTHORIZATION", ""))


def _is_large(environ: Mapping[str, Any]) -> bool:
    size = environ.get("CONTENT_LENGTH") or "0"
    return not size.isdecimal() or int(size) > LARGE_BODY_BYTES


@receiver(request_finished)
def _end_turn(**_: Any) -> None:
    with _turns.lock:
        _turns.running.pop(threading.get_ident(), None)
