from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Actor, Can
from apps.accounts.api_keys import DEFAULT_PERMISSIONS
from apps.accounts.models import ApiKey, Invitation, Membership, Subject
from apps.audit.models import Event, Request
from apps.console.navigation import Group, MenuEntry, entries_for
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.charts import format_number
from apps.review.queue import Filters, Only, queue_for

COUNTED_UP_TO = 10_000

# The sections that the home page points to, if they are in the reader's menu.
PURPOSES = {
    "my_memory": _("See, correct and approve what is remembered about you."),
    "connect_assistant": _("Give a desktop assistant your memory, over MCP."),
    "queue": _("Approve or reject the memories that the policy holds back."),
    "team": _("See the backlog, and how long decisions take."),
    "dashboard": _("Watch recall, writes and alerts over time."),
    "categories": _("See what is saved, reviewed or refused, and for how long."),
    "subjects": _("Export or erase one person's data."),
    "audit": _("Find out who did what, and when."),
    "playground": _("Try a message, and see what the model would be given."),
    "api_keys": _("Connect an app, or rotate its secret."),
}


@staff_page()
def home(request: StaffRequest) -> HttpResponse:
    actor = request.actor
    tasks = [
        {"label": entry.label, "url": address(request, entry.url_name), "purpose": PURPOSES[entry.url_name]}
        for entry in entries_for(actor, request.membership)
        if entry.url_name in PURPOSES
    ]
    context: dict[str, Any] = {
        "figures": _figures(actor),
        "tasks": tasks,
        "is_subject": request.membership.is_subject,
    }
    if Can.MANAGE in actor.rights:
        context |= {"done": _progress(actor), "default_permissions": DEFAULT_PERMISSIONS}
    return page(request, "console/home/home.html", context)


def _progress(actor: Actor) -> dict[str, bool]:
    steps = {
        "key": ApiKey.objects.filter(tenant=actor.tenant).exists(),
        "write": Request.objects.filter(tenant_id=actor.tenant_id, kind=Request.Kind.WRITE).exists(),
        "team": actor.tenant.personal or Membership.objects.count() > 1 or Invitation.objects.exists(),
    }
    return steps | {"all": all(steps.values())}


def _figures(actor: Actor) -> dict[str, str]:
    since = timezone.now() - timedelta(days=1)
    rows: dict[str, QuerySet[Any]] = {}
    if Can.REVIEW in actor.rights:
        rows["cases"] = queue_for(actor, Filters())
        rows["due_soon"] = queue_for(actor, Filters(only=Only.DUE_SOON))
    if Can.AUDIT in actor.rights:
        rows["subjects"] = Subject.objects.filter(tenant=actor.tenant).exclude(external_id="")
        rows["events"] = Event.objects.filter(tenant_id=actor.tenant_id, at__gt=since)
    if Can.MANAGE in actor.rights:
        rows["recalls"] = Request.objects.filter(
            tenant_id=actor.tenant_id, at__gt=since, kind=Request.Kind.RECALL
        )
    return {name: _capped_count(each) for name, each in rows.items()}


def _capped_count(rows: QuerySet[Any]) -> str:
    count = rows.order_by().values("pk")[: COUNTED_UP_TO + 1].count()
    return format_number(count) if count <= COUNTED_UP_TO else f"{format_number(COUNTED_UP_TO)}+"


urlpatterns = [path("", home, name="home")]
MENU = [MenuEntry(Group.WORK, 0, _("Home"), "home", "home", None)]
