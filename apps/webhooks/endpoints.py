"""Admins manage where webhooks go. Call these in the tenant's scope."""

import base64
import secrets
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.locks import lock_tenant
from apps.audit.events import record
from apps.audit.outbox.models import Delivery, Endpoint
from apps.audit.outbox.queuing import ERASED, TYPES
from apps.core.errors import Invalid, NotFound, Stale
from apps.webhooks.transport import is_allowed

MAX_ENDPOINTS = 10
MAX_URL = 500
OVERLAP = timedelta(days=1)
PING = "endpoint.ping"


class _Address(URLValidator):
    """Also accepts a host name without a dot, as containers have."""

    def __call__(self, value: str | None) -> None:
        parts = urlsplit(value or "")
        if (host := parts.hostname) and not set(host) & set(".:"):
            value = parts._replace(netloc=parts.netloc.lower().replace(host, f"{host}.test", 1)).geturl()
        super().__call__(value)


def list_endpoints(actor: Actor) -> QuerySet[Endpoint]:
    actor.require(Can.MANAGE)
    return Endpoint.objects.filter(tenant_id=actor.tenant_id, removed=False).order_by("created_at")


def get_endpoint(actor: Actor, endpoint_id: UUID) -> Endpoint:
    if endpoint := list_endpoints(actor).filter(id=endpoint_id).first():
        return endpoint
    raise NotFound(_("There is no such endpoint."))


def add_endpoint(actor: Actor, name: str, url: str, types: Collection[str]) -> Endpoint:
    _take_turn(actor)
    if list_endpoints(actor).count() >= MAX_ENDPOINTS:
        raise Invalid("url", _("A tenant may have at most %(most)d endpoints") % {"most": MAX_ENDPOINTS})
    endpoint = Endpoint(tenant_id=actor.tenant_id, secret=_new_secret(), subject_key=secrets.token_hex(32))
    _save(endpoint, name, url, types)
    _note_whether_any(actor)
    record(actor, "webhook.added", object_id=endpoint.id, types=endpoint.types)
    return endpoint


def change_endpoint(
    actor: Actor, endpoint_id: UUID, name: str, url: str, types: Collection[str], *, enabled: bool
) -> None:
    _take_turn(actor)
    endpoint = get_endpoint(actor, endpoint_id)
    endpoint.enabled, moved = enabled, url != endpoint.url
    _save(endpoint, name, url, types)
    record(
        actor, "webhook.changed", object_id=endpoint.id, types=endpoint.types, enabled=enabled, moved=moved
    )


def rotate_secret(actor: Actor, endpoint_id: UUID) -> Endpoint:
    """For a day, webhooks carry a signature under the old secret as well."""
    _take_turn(actor)
    endpoint = get_endpoint(actor, endpoint_id)
    endpoint.old_secret, endpoint.old_secret_until = endpoint.secret, timezone.now() + OVERLAP
    endpoint.secret = _new_secret()
    endpoint.save()
    record(actor, "webhook.rotated", object_id=endpoint.id)
    return endpoint


def remove_endpoint(actor: Actor, endpoint_id: UUID) -> None:
    _take_turn(actor)
    endpoint = get_endpoint(actor, endpoint_id)
    emptied = dict.fromkeys(("url", "secret", "old_secret", "subject_key"), "")
    Endpoint.objects.filter(id=endpoint.id).update(**emptied, removed=True, enabled=False)
    unsent = deliveries_to(endpoint).exclude(status=Delivery.Status.DELIVERED)
    unsent.update(status=Delivery.Status.FAILED, due_at=None, data={})
    _note_whether_any(actor)
    record(actor, "webhook.removed", object_id=endpoint.id)


def send_ping(actor: Actor, endpoint_id: UUID) -> None:
    endpoint = get_endpoint(actor, endpoint_id)
    Delivery.objects.create(tenant_id=actor.tenant_id, endpoint=endpoint, type=PING)
    record(actor, "webhook.pinged", object_id=endpoint.id)


def deliveries_to(endpoint: Endpoint) -> QuerySet[Delivery]:
    return Delivery.objects.filter(tenant_id=endpoint.tenant_id, endpoint=endpoint)


def redeliver(actor: Actor, endpoint_id: UUID, delivery_id: UUID | None = None) -> int:
    """One delivery, or else all that have failed. Its retries start afresh."""
    deliveries = deliveries_to(get_endpoint(actor, endpoint_id))
    chosen = (
        deliveries.filter(id=delivery_id) if delivery_id else deliveries.filter(status=Delivery.Status.FAILED)
    )
    count = chosen.exclude(type=ERASED, status=Delivery.Status.DELIVERED).update(
        status=Delivery.Status.PENDING, due_at=timezone.now(), attempts=0
    )
    if not count:
        raise Stale(_("There is nothing to send again."))
    record(actor, "webhook.redelivered", object_id=endpoint_id, deliveries=count)
    return count


def _take_turn(actor: Actor) -> None:
    actor.require(Can.MANAGE)
    lock_tenant(actor)


def _note_whether_any(actor: Actor) -> None:
    actor.tenant.has_webhooks = list_endpoints(actor).exists()
    actor.tenant.save(update_fields=["has_webhooks"])


def _save(endpoint: Endpoint, name: str, url: str, types: Collection[str]) -> None:
    _check_url(url)
    if not types or not set(types) <= TYPES.keys():
        raise Invalid("types", _("Choose at least one event"))
    endpoint.name, endpoint.url, endpoint.types = name, url, [each for each in TYPES if each in types]
    endpoint.save()


def _check_url(url: str) -> None:
    try:
        _Address(schemes=["http", "https"])(url)
        parts = urlsplit(url)
        well_formed = url.isascii() and url.isprintable() and len(url) <= MAX_URL and parts.port != 0
    except ValidationError, ValueError:
        well_formed = False
    if not well_formed:
        raise Invalid(
            "url", _("Enter an address that starts with https:// or http://, with no spaces or accents")
        )
    if "@" in parts.netloc:
        raise Invalid("url", _("Leave out the user name and password: the signature proves who is calling"))
    # Only a courtesy: names are resolved and checked for each connection.
    with suppress(ValueError):
        if not is_allowed("127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""):
            raise Invalid(
                "url",
                _("This address is private. The operator can allow it in MEMORY_CONSOLE_WEBHOOK_NETWORKS"),
            )


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
