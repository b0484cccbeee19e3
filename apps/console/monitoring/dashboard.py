from django.http import HttpResponse

from apps.accounts.actors import Can
from apps.console.pages import StaffRequest, page, staff_page
from apps.core.charts import format_number
from apps.monitoring.alerts import open_alerts, past_alerts
from apps.monitoring.figures.dashboard import PERIODS, dashboard
from apps.monitoring.models import Alert

DEFAULT_PERIOD = PERIODS["7d"]
PAST_ALERTS_SHOWN = 200

# For each alert, the page to go to next, and its query.
_LEADS: dict[str, tuple[str, str]] = {
    Alert.Kind.WRITE_SPIKE: ("console:requests", "?only=writes"),
    Alert.Kind.REJECTION_SPIKE: ("console:requests", "?only=writes"),
    Alert.Kind.REJECTION_COLLAPSE: ("console:categories", ""),
    Alert.Kind.STALE_SPIKE: ("console:requests", "?only=stale"),
    Alert.Kind.SWEEP_OVERDUE: ("console:retention", ""),
    Alert.Kind.GOLDEN_FAILING: ("console:golden_cases", ""),
}


@staff_page(Can.AUDIT)
def show_dashboard(request: StaffRequest) -> HttpResponse:
    period = PERIODS.get(request.GET.get("period", ""), DEFAULT_PERIOD)
    board = dashboard(request.actor, period)
    context = {
        "board": board,
        "period": period,
        "tabs": [
            {"label": each.label, "url": f"?period={name}", "current": each is period}
            for name, each in PERIODS.items()
        ],
        "tiles": {
            name: format_number(value) + ("%" if name.endswith("_rate") else "")
            if value is not None
            else None
            for name, value in board.figures.items()
        },
        "is_empty": not any(board.totals.values()),
        "may_manage": Can.MANAGE in request.actor.rights,
        "alerts": _open_alerts(request),
    }
    return page(request, "console/monitoring/dashboard.html", context)


@staff_page(Can.AUDIT)
def list_alerts(request: StaffRequest) -> HttpResponse:
    context = {"alerts": _open_alerts(request), "past": past_alerts(request.actor, PAST_ALERTS_SHOWN)}
    return page(request, "console/monitoring/alerts.html", context)


@staff_page(Can.AUDIT)
def count_alerts(request: StaffRequest) -> HttpResponse:
    return HttpResponse(len(open_alerts(request.actor.tenant)) or "")


def _open_alerts(request: StaffRequest) -> list[tuple[Alert, str, str]]:
    leads = _LEADS if Can.MANAGE in request.actor.rights else {}
    return [(alert, *leads.get(alert.kind, ("", ""))) for alert in open_alerts(request.actor.tenant)]
