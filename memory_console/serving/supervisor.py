"""Keeps the web server, the cluster, the duties and the embedded database running."""

import logging
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import NoReturn

from django.conf import settings

from apps.audit.keeping import SERVING_APPLICATION_NAME
from apps.core.embedding import embedder
from apps.core.errors import Unavailable
from memory_console.errors import StartupError
from memory_console.postgres.embedded import EmbeddedServer
from memory_console.serving import cluster, duties, heap, web
from memory_console.serving.address import Address
from memory_console.serving.child import STOP_SIGNALS, Child, obey_supervisor

logger = logging.getLogger(__name__)

GRACE_SECONDS = 10


def exit_on_signal() -> None:
    """Turns a request to stop into an exception, so that every clean-up on the way out runs."""

    def stop(*_: object) -> NoReturn:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise SystemExit

    for number in STOP_SIGNALS:
        signal.signal(number, stop)


def fetch_model() -> None:
    """In a fork, since a download starts threads."""
    if Child("model", _try_model).wait():
        raise SystemExit(1)


def _try_model() -> None:
    obey_supervisor(stop=lambda: os._exit(1))
    try:
        embedder()
    except Unavailable as error:
        print(error.detail, file=sys.stderr)
        raise SystemExit(1) from None


@contextmanager
def running_children(address: Address, *, workers: int, threads: int, backlog: int) -> Iterator[list[Child]]:
    """Enters once requests are being served."""
    # Its connections never all close, so `restore` can always tell that a node is running.
    os.environ["PGAPPNAME"] = SERVING_APPLICATION_NAME
    settings.ALLOWED_HOSTS.append(address.host)
    settings.WEB_THREADS = threads
    heap.limit_arenas()
    load_application = import_module("memory_console.wsgi").in_worker
    heap.trim()
    address.check_free()
    children = [Child("web", partial(web.main, load_application, address, workers, backlog))]
    try:
        while not address.is_healthy():
            if not children[0].is_running():
                raise StartupError("The web server did not start: the lines above say what to fix.")
            time.sleep(0.05)
        children.append(Child("duties", partial(duties.main, address)))
        children.append(Child("cluster", cluster.main))
        yield children
    finally:
        for child in reversed(children):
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
