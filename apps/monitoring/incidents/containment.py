"""Revokes memories in two steps. A preview lists them; confirming revokes that list and nothing else."""

import math
import time
from datetime import timedelta
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.locks import lock_subjects
from apps.audit.events import record
from apps.core import sql
from apps.core.errors import Invalid, NotFound, Stale
from apps.core.inputs import Input, Moment, OutsideId
from apps.core.scope import tenant_scope
from apps.monitoring.incidents.lifecycle import get_incident, open_for_work
from apps.monitoring.models import Containment, Suspect
from apps.records.models import EndReason, Memory, Status
from apps.review.endings import end_memories

By = Containment.By
State = Suspect.State

MAX_MATCHED = 100_000
BATCH = 500
PREVIEW_LIFETIME = timedelta(hours=1)


class Choice(Input):
    """A source is named by its id or by one of its memories. The times also narrow a source or an API key."""

    by: By
    memory_id: UUID | None = None
    source_id: OutsideId | None = None
    api_key_id: UUID | None = None
    since: Moment | None = None
    until: Moment | None = None


def preview(actor: Actor, incident_id: UUID, choice: Choice) -> Containment:
    with tenant_scope(actor.tenant_id):
        incident = open_for_work(actor, incident_id)
        ids = list(_chosen(actor, choice).values_list("id", flat=True)[: MAX_MATCHED + 1])
        if not ids:
            raise Invalid("choice", _("No memory matches, or all that do are revoked already"))
        if len(ids) > MAX_MATCHED:
            reason = _("More than %(most)s memories match. Take a shorter time range, then the next")
            raise Invalid("choice", reason % {"most": f"{MAX_MATCHED:,}"})
        containment = incident.containments.create(
            tenant=actor.tenant, **choice.model_dump(include={"by", "api_key_id", "since", "until"})
        )
        sql.run(
            """
            INSERT INTO monitoring_suspect (id, tenant_id, containment_id, subject_id, memory_id, gist, state)
            SELECT gen_random_uuid(), tenant_id, %s, subject_id, id, gist, 'waiting'
            FROM records_memory WHERE id = ANY(%s)
            """,
            [containment.id, ids],
        )
        counts = suspects_of(containment).aggregate(
            matched=Count("id"), subjects=Count("subject_id", distinct=True)
        )
        Containment.objects.filter(id=containment.id).update(**counts)
        _record(actor, "incident.previewed", containment, **counts)
        containment.refresh_from_db()
    return containment


def get_containment(actor: Actor, incident_id: UUID, containment_id: UUID) -> Containment:
    with tenant_scope(actor.tenant_id):
        if containment := get_incident(actor, incident_id).containments.filter(id=containment_id).first():
            return containment
    raise NotFound(_("There is no such preview. One that is not confirmed lasts for an hour."))


def suspects_of(containment: Containment) -> QuerySet[Suspect]:
    return Suspect.objects.filter(containment=containment)


def confirm(actor: Actor, incident_id: UUID, containment_id: UUID, deadline: float = math.inf) -> Containment:
    """Call it outside any transaction. The monitor takes over once the monotonic clock passes `deadline`."""
    with tenant_scope(actor.tenant_id):
        open_for_work(actor, incident_id)
        containment = get_containment(actor, incident_id, containment_id)
        if not containment.confirmed_at:
            now = timezone.now()
            fresh = Containment.objects.filter(id=containment.id, previewed_at__gt=now - PREVIEW_LIFETIME)
            if not fresh.update(confirmed_at=now):
                raise Stale(_("This preview is more than an hour old. Make a new one."))
            _record(actor, "incident.contained", containment, matched=containment.matched)
    _revoke(actor, containment, deadline)
    return get_containment(actor, incident_id, containment_id)


def resume_containments(actor: Actor, deadline: float) -> None:
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        unfinished = list(Containment.objects.filter(confirmed_at__isnull=False, finished_at=None))
    for containment in unfinished:
        _revoke(actor, containment, deadline)


def _chosen(actor: Actor, choice: Choice) -> QuerySet[Memory]:
    stored = Memory.objects.filter(tenant=actor.tenant)
    memories = stored.exclude(status=Status.REVOKED)
    if choice.by is By.MEMORY:
        return memories.filter(id=_given(choice.memory_id, "memory_id"))
    if choice.by is By.SOURCE and choice.memory_id:
        example = stored.filter(id=choice.memory_id).first()
        if example is None:
            return memories.none()
        memories = memories.filter(source_kind=example.source_kind, source_id=example.source_id)
    elif choice.by is By.SOURCE:
        memories = memories.filter(source_id=_given(choice.source_id, "source_id"))
    elif choice.by is By.API_KEY:
        memories = memories.filter(api_key_id=_given(choice.api_key_id, "api_key_id"))
    elif not choice.since:
        raise Invalid("since", _("Say when the range starts"))
    if not (choice.since or choice.until):
        return memories
    span = (choice.since or actor.tenant.created_at, choice.until or timezone.now())
    if span[0] >= span[1]:
        raise Invalid("since", _("The range must start before it ends"))
    # An edit keeps the memory's first date, and leaves an earlier version that ended at the time of the edit.
    edited = stored.filter(
        superseded_by=OuterRef("id"), created_at=OuterRef("created_at"), ended_at__range=span
    )
    return memories.filter(Q(created_at__range=span) | Exists(edited))


def _given[Value](value: Value | None, field: str) -> Value:
    if value is None:
        raise Invalid(field, _("This field is required"))
    return value


def _revoke(actor: Actor, containment: Containment, deadline: float) -> None:
    while _revoke_batch(actor, containment) and time.monotonic() < deadline:
        pass


def _revoke_batch(actor: Actor, containment: Containment) -> bool:
    """False once nothing is left."""
    waiting = suspects_of(containment).filter(state=State.WAITING)
    own_row = Containment.objects.filter(id=containment.id)
    with tenant_scope(actor.tenant_id):
        found = dict(waiting.order_by("subject_id").values_list("id", "subject_id")[:BATCH])
        if not found:
            own_row.filter(finished_at=None).update(finished_at=timezone.now())
            return False
        lock_subjects(set(found.values()))
        # Until the subjects were locked, a memory could be reworded, deleted or revoked by another run.
        batch = waiting.filter(id__in=list(found))
        previewed = dict(batch.values_list("memory_id", "gist"))
        current = Memory.objects.filter(id__in=list(previewed)).exclude(status=Status.REVOKED)
        same = [
            memory_id for memory_id, gist in current.values_list("id", "gist") if gist == previewed[memory_id]
        ]
        revoked = end_memories(actor, same, EndReason.INCIDENT)
        batch.filter(memory_id__in=same).update(state=State.REVOKED, gist=None)
        batch.update(state=State.SPARED, gist=None)
        own_row.update(revoked=F("revoked") + revoked)
    return True


def _record(actor: Actor, action: str, containment: Containment, **counts: int) -> None:
    incident = containment.incident
    record(
        actor,
        action,
        None,
        incident.id,
        number=incident.number,
        containment=containment.id,
        by=containment.by,
        **counts,
    )
