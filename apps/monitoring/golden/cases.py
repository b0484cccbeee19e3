"""Adds, changes and deletes golden cases. Each is run as soon as it is stored."""

from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.subjects import changing_subject
from apps.audit.events import record
from apps.core.errors import Invalid, NotFound, Stale
from apps.core.scope import tenant_scope
from apps.monitoring.alerts import check_golden_cases
from apps.monitoring.golden.inputs import Asking, Expect, InventedCase
from apps.monitoring.golden.runs import run_cases
from apps.monitoring.incidents.lifecycle import open_for_work
from apps.monitoring.models import GoldenCase, Incident
from apps.policy.models import Category
from apps.records.access import get_memories

MAX_CASES = 100


def list_cases(actor: Actor) -> list[GoldenCase]:
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        cases = GoldenCase.objects.filter(tenant=actor.tenant).select_related("incident")
        return list(cases.order_by("created_at"))


def get_case(actor: Actor, case_id: UUID) -> GoldenCase:
    actor.require(Can.MANAGE)
    with tenant_scope(actor.tenant_id):
        if case := GoldenCase.objects.select_related("incident").filter(id=case_id).first():
            return case
    raise NotFound(_("There is no such golden case. It may have gone with its memories."))


def add_invented_case(actor: Actor, written: InventedCase, incident_id: UUID | None = None) -> GoldenCase:
    actor.require(Can.MANAGE)
    case = GoldenCase(tenant=actor.tenant)
    with tenant_scope(actor.tenant_id):
        _fill_in(case, written)
        _add(actor, case, incident_id)
    return _after_a_run(actor, case)


def add_real_case(
    reader: Actor, asking: Asking, wanted_id: UUID | None, unwanted_id: UUID | None, incident_id: UUID | None
) -> GoldenCase:
    """A case on the real memories of the subject for whom `staff_looks` gave `reader`."""
    reader.require(Can.MANAGE, Can.READ)
    if wanted_id == unwanted_id:
        raise Invalid("wanted", _("Choose one memory, or two different ones"))
    case = GoldenCase(tenant=reader.tenant, wanted_id=wanted_id, unwanted_id=unwanted_id)
    case.query, case.scope, case.limit = asking.query, asking.scope or "", asking.limit
    with tenant_scope(reader.tenant_id):
        # The lock outlasts this block, so neither memory can be deleted before the case is stored.
        with changing_subject(reader, None) as subject:
            get_memories(subject, [each for each in (wanted_id, unwanted_id) if each])
        case.subject_id = subject.id
        _add(reader, case, incident_id)
    return _after_a_run(reader, case)


def change_invented_case(actor: Actor, case_id: UUID, written: InventedCase) -> GoldenCase:
    with tenant_scope(actor.tenant_id):
        case = get_case(actor, case_id)
        if case.subject_id:
            raise Stale(_("A case on real memories cannot be edited. Delete it, and add another."))
        _fill_in(case, written)
        case.verdict, case.placings, case.ran_at = "", [], None
        case.save(force_update=True)
        record(actor, "golden_case.changed", object_id=case.id)
    return _after_a_run(actor, case)


def delete_case(actor: Actor, case_id: UUID) -> None:
    with tenant_scope(actor.tenant_id):
        case = get_case(actor, case_id)
        record(actor, "golden_case.deleted", case.subject_id, case.id)
        case.delete()
        check_golden_cases(actor.tenant)


def _fill_in(case: GoldenCase, written: InventedCase) -> None:
    if all(memory.expect is Expect.EITHER for memory in written.memories):
        raise Invalid("memories", _("Add a memory that must, or must not, be returned"))
    known = Category.objects.filter(tenant=case.tenant_id).values_list("slug", flat=True)
    if {memory.category for memory in written.memories} - set(known):
        raise Invalid("memories", _("Choose one of the tenant's categories for each memory"))
    case.name, case.query, case.scope, case.limit = (
        written.name,
        written.query,
        written.scope or "",
        written.limit,
    )
    case.memories = [memory.model_dump(mode="json") for memory in written.memories]


def _add(actor: Actor, case: GoldenCase, incident_id: UUID | None) -> None:
    if GoldenCase.objects.filter(tenant=actor.tenant).count() >= MAX_CASES:
        raise Stale(_("A tenant can have %(most)s golden cases. Delete one first.") % {"most": MAX_CASES})
    if incident_id:
        case.incident = open_for_work(actor, incident_id)
        Incident.objects.filter(id=incident_id).update(prevented_at=timezone.now())
    case.save(force_insert=True)
    record(actor, "golden_case.created", case.subject_id, case.id, incident=incident_id)


def _after_a_run(actor: Actor, case: GoldenCase) -> GoldenCase:
    run_cases(actor, [case])
    return get_case(actor, case.id)
