"""Housekeeping in each process that serves requests or jobs."""

import threading
import time
from contextlib import suppress

from django.db import Error, connection

from apps.records.index_cache import drop_removed
from memory_console.serving import heap

EVERY_SECONDS = 10


def keep_tidy() -> None:
    """Call it after the fork."""
    threading.Thread(target=_tidy_for_ever, name="tidy", daemon=True).start()


def _tidy_for_ever() -> None:
    while True:
        time.sleep(EVERY_SECONDS)
        with suppress(Error):  # the database is away; the next round tries again
            drop_removed()
        connection.close()
        heap.trim()
