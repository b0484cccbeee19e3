from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.inventory import OnErasure, holdings
from apps.retention.models import PolicyChange, SweepRun
from apps.retention.sweep import status
from apps.retention.sweep.batches import MOST_COUNTED
from apps.retention.sweep.runs import POLICY_STEP, sweep_now
from apps.retention.sweep.steps import STEPS

RUNS_ON_A_PAGE = 25


@staff_page(Can.AUDIT)
def retention(request: StaffRequest) -> HttpResponse:
    runs = SweepRun.objects.filter(tenant=request.actor.tenant).order_by("-started_at")
    shown = Paginator(runs, RUNS_ON_A_PAGE).get_page(request.GET.get("page"))
    labels = {POLICY_STEP: _("Brought in line with the policy")} | {step.name: step.label for step in STEPS}
    context = {
        "page": shown,
        "runs": [
            (run, [(label, run.counts[name]) for name, label in labels.items() if name in run.counts])
            for run in shown
        ],
        "last_run": runs.exclude(finished_at=None).first(),
        "next_run": status.next_run(),
        "now": timezone.now(),
        "overdue": status.sweep_is_overdue(request.actor.tenant),
        "due": status.what_is_due(request.actor),
        "most_counted": MOST_COUNTED,
        "changes_in_progress": PolicyChange.objects.filter(second_pass=False).exists(),
        "may_run": Can.MANAGE in request.actor.rights,
    }
    return page(request, "console/retention/retention.html", context)


@require_POST
@staff_page(Can.MANAGE, scoped=False)
def run_now(request: StaffRequest) -> HttpResponse:
    match sweep_now(request.actor).outcome:
        case SweepRun.Outcome.DONE:
            messages.success(request, _("The sweep has finished."))
        case SweepRun.Outcome.OUT_OF_TIME:
            messages.info(request, _("The sweep has made a start. The schedule will do the rest."))
        case _:
            messages.error(request, _("A step of the sweep failed. The server's log names it."))
    return redirect(address(request, "retention"))


@staff_page(Can.AUDIT)
def inventory(request: StaffRequest) -> HttpResponse:
    memories_first = sorted(holdings(), key=lambda each: each.model._meta.app_label != "records")
    groups = [
        (fate.value, [each for each in memories_first if each.on_erasure is fate]) for fate in OnErasure
    ]
    return page(request, "console/retention/inventory.html", {"groups": groups})
