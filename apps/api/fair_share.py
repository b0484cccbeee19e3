"""Keeps one tenant from taking all of a web process's threads."""

import threading
import time
from collections import deque
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.core.signals import request_finished
from django.dispatch import receiver
from django.http import HttpRequest

from apps.core.errors import TooMany

LARGE_BODY_BYTES = 32_768
SLOW_SECONDS = 1
THREADS_KEPT_FREE = 2
RECENT_REQUESTS = 500
FLOOD_SHARE = 0.9


class _Running(NamedTuple):
    tenant_id: UUID
    slow_from: float


_lock = threading.Lock()
_running: dict[int, _Running] = {}  # by thread
_recent: deque[UUID] = deque(maxlen=RECENT_REQUESTS)


def take_turn(request: HttpRequest, tenant_id: UUID) -> None:
    """Refuses at once, which empties the queue that other tenants' requests are waiting in."""
    now = time.monotonic()
    size = request.META.get("CONTENT_LENGTH") or "0"
    large = not size.isdecimal() or int(size) > LARGE_BODY_BYTES
    most = max(1, settings.WEB_THREADS - THREADS_KEPT_FREE)
    with _lock:
        _recent.append(tenant_id)
        own = [each for each in _running.values() if each.tenant_id == tenant_id]
        if len(own) >= most and (sum(each.slow_from <= now for each in own) >= most or _floods(tenant_id)):
            raise TooMany("This tenant has too many requests under way.", code="busy", retry_after=1)
        _running[threading.get_ident()] = _Running(tenant_id, now if large else now + SLOW_SECONDS)


def _floods(tenant_id: UUID) -> bool:
    """A tenant that is alone, or one of several equals, may use every thread."""
    return FLOOD_SHARE * len(_recent) <= _recent.count(tenant_id) < len(_recent) == RECENT_REQUESTS


@receiver(request_finished)
def _end_turn(**_: Any) -> None:
    with _lock:
        _running.pop(threading.get_ident(), None)
