from uuid import UUID

from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.core.errors import Stale
from apps.review.access import open_case, require_turn
from apps.review.models import Case, Vote
from apps.review.votes import cast_vote, without_secrets


def escalate(actor: Actor, case_id: UUID, version: int, note: str = "") -> Case:
    """Leaves a case to the admins. The write is unchanged, so its approvals stand."""
    actor.require(Can.REVIEW)
    note = without_secrets(note)
    with open_case(actor, case_id, lock=True) as held:
        case = held.case
        require_turn(actor, case, version)
        if case.escalated:
            raise Stale(_("This case is already with the admins."), code="escalated")
        case.escalated, case.skipped_by, case.memory = True, [], held.memory
        cast_vote(actor, case, Vote.Kind.ESCALATED, note, "case.escalated")
    return case
