"""What a delivery looks like on the wire, in the Standard Webhooks format."""

from typing import NamedTuple

import orjson
from django.utils import timezone
from standardwebhooks import Webhook

from apps.accounts.models import Subject
from apps.audit.outbox.models import Delivery, Endpoint
from apps.audit.outbox.queuing import subject_digest


class Message(NamedTuple):
    url: str
    headers: dict[str, str]
    body: bytes


def message_for(delivery: Delivery, endpoint: Endpoint) -> Message:
    """Call it inside a scope."""
    data = dict(delivery.data)
    if delivery.subject_id:
        name = Subject.objects.filter(id=delivery.subject_id).values_list("external_id", flat=True).first()
        data["subject"] = subject_digest(endpoint, name or "")
    payload = {"type": delivery.type, "timestamp": delivery.at, "tenant": delivery.tenant_id, "data": data}
    body, now = orjson.dumps(payload, option=orjson.OPT_UTC_Z), timezone.now()
    secrets = [endpoint.secret]
    if endpoint.old_secret_until and endpoint.old_secret_until > now:
        secrets.append(endpoint.old_secret)
    headers = {
        "content-type": "application/json",
        "user-agent": "memory-console",
        "webhook-id": str(delivery.id),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(
            Webhook(secret).sign(str(delivery.id), now, body.decode()) for secret in secrets
        ),
    }
    return Message(endpoint.url, headers, body)
