"""The web server's main process."""

import os
import signal
from collections.abc import Callable
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import WorkerProcess

from memory_console.serving.address import Address
from memory_console.serving.child import obey_supervisor


def main(
    load_application: Callable[[], Callable[..., Any]], address: Address, workers: int, backlog: int
) -> None:
    obey_supervisor(stop=lambda: os.kill(os.getpid(), signal.SIGTERM))
    # granian has no option for this. A spawned worker would take 100 MB more, and seconds to start.
    WorkerProcess._spawn_method = "fork"
    Granian(
        "memory_console.wsgi:application",
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        address=address.ip,
        port=address.port,
        workers=workers,
        blocking_threads=settings.WEB_THREADS,
        # A thread's database connection and prepared statements end with it.
        blocking_threads_idle_timeout=600,
        backpressure=backlog,
        # Its 503 would carry no Retry-After.
        backpressure_response=429,
        respawn_failed_workers=True,
        respawn_interval=0.1,
        workers_kill_timeout=8,
        log_level=LogLevels.error,
    ).serve(target_loader=load_application, wrap_loader=False)
