from datetime import timedelta

from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone

from apps.accounts.actors import Can
from apps.console.audit.finding import PeriodForm, start_of
from apps.console.pages import StaffRequest, page, staff_page
from apps.core.forms import form_status
from apps.policy.models import Action
from apps.retention.report import MOST_LISTED, retention_report

DEFAULT_PERIOD = timedelta(days=29)


@staff_page(Can.AUDIT)
def show_report(request: StaffRequest) -> HttpResponse:
    form, context = PeriodForm(request.GET), {}
    if form.is_valid():
        since, until = form.cleaned_data["since"], form.cleaned_data["until"]
        until = until or max(timezone.localdate(), since or timezone.localdate())
        since = since or until - DEFAULT_PERIOD
        form = PeriodForm({"since": since, "until": until})
        report = retention_report(request.actor, start_of(since), start_of(until + timedelta(1)))
        context = {
            "report": report,
            "since": since,
            "until": until,
            "zone": timezone.get_current_timezone_name(),
            "policy": [(rule, Action(rule.at_the_end["action"]).label) for rule in report.policy],
            "ended": [(category, dict(counts)) for category, counts in report.ended.items()],
            "minutes_late": round(report.sweeps["lateness"].total_seconds() / 60, 1),
            "most_listed": MOST_LISTED,
            "audit_days": settings.AUDIT_DAYS,
        }
    return page(request, "console/audit/report.html", {"form": form, **context}, form_status(form))
