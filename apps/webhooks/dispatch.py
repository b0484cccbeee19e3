"""Sends what is due. One task serves all endpoints side by side, so a slow one holds up only itself."""

import random
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta
from uuid import UUID

from django.core.cache import cache
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from apps.audit.outbox.models import Delivery, Endpoint
from apps.audit.outbox.queuing import ERASED
from apps.core.scope import system_scope
from apps.webhooks.messages import Message, message_for
from apps.webhooks.transport import post

# The waits between attempts: three days in all.
RETRY_SECONDS = (5, 30, 120, 600, 1800, 7200, 21_600, 43_200, 86_400, 86_400)
LEASE = timedelta(minutes=1)  # after which an attempt whose process died is made again
AT_ONCE = 64
AT_ONCE_FOR_AN_ENDPOINT = 4
TASK_SECONDS = 30  # then other tasks get a turn
_AWAKE = "webhook-dispatcher"
AWAKE_SECONDS = 8  # how long a task that was killed keeps another from starting


def wake_dispatcher() -> None:
    with system_scope():
        if _endpoints_with_work().exists() and cache.add(_AWAKE, True, AWAKE_SECONDS):
            async_task(f"{__name__}.dispatch")


def dispatch() -> None:
    """Runs until nothing is due. Safe to run twice at once."""
    deadline = time.monotonic() + TASK_SECONDS
    renewed = 0.0
    flying: dict[Future[str], Delivery] = {}
    try:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while True:
                if (now := time.monotonic()) < deadline:
                    if now - renewed > AWAKE_SECONDS / 2:
                        cache.set(_AWAKE, True, AWAKE_SECONDS)
                        renewed = now
                    busy = Counter(delivery.endpoint_id for delivery in flying.values())
                    flying |= {pool.submit(post, *message): delivery for delivery, message in _lease(busy)}
                else:
                    cache.delete(_AWAKE)  # the next task need not wait for the slowest answer
                if not flying:
                    return
                answered, _ = wait(flying, 0.5, FIRST_COMPLETED)
                with system_scope():
                    for future in answered:
                        _note(flying.pop(future), future.result())
    finally:
        cache.delete(_AWAKE)


def _endpoints_with_work() -> QuerySet[Endpoint]:
    due = Delivery.objects.filter(endpoint=OuterRef("id"), due_at__lte=timezone.now())
    return Endpoint.objects.filter(Exists(due), enabled=True)


def _lease(busy: Counter[UUID]) -> list[tuple[Delivery, Message]]:
    now = timezone.now()
    leased: list[tuple[Delivery, Message]] = []
    with system_scope():
        for endpoint in sorted(_endpoints_with_work(), key=lambda each: busy[each.id]):
            room = min(AT_ONCE_FOR_AN_ENDPOINT - busy[endpoint.id], AT_ONCE - busy.total() - len(leased))
            due = Delivery.objects.filter(endpoint=endpoint, due_at__lte=now).order_by("due_at")
            taken = due.select_for_update(skip_locked=True)[:room]
            leased += [(delivery, message_for(delivery, endpoint)) for delivery in taken]
        Delivery.objects.filter(id__in=[delivery.id for delivery, _ in leased]).update(due_at=now + LEASE)
    return leased


def _note(delivery: Delivery, result: str) -> None:
    now = timezone.now()
    changes: dict[str, object] = {"attempts": delivery.attempts + 1, "attempted_at": now, "result": result}
    if result.startswith("2"):
        changes |= {"status": Delivery.Status.DELIVERED, "due_at": None}
        if delivery.type == ERASED:
            changes["data"] = {}  # its digest would tie the receipt to the person
    elif delivery.attempts < len(RETRY_SECONDS):
        pause = RETRY_SECONDS[delivery.attempts] * random.uniform(1, 1.1)
        changes["due_at"] = now + timedelta(seconds=pause)
    else:
        changes |= {"status": Delivery.Status.FAILED, "due_at": None}
    # A row that is locked is being erased or trimmed. Waiting for it could deadlock, and its lease will end.
    unlocked = Delivery.objects.filter(id=delivery.id, status=Delivery.Status.PENDING)
    if unlocked.select_for_update(skip_locked=True).first():
        unlocked.update(**changes)
