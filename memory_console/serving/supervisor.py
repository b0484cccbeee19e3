"""Keeps the web server, the cluster and the embedded database running."""

import logging
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from django.conf import settings

from apps.audit.keeping import SERVING_APPLICATION_NAME
from memory_console.errors import StartupError
from memory_console.postgres.embedded import EmbeddedServer
from memory_console.serving.address import Address
from memory_console.serving.child import Child
from memory_console.serving.stand_in import standing_in

logger = logging.getLogger(__name__)

GRACE_SECONDS = 10
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def exit_on_signal() -> None:
    """Turns a request to stop into an exception, so that every clean-up on the way out runs."""

    def stop(*_: object) -> NoReturn:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit

    for number in STOP_SIGNALS:
        signal.signal(number, stop)


def fetch_model() -> None:
    if status := Child("memory_console.serving.model", [], {}).wait():
        # The child has printed the sentence.
        raise SystemExit(status)


@contextmanager
def running_children(address: Address, *, workers: int, threads: int, backlog: int) -> Iterator[list[Child]]:
    """Enters once requests are being served."""
    environment = {
        # glibc would give each thread a heap of its own, and each heap keeps its peak size.
        "MALLOC_ARENA_MAX": "2",
        "PGAPPNAME": SERVING_APPLICATION_NAME,
        "MEMORY_CONSOLE_ALLOWED_HOSTS": ",".join([*settings.ALLOWED_HOSTS, address.host]),
    }
    address.check_free()
    web_arguments = [str(value) for value in (address.ip, address.port, workers, threads, backlog)]
    web = Child("memory_console.serving.web", web_arguments, environment)
    children = [web]
    try:
        while not address.is_healthy():
            if not web.is_running():
                raise StartupError("The web server did not start: the lines above say what to fix.")
            time.sleep(0.05)
        children.append(Child("memory_console.serving.cluster", [], environment))
        with standing_in(address):
            yield children
    finally:
        for child in children:
            child.ask_to_stop()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in children:
            child.finish(deadline)


def supervise(children: Sequence[Child], database: EmbeddedServer | None) -> NoReturn:
    while True:
        time.sleep(0.25)
        for child in children:
            child.revive()
        try:
            if database:
                database.revive()
        except StartupError as error:
            logger.error("%s", error)
            time.sleep(5)
