"""The web server's main process. It loads the application, and its workers share that copy."""

import os
import signal
import sys
from importlib import import_module

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import WorkerProcess

from memory_console.serving.child import obey_supervisor


def main(address: str, port: int, workers: int, threads: int, backlog: int) -> None:
    obey_supervisor(stop=lambda: os.kill(os.getpid(), signal.SIGTERM))
    os.environ["MEMORY_CONSOLE_THREADS"] = str(threads)
    wsgi = import_module("memory_console.wsgi")
    # granian has no option for this. A spawned worker would take 100 MB more, and seconds to start.
    WorkerProcess._spawn_method = "fork"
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
    ).serve(target_loader=wsgi.in_worker, wrap_loader=False)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
