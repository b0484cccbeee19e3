"""A supervised fork of `serve`, with all its descendants. Forks share the loaded code and model.

The supervisor holds the child's standard input. A byte on it asks the child to stop; its end, which the
kernel brings about even if the supervisor is killed, makes the child kill its whole process group.
"""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from django.db import connections

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 10
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Child:
    """Make and revive it only in a process with one thread: a fork keeps other threads' locks for ever."""

    def __init__(self, name: str, work: Callable[[], object]) -> None:
        self.name = name
        self._work = work
        self._start()

    def is_running(self) -> bool:
        return self._reap(os.WNOHANG) is None

    def wait(self) -> int | None:
        with self._lifeline:
            return self._reap(0)

    def revive(self) -> None:
        """Restarts a child that has died, but not in a tight loop if it keeps dying."""
        if self.is_running():
            return
        self._kill()
        if time.monotonic() >= self._next_start:
            logger.error("The %s process ended with status %s; restarting it", self.name, self._status)
            self._start(pause=self._next_pause())

    def ask_to_stop(self) -> None:
        with suppress(BrokenPipeError):
            if not self._lifeline.closed:
                self._lifeline.write(b".")

    def finish(self, deadline: float) -> None:
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(0.02)
        self._kill()
        self._reap(0)

    def _start(self, pause: float = 0.5) -> None:
        connections.close_all()
        sys.stdout.flush()
        listening, holding = os.pipe()
        self._status: int | None = None
        # Until the fork has dropped the supervisor's handlers, they would run its clean-up there.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        self._pid = os.fork()
        if not self._pid:
            self._live(listening)
        os.close(listening)
        self._lifeline = os.fdopen(holding, "wb", buffering=0)
        self._pause = pause
        self._next_start = time.monotonic() + pause
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def _live(self, lifeline: int) -> NoReturn:
        status = 1
        try:
            os.setsid()
            os.dup2(lifeline, 0)
            # Among them are the supervisor's locks, and its ends of the lifelines.
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))
            Path("/proc/self/comm").write_text(f"memory-{self.name}")
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            self._work()
            status = 0
        except SystemExit as stop:
            status = 1 if stop.code else 0
        except BaseException:
            logger.exception("The %s process failed", self.name)
        finally:
            os._exit(status)

    def _reap(self, options: int) -> int | None:
        if self._status is None:
            ended, status = os.waitpid(self._pid, options)
            self._status = os.waitstatus_to_exitcode(status) if ended else None
        return self._status

    def _next_pause(self) -> float:
        ran_well = time.monotonic() > self._next_start + LONGEST_PAUSE_SECONDS
        return 0.5 if ran_well else min(2 * self._pause, LONGEST_PAUSE_SECONDS)

    def _kill(self) -> None:
        # Only once: when the group is empty, its id may be given to another.
        if not self._lifeline.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL)
            self._lifeline.close()


def obey_supervisor(stop: Callable[[], object]) -> None:
    def listen() -> None:
        while os.read(0, 1):
            stop()
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
