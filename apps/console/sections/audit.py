from django.urls import path
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.audit import log, report, webhooks
from apps.console.navigation import Group, MenuEntry

_ENDPOINT = "webhooks/<uuid:endpoint_id>/"

urlpatterns = [
    path("audit/", log.show_log, name="audit"),
    path("audit/export/", log.export_log, name="export_audit"),
    path("report/", report.show_report, name="retention_report"),
    path("webhooks/", webhooks.list_endpoints, name="webhooks"),
    path("webhooks/new/", webhooks.add, name="add_webhook"),
    path(_ENDPOINT, webhooks.show, name="webhook"),
    path(f"{_ENDPOINT}edit/", webhooks.change, name="change_webhook"),
    path(f"{_ENDPOINT}rotate/", webhooks.rotate, name="rotate_webhook"),
    path(f"{_ENDPOINT}remove/", webhooks.remove, name="remove_webhook"),
    path(f"{_ENDPOINT}ping/", webhooks.ping, name="ping_webhook"),
    path(f"{_ENDPOINT}redeliver/", webhooks.redeliver, name="redeliver_failed"),
    path(f"{_ENDPOINT}redeliver/<uuid:delivery_id>/", webhooks.redeliver, name="redeliver"),
]

MENU = [
    MenuEntry(Group.GOVERN, 34, _("Audit log"), "audit", "shield", Can.AUDIT),
    MenuEntry(Group.GOVERN, 35, _("Retention report"), "retention_report", "print", Can.AUDIT),
    MenuEntry(Group.BUILD, 58, _("Webhooks"), "webhooks", "send", Can.MANAGE),
]
