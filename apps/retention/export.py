"""Everything that is held about a subject, as the inventory declares it."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, ActorKind, Can
from apps.accounts.subjects import Who, lock_subject, reading_subject
from apps.audit.events import record
from apps.core.errors import Forbidden
from apps.core.inventory import EXPORT_FORMAT, holdings


def export_subject(actor: Actor, who: Who) -> dict[str, Any]:
    """A list of rows for each store, ready for orjson. Staff pass the actor that `staff_looks` gave them."""
    actor.require(Can.EXPORT)
    if actor.kind is ActorKind.STAFF and not actor.subject_id:
        raise Forbidden(_("Give a reason before you export a subject's data."))
    exported = [holding for holding in holdings() if holding.exported]
    stores: dict[str, list[Any]] = {holding.store: [] for holding in exported}
    name = who if isinstance(who, str) else None
    with reading_subject(actor, who) as subject:
        # The lock makes the stores agree with each other.
        if subject and lock_subject(subject):
            name = subject.external_id or name
            for holding in exported:
                rows = holding.rows_about(subject.id).order_by("pk")
                stores[holding.store] = list(rows.values(*holding.exported))
            counts = {store: len(rows) for store, rows in stores.items()}
            record(actor, "subject.exported", subject.id, counts=counts)
    return {"format": EXPORT_FORMAT, "subject": name, "exported_at": timezone.now(), **stores}
