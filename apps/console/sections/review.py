from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.accounts.models import Membership
from apps.console.navigation import Group, MenuEntry
from apps.console.review import case, queue, team
from apps.core.scope import tenant_scope
from apps.review.queue import waiting

urlpatterns = [
    path("queue/", queue.queue, name="queue"),
    path("queue/count/", queue.count, name="queue_count"),
    path("queue/next/", queue.start, name="queue_start"),
    path("queue/reject/", queue.bulk_reject, name="queue_reject"),
    path("queue/<uuid:case_id>/", case.case, name="case"),
    path("queue/<uuid:case_id>/lease/", case.keep_lease, name="case_lease"),
    path("team/", team.team, name="team"),
]


def _has_review(member: Membership) -> bool:
    """A personal tenant has cases only if they were opened before it became one."""
    if not member.tenant.personal:
        return True
    with tenant_scope(member.tenant_id):
        return waiting(member.tenant_id).exists()


MENU = (
    MenuEntry(Group.WORK, 10, _("Review queue"), "queue", "inbox", Can.REVIEW, "queue_count", _has_review),
    MenuEntry(Group.WORK, 11, _("Review team"), "team", "users", Can.REVIEW, only_for=_has_review),
)
