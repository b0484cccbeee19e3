"""A supervised program with all its descendants, seen from both sides.

The supervisor holds the child's standard input. A byte on it asks the child to stop; its end, which the
kernel brings about even if the supervisor is killed, makes the child kill its whole process group.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 10


class Child:
    def __init__(self, module: str, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.module = module
        self._command = [sys.executable, "-P", "-m", module, *arguments]
        self._environment = {**os.environ, **environment, "PYTHONPATH": os.pathsep.join(sys.path)}
        self._start()

    def is_running(self) -> bool:
        return self._process.poll() is None

    def wait(self) -> int:
        with self._lifeline:
            return self._process.wait()

    def revive(self) -> None:
        """Restarts a child that has died, but not in a tight loop if it keeps dying."""
        if self.is_running():
            return
        self._kill()
        if time.monotonic() >= self._next_start:
            logger.error("%s ended with status %s; restarting it", self.module, self._process.returncode)
            self._start(pause=self._next_pause())

    def ask_to_stop(self) -> None:
        with suppress(BrokenPipeError):
            if not self._lifeline.closed:
                self._lifeline.write(b".")

    def finish(self, deadline: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0, deadline - time.monotonic()))
        self._kill()
        self._process.wait()

    def _start(self, pause: float = 0.5) -> None:
        self._process = subprocess.Popen(
            self._command, env=self._environment, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
        )
        assert self._process.stdin
        self._lifeline = self._process.stdin
        self._pause = pause
        self._next_start = time.monotonic() + pause

    def _next_pause(self) -> float:
        ran_well = time.monotonic() > self._next_start + LONGEST_PAUSE_SECONDS
        return 0.5 if ran_well else min(2 * self._pause, LONGEST_PAUSE_SECONDS)

    def _kill(self) -> None:
        # Only once: when the group is empty, its id may be given to another.
        if not self._lifeline.closed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._lifeline.close()


def obey_supervisor(stop: Callable[[], object]) -> None:
    def listen() -> None:
        while os.read(0, 1):
            stop()
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
