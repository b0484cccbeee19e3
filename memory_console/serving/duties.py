"""What every node does every few seconds. A schedule would fire on one node, and wait for a free worker."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import OperationalError, connection

from apps.audit.keeping import SECONDS_BETWEEN_SEALS, SERVING_APPLICATION_NAME, keep_log
from apps.webhooks.dispatch import wake_dispatcher

logger = logging.getLogger(__name__)

SECONDS_AFTER_A_FAILURE = 2


def start_duties() -> None:
    # These connections never close, so `restore` can always tell that a node is running.
    connection.settings_dict["OPTIONS"]["application_name"] = SERVING_APPLICATION_NAME
    for duty, seconds in ((keep_log, SECONDS_BETWEEN_SEALS), (wake_dispatcher, 1)):
        threading.Thread(target=_repeat, args=(duty, seconds), daemon=True).start()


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
