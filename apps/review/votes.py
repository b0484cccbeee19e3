"""Records what reviewers do with a case. The caller holds the subject's lock and the case's."""

from django.utils import timezone

from apps.accounts.actors import Actor
from apps.audit.events import event, store
from apps.policy.models import ALWAYS_REFUSED
from apps.policy.screening import mask
from apps.review.models import Case, CaseStatus, Vote


def without_secrets(remark: str) -> str:
    """A reviewer may quote the very thing that must not be kept. This is slow: call it before locking."""
    return remark and mask([remark], ALWAYS_REFUSED)[0]


def cast_vote(actor: Actor, case: Case, kind: Vote.Kind, note: str, action: str, **codes: object) -> None:
    """Saves the case, whose lease ends, together with the vote and its audit event."""
    case.leased_to = None
    if case.status != CaseStatus.OPEN:
        case.closed_at = timezone.now()
        codes |= {"appeal": case.appealed, "waited": round((case.closed_at - case.opened_at).total_seconds())}
    case.save()
    vote = Vote(
        tenant_id=case.tenant_id,
        subject_id=case.subject_id,
        memory_id=case.memory_id,
        case_id=case.id,
        version=case.version,
        person=actor.person,
        kind=kind,
        note=note,
    )
    codes |= {"memory": case.memory_id, "category": case.category, "version": case.version}
    store([event(actor, action, case.subject_id, case.id, **codes)], [vote])
