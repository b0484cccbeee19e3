"""Takes memories out of use together with their open cases."""

from uuid import UUID

from django.db.models import F

from apps.accounts.actors import Actor
from apps.core import sql
from apps.records.changes import revoke_memories
from apps.records.models import EndReason, Memory
from apps.review.cases import close_cases, lapsed_appeals
from apps.review.models import CaseStatus

_BY_TIME = (EndReason.EXPIRED, EndReason.LAPSED)


def end_memories(actor: Actor, memory_ids: list[UUID], reason: EndReason) -> int:
    """Counts those that had not ended already. The caller holds their subjects' locks."""
    statement = "SELECT memory_id FROM review_case WHERE memory_id = ANY(%s) AND status = 'open'"
    in_review = [memory_id for (memory_id,) in sql.rows(statement, [memory_ids])]
    close_cases(actor, in_review, CaseStatus.LAPSED if reason in _BY_TIME else CaseStatus.WITHDRAWN)
    revoked = revoke_memories(actor, memory_ids, reason)
    appealed = lapsed_appeals().filter(memory__in=in_review).values("memory")
    Memory.objects.filter(id__in=appealed).update(purge_at=F("ended_at"))
    return len(revoked)
