from django.utils.translation import gettext_lazy as _

from apps.audit.chain.models import Node, Seal
from apps.audit.models import Event, Request
from apps.audit.outbox.models import Delivery, Endpoint
from apps.core.inventory import Holding, OnErasure

HOLDINGS = (
    Holding(
        store="audit_events",
        model=Event,
        what=_("Who did what and when, as ids and codes"),
        copies=_("The ledger, for deletions, switches and revoked credentials; backups"),
        retention=_("The audit period"),
        access=_("Admins and privacy officers"),
        deletion_owner=_("The sweep"),
        on_erasure=OnErasure.UNLINKED,
        exported=("at", "action", "actor_kind", "object_id", "details"),
    ),
    Holding(
        store="requests",
        model=Request,
        what=_("For each request, the ids and scores of what was considered and returned; never the query"),
        retention=_("The request-log period"),
        access=_("Admins; the subject sees when their memories were used"),
        deletion_owner=_("The sweep"),
        on_erasure=OnErasure.UNLINKED,
        exported=("id", "at", "kind", "returned", "report"),
    ),
    Holding(
        store="audit_seals",
        model=Seal,
        what=_("The signed hash chain over the audit events"),
        copies=_("The checkpoints, outside the database; backups"),
        retention=_("The audit period"),
        access=_("The operator; admins and privacy officers see its state"),
        deletion_owner=_("The sweep"),
    ),
    Holding(
        store="audit_nodes",
        model=Node,
        what=_("How far each node has copied the checkpoints and the ledger"),
        retention=_("As long as the service runs"),
        access=_("The operator"),
        deletion_owner=_("The operator"),
    ),
    Holding(
        store="webhook_endpoints",
        model=Endpoint,
        what=_("Where webhooks go, and the secrets that sign them"),
        retention=_("Until removed; the name then stays for receipts"),
        access=_("Admins"),
        deletion_owner=_("Admins"),
    ),
    Holding(
        store="webhook_deliveries",
        model=Delivery,
        what=_("Webhooks that wait or were sent, as ids and codes"),
        copies=_("The app's endpoints; backups"),
        retention=_("30 days; those that a receipt shows, for the audit period"),
        access=_("Admins"),
        deletion_owner=_("The sweep, and erasure"),
        on_erasure=OnErasure.DELETED,
        exported=("type", "at", "status"),
    ),
)
