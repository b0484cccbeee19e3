"""What a containment touched, who received it, and its correction. Call these in the tenant's scope."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.audit.events import record
from apps.audit.models import Request
from apps.core.errors import Invalid, NotFound
from apps.core.inputs import checked
from apps.core.scope import tenant_scope
from apps.gate.proposals import Answer, Proposal
from apps.gate.writes import propose
from apps.monitoring.incidents.containment import suspects_of
from apps.monitoring.incidents.lifecycle import get_incident, open_for_work
from apps.monitoring.inspection import readable_subjects
from apps.monitoring.models import Containment, Incident, Suspect
from apps.records.models import Memory, SourceKind


@dataclass(frozen=True)
class Exhibit:
    """Show the memories' words only if `may_read`."""

    suspect: Suspect
    memory: Memory
    replacement: Memory | None
    may_read: bool


def revoked_in(incident: Incident) -> QuerySet[Suspect]:
    return Suspect.objects.filter(containment__incident=incident, state=Suspect.State.REVOKED).order_by(
        "memory_id"
    )


def exhibits(actor: Actor, suspects: Sequence[Suspect]) -> list[Exhibit]:
    actor.require(Can.MANAGE)
    readable = readable_subjects(actor, [each.subject_id for each in suspects])
    stored = Memory.objects.in_bulk(
        [i for each in suspects for i in (each.memory_id, each.replacement_id) if i]
    )
    return [
        Exhibit(each, stored[each.memory_id], stored.get(each.replacement_id), each.subject_id in readable)
        for each in suspects
        if each.memory_id in stored
    ]


def get_exhibit(actor: Actor, incident_id: UUID, suspect_id: UUID) -> Exhibit:
    for exhibit in exhibits(actor, list(revoked_in(get_incident(actor, incident_id)).filter(id=suspect_id))):
        return exhibit
    raise NotFound(_("This incident has no such memory. It may have been purged."))


def breakdown(containment: Containment) -> list[Any]:
    """How many of its memories there are of each category, source kind and status."""
    memories = Memory.objects.filter(id__in=suspects_of(containment).values("memory_id"))
    return list(
        memories.values("category", "source_kind", "status").annotate(count=Count("id")).order_by("-count")
    )


def receivers(containment: Containment) -> QuerySet[Request]:
    """The logged requests that were sent any of its memories, the latest first."""
    received = RawSQL(
        """
        WITH suspect AS (SELECT * FROM monitoring_suspect WHERE containment_id = %s AND state <> 'spared')
        SELECT request.id FROM audit_request AS request, unnest(request.returned) AS item
        WHERE request.subject_id IN (SELECT subject_id FROM suspect)
          AND item IN (SELECT memory_id FROM suspect)
        """,
        [containment.id],
    )
    return Request.objects.filter(id__in=received).defer("trace").order_by("-at")


def replace_memory(reader: Actor, incident_id: UUID, exhibit: Exhibit, content: str) -> Answer:
    """Sends the right words through the gate, under the revoked memory's category, key and scope.

    `reader` comes from `staff_looks`. A rejection is raised as Invalid, and leaves the incident as it was.
    """
    reader.require(Can.MANAGE, Can.READ)
    wrong = exhibit.memory
    if reader.subject_id != wrong.subject_id:
        raise NotFound(_("This incident has no such memory. It may have been purged."))
    fields = {
        "content": content,
        "category": wrong.category,
        "source": {"kind": SourceKind.APP, "id": f"incident-{get_incident(reader, incident_id).number}"},
        "key": wrong.key or None,
        "scope": wrong.scope or None,
        "importance": wrong.importance,
    }
    with tenant_scope(reader.tenant_id):
        answer = propose(reader, checked(Proposal, fields))
        incident = open_for_work(reader, incident_id)
        if answer.memory:
            Suspect.objects.filter(id=exhibit.suspect.id).update(replacement_id=answer.memory.id)
            Incident.objects.filter(id=incident.id).update(corrected_at=timezone.now())
            codes = {"number": incident.number, "memory": wrong.id, "by": answer.memory.id}
            record(reader, "incident.corrected", wrong.subject_id, incident.id, **codes)
    if answer.memory is None:
        raise Invalid("content", answer.message)
    return answer
