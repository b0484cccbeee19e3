"""Tells the server's log of refused requests, most of which belong to no tenant and so to no audit log."""

import logging
import threading
import time
from collections import Counter

QUIET_SECONDS = 60

logger = logging.getLogger(__name__)
_lock = threading.Lock()
_untold: Counter[str] = Counter()
_quiet_until: dict[str, float] = {}


def note_refusal(code: str) -> None:
    """At most a line a minute for each code, so that nobody can fill the disk."""
    with _lock:
        _untold[code] += 1
        now = time.monotonic()
        if now < _quiet_until.get(code, now):
            return
        _quiet_until[code] = now + QUIET_SECONDS
        times = _untold.pop(code)
    logger.info("Refused as %s: %d since this process last said so.", code, times)
