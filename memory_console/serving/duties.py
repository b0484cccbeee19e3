"""What every node does every few seconds. A schedule would fire on one node, and wait for a free worker."""

import logging
import os
import threading
import time
from collections.abc import Callable

from django.db import OperationalError, connection

from apps.audit.keeping import SECONDS_BETWEEN_SEALS, keep_log
from apps.webhooks.dispatch import wake_dispatcher
from memory_console.serving.address import Address
from memory_console.serving.child import obey_supervisor
from memory_console.serving.stand_in import stand_in

logger = logging.getLogger(__name__)

SECONDS_AFTER_A_FAILURE = 2


def main(address: Address) -> None:
    obey_supervisor(stop=lambda: os._exit(0))
    for duty, seconds in ((keep_log, SECONDS_BETWEEN_SEALS), (wake_dispatcher, 1)):
        threading.Thread(target=_repeat, args=(duty, seconds), daemon=True).start()
    stand_in(address)


def _repeat(duty: Callable[[], None], seconds: float) -> None:
    while True:
        try:
            connection.close_if_unusable_or_obsolete()
            duty()
        except OperationalError:
            logger.error("%s cannot reach the database", duty.__name__)
            time.sleep(SECONDS_AFTER_A_FAILURE)
        except Exception:
            logger.exception("%s failed", duty.__name__)
            time.sleep(SECONDS_AFTER_A_FAILURE)
        else:
            time.sleep(seconds)
