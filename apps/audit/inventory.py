from django.utils.translation import gettext_lazy as _

from apps.audit.models import Event, Request
from apps.core.inventory import Holding, OnErasure

HOLDINGS = (
    Holding(
        store="audit_events",
        model=Event,
        what=_("Who did what and when, as ids and codes"),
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
        exported=("id", "at", "kind", "returned"),
    ),
)
