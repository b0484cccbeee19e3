"""Finds a case, and says why somebody cannot act on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.models import ApiKey, Subject
from apps.accounts.subjects import lock_subject, reading_subject
from apps.audit.models import Event
from apps.core.errors import Forbidden, NotFound, Problem, Stale
from apps.core.scope import tenant_scope
from apps.records.models import Awaiting, Memory
from apps.review.models import Case, CaseStatus

_SAME_REQUEST = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Held:
    subject: Subject
    memory: Memory
    case: Case


@contextmanager
def open_case(actor: Actor, case_id: UUID, *, lock: bool = False) -> Iterator[Held]:
    """A transaction in the subject's scope, with a case that still waits and that the actor may see."""
    actor.require(Can.REVIEW)
    cases: QuerySet[Case] = Case.objects.filter(id=case_id, deadline__isnull=False)
    with tenant_scope(actor.tenant_id):
        if (subject_id := cases.values_list("subject_id", flat=True).first()) is None:
            raise _missing(actor, case_id)
        with reading_subject(actor, subject_id) as subject:
            if subject and lock and lock_subject(subject):
                subject.refresh_from_db()
            case = (cases.select_for_update() if lock else cases).first()
            memory = case and Memory.objects.filter(id=case.memory_id).first()
            if not (subject and case and memory):
                raise _deleted()
            if problem := _ended(case, memory):
                raise problem
            if case.escalated and Can.MANAGE not in actor.rights:
                raise Forbidden(_("This case was escalated. Only an admin can decide it."), code="escalated")
            if case.appealed and case.rejected_by == actor.person:
                raise Forbidden(
                    _("You rejected this write, so its appeal goes to another reviewer."),
                    code="own_rejection",
                )
            yield Held(subject, memory, case)


def require_turn(actor: Actor, case: Case, version: int) -> None:
    """The actor has seen the case as it is now, and nobody else is working on it."""
    if case.version != version:
        raise Stale(_("This case has changed since you opened it. Read it again."))
    if case.lease_holder not in (None, actor.person):
        raise leased()


def leased() -> Stale:
    return Stale(_("Another reviewer is working on this case."), code="leased")


def bar_to_approval(actor: Actor, case: Case) -> Forbidden | None:
    """Signed in, a key's maker may approve what it wrote, so that a lone admin can review. Their other keys
    may not: a program that holds both could approve its own writes."""
    same_maker = actor.api_key_id is not None and actor.person == case.proposer_person
    if same_maker or (
        case.proposer and (case.proposer == actor.person or _is_same_key(actor, case.proposer))
    ):
        return Forbidden(_("Whoever proposed a write cannot approve it."), code="own_proposal")
    return None


def _is_same_key(actor: Actor, proposer: UUID) -> bool:
    """Rotation does not make another key of it."""
    if actor.api_key_id is None:
        return False
    keys = ApiKey.objects.filter(id__in=[actor.api_key_id, proposer])
    line = {key.id: key.original_id or key.id for key in keys}
    return line[actor.api_key_id] == line.get(proposer)


def _ended(case: Case, memory: Memory) -> Stale | None:
    assert case.deadline is not None
    now = timezone.now()
    if case.status == CaseStatus.APPROVED:
        return Stale(_("This case has already been approved."), code="decided")
    if case.status == CaseStatus.REJECTED:
        return Stale(_("This case has already been rejected."), code="decided")
    if memory.expires_at <= now:
        return Stale(_("The proposed memory expired while it waited."), code="expired")
    if case.status == CaseStatus.LAPSED or case.deadline <= now:
        return Stale(_("This case has lapsed: nobody decided it in time."), code="lapsed")
    if case.status != CaseStatus.OPEN or memory.awaiting != Awaiting.REVIEW:
        return Stale(_("This write has since been corrected or withdrawn."), code="withdrawn")
    return None


def _deleted() -> Stale:
    return Stale(_("This write has since been withdrawn or deleted, and its case with it."), code="deleted")


def _missing(actor: Actor, case_id: UUID) -> Problem:
    """A case goes with its memory, but the audit log knows of it. Its id tells when to look."""
    milliseconds = case_id.int >> 80
    if case_id.version == 7 and milliseconds < (timezone.now() + _SAME_REQUEST).timestamp() * 1000:
        made = datetime.fromtimestamp(milliseconds / 1000, UTC)
        around = Event.objects.filter(
            tenant_id=actor.tenant_id, at__range=(made - _SAME_REQUEST, made + _SAME_REQUEST)
        )
        held = around.filter(action="memory.held", details__case=str(case_id))
        if held.exists() and not Case.objects.filter(id=case_id).exists():
            return _deleted()
    return NotFound(_("There is no such case."))
