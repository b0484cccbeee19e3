"""The web server's main process. Only its workers load Django."""

import os
import signal
import sys

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from memory_console.serving.child import obey_supervisor


def main(address: str, port: int, workers: int, threads: int, backlog: int) -> None:
    obey_supervisor(stop=lambda: os.kill(os.getpid(), signal.SIGTERM))
    os.environ["MEMORY_CONSOLE_THREADS"] = str(threads)
    Granian(
        "memory_console.wsgi:application",
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        address=address,
        port=port,
        workers=workers,
        blocking_threads=threads,
        # A thread's database connection and prepared statements end with it.
        blocking_threads_idle_timeout=600,
        backpressure=backlog,
        # Its 503 would carry no Retry-After.
        backpressure_response=429,
        respawn_failed_workers=True,
        respawn_interval=0.1,
        workers_kill_timeout=8,
        log_level=LogLevels.error,
    ).serve()


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
