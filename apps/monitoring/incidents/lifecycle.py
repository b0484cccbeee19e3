"""Opens and closes incidents, and keeps their notes."""

from uuid import UUID

from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.locks import lock_tenant
from apps.accounts.subjects import changing_subject
from apps.audit.events import record
from apps.core.errors import Invalid, NotFound, Stale
from apps.core.inputs import Input, checked
from apps.core.scope import tenant_scope
from apps.gate.proposals import Content
from apps.monitoring.inspection import get_request
from apps.monitoring.models import Incident, Note, RootCause
from apps.records.access import get_memory

MAX_NOTES = 100


class _Words(Input):
    text: Content


def incidents_of(actor: Actor) -> QuerySet[Incident]:
    actor.require(Can.MANAGE)
    return Incident.objects.filter(tenant=actor.tenant).order_by("-number")


def get_incident(actor: Actor, incident_id: UUID, *, lock: bool = False) -> Incident:
    found = incidents_of(actor).filter(id=incident_id)
    with tenant_scope(actor.tenant_id):
        if incident := (found.select_for_update(no_key=True) if lock else found).first():
            return incident
    raise NotFound(_("There is no such incident."))


def open_for_work(actor: Actor, incident_id: UUID) -> Incident:
    """Locks the incident against being closed. Take any subject's lock first."""
    incident = get_incident(actor, incident_id, lock=True)
    if incident.closed_at:
        raise Stale(_("This incident is closed. Reopen it first."))
    return incident


def open_incident(actor: Actor, request_id: UUID | None = None) -> Incident:
    """A request has one open incident at most: asking again gives the same one."""
    incidents = incidents_of(actor)
    with tenant_scope(actor.tenant_id):
        subject_id = get_request(actor, request_id).subject_id if request_id else None
        lock_tenant(actor)  # for the next number
        if request_id and (already := incidents.filter(request_id=request_id, closed_at=None).first()):
            return already
        number = incidents.aggregate(last=Max("number", default=0))["last"] + 1
        incident = Incident.objects.create(tenant=actor.tenant, number=number, request_id=request_id)
        record(actor, "incident.opened", subject_id, incident.id, number=number, request=request_id)
    return incident


def add_note(
    actor: Actor, incident_id: UUID, text: str, subject_id: UUID | None = None, memory_id: UUID | None = None
) -> None:
    actor.require(Can.MANAGE)
    text = checked(_Words, {"text": text}).text
    with tenant_scope(actor.tenant_id):
        if subject_id:
            with changing_subject(actor, subject_id) as subject:
                if memory_id:
                    get_memory(subject, memory_id)
        incident = open_for_work(actor, incident_id)
        if incident.notes.count() >= MAX_NOTES:
            raise Invalid("text", _("An incident can have %(most)s notes") % {"most": MAX_NOTES})
        note = incident.notes.create(
            tenant=actor.tenant, text=text, subject_id=subject_id, memory_id=memory_id
        )
        Incident.objects.filter(id=incident.id).update(diagnosed_at=note.written_at)
        record(actor, "incident.noted", subject_id, incident.id, number=incident.number, note=note.id)


def delete_note(actor: Actor, incident_id: UUID, note_id: UUID) -> None:
    """Also in a closed incident: a note may turn out to hold what it should not."""
    with tenant_scope(actor.tenant_id):
        incident = get_incident(actor, incident_id)
        if Note.objects.filter(incident=incident, id=note_id).delete()[0]:
            record(actor, "incident.note_deleted", None, incident.id, number=incident.number, note=note_id)


def close_incident(actor: Actor, incident_id: UUID, root_cause: RootCause) -> None:
    with tenant_scope(actor.tenant_id):
        incident = open_for_work(actor, incident_id)
        if incident.containments.filter(confirmed_at__isnull=False, finished_at=None).exists():
            raise Stale(_("Memories are still being revoked. Close the incident when that has finished."))
        Incident.objects.filter(id=incident.id).update(closed_at=timezone.now(), root_cause=root_cause)
        record(
            actor, "incident.closed", None, incident.id, number=incident.number, root_cause=root_cause.value
        )


def reopen_incident(actor: Actor, incident_id: UUID) -> None:
    with tenant_scope(actor.tenant_id):
        incident = get_incident(actor, incident_id, lock=True)
        if incident.closed_at:
            Incident.objects.filter(id=incident.id).update(closed_at=None)
            record(actor, "incident.reopened", None, incident.id, number=incident.number)
