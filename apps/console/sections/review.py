from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.navigation import Group, MenuEntry
from apps.console.review import case, queue, team

urlpatterns = [
    path("queue/", queue.queue, name="queue"),
    path("queue/count/", queue.count, name="queue_count"),
    path("queue/next/", queue.start, name="queue_start"),
    path("queue/reject/", queue.bulk_reject, name="queue_reject"),
    path("queue/<uuid:case_id>/", case.case, name="case"),
    path("queue/<uuid:case_id>/lease/", case.keep_lease, name="case_lease"),
    path("team/", team.team, name="team"),
]

MENU = (
    MenuEntry(Group.WORK, 10, _("Review queue"), "queue", "inbox", Can.REVIEW, "queue_count"),
    MenuEntry(Group.WORK, 11, _("Review team"), "team", "users", Can.REVIEW),
)
