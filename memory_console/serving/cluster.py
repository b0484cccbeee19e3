"""The django-q cluster."""

import logging
import multiprocessing
import os
import threading
import uuid
from multiprocessing.process import BaseProcess
from types import SimpleNamespace
from typing import Any

from django.conf import settings
from django.db import OperationalError
from django_q import worker
from django_q.cluster import Sentinel
from django_q.signals import post_execute_in_worker, post_spawn

from memory_console.serving.child import obey_supervisor
from memory_console.serving.tidying import keep_tidy

logger = logging.getLogger(__name__)


class Guard(Sentinel):  # type: ignore[misc]
    def reincarnate(self, process: BaseProcess) -> None:
        # A killed process may hold the lock of the queue that all of them share, so the supervisor must
        # start the whole cluster afresh.
        if (process.exitcode or 0) < 0:
            os._exit(1)
        super().reincarnate(process)


def drop_result(task: dict[str, Any], **_: Any) -> None:
    """django-q would store and log a failure with its message, which may quote personal text."""
    if not task["success"]:
        logger.error("The task %s failed", task["func"])
    task.update(result=None, success=True)


def prepare_worker(**_: Any) -> None:
    # Jobs seldom come back to a subject, so a small cache serves them.
    settings.SEARCH_CACHE_BYTES //= 8
    keep_tidy()


def main() -> None:
    multiprocessing.set_start_method("fork", force=True)
    worker.error_reporter = SimpleNamespace(report=lambda: logger.exception("A task raised an exception"))
    post_execute_in_worker.connect(drop_result)
    post_spawn.connect(prepare_worker)
    stopping = threading.Event()
    obey_supervisor(stop=stopping.set)
    try:
        Guard(stopping, threading.Event(), uuid.uuid4())
    except OperationalError:
        logger.error("The cluster cannot reach the database")
        # An ordinary exit would wait for the workers.
        os._exit(1)
