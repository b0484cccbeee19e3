import time
from contextlib import suppress

from django.conf import settings
from django.core import signing
from django.db import InterfaceError, OperationalError, connection
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.signing import PickleSerializer, SignedPackage


class Broker(ORM):  # type: ignore[misc]
    """Also accepts tasks that were queued under an earlier secret key, which django-q would delete."""

    def dequeue(self) -> list[tuple[int, str]]:
        try:
            tasks = super().dequeue() or []
        except OperationalError, InterfaceError:
            # django-q would take no task for ten seconds, however soon the database is back.
            connection.close()
            time.sleep(Conf.POLL)
            return []
        return [(task_id, _signed_afresh(payload)) for task_id, payload in tasks]


def _signed_afresh(payload: str) -> str:
    if settings.SECRET_KEY_FALLBACKS:
        with suppress(signing.BadSignature):
            return str(
                SignedPackage.dumps(signing.loads(payload, salt=Conf.PREFIX, serializer=PickleSerializer))
            )
    return payload
