from django.urls import include, path
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.monitoring import containment, dashboard, golden, incidents, looks, ranking, requests
from apps.console.navigation import Group, MenuEntry

_OF_AN_INCIDENT = [
    path("", incidents.show_incident, name="incident"),
    path("contain/", containment.choose, name="contain"),
    path("contain/<uuid:containment_id>/", containment.show, name="containment"),
    path("notes/<uuid:note_id>/delete/", incidents.delete_note, name="delete_note"),
    path("replace/<uuid:suspect_id>/", incidents.replace, name="replace_memory"),
    path("prevent/", golden.write_case, name="prevent"),
    path("prevent/<uuid:suspect_id>/", incidents.prevent_on_real_memories, name="prevent_on_real"),
    path("reopen/", incidents.reopen, name="reopen_incident"),
]

urlpatterns = [
    path("dashboard/", dashboard.show_dashboard, name="dashboard"),
    path("dashboard/alerts/", dashboard.list_alerts, name="alerts"),
    path("dashboard/alerts/count/", dashboard.count_alerts, name="alert_count"),
    path("requests/", requests.list_requests, name="requests"),
    path("requests/<uuid:request_id>/", requests.show_request, name="request"),
    path("reason/<uuid:subject_id>/", looks.give_reason, name="give_reason"),
    path("incidents/", incidents.list_incidents, name="incidents"),
    path("incidents/open/", incidents.open_incident, name="open_incident"),
    path("incidents/<uuid:incident_id>/", include(_OF_AN_INCIDENT)),
    path("golden-cases/", golden.list_cases, name="golden_cases"),
    path("golden-cases/new/", golden.write_case, name="add_golden_case"),
    path("golden-cases/run/", golden.run_all, name="run_golden_cases"),
    path("golden-cases/<uuid:case_id>/", golden.show_case, name="golden_case"),
    path("golden-cases/<uuid:case_id>/edit/", golden.write_case, name="edit_golden_case"),
    path("golden-cases/<uuid:case_id>/delete/", golden.delete_case, name="delete_golden_case"),
    path("ranking/", ranking.edit_weights, name="ranking"),
]

MENU = [
    MenuEntry(Group.MONITOR, 40, _("Dashboard"), "dashboard", "chart", Can.AUDIT, "alert_count"),
    MenuEntry(Group.MONITOR, 41, _("Requests"), "requests", "activity", Can.MANAGE),
    MenuEntry(Group.MONITOR, 42, _("Incidents"), "incidents", "flag", Can.MANAGE),
    MenuEntry(Group.MONITOR, 43, _("Golden cases"), "golden_cases", "sparkle", Can.MANAGE),
    MenuEntry(Group.MONITOR, 44, _("Ranking"), "ranking", "list", Can.MANAGE),
]
