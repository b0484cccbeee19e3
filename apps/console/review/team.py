from datetime import timedelta

from django.http import HttpResponse
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from apps.accounts.actors import Can
from apps.accounts.models import Role
from apps.console.pages import StaffRequest, page, staff_page
from apps.console.review.shared import categories_of, label_of
from apps.review.team import MAX_DECISIONS, PERIOD, team_view


@staff_page(Can.REVIEW)
@require_safe
def team(request: StaffRequest) -> HttpResponse:
    view, categories = team_view(request.actor), categories_of(request)
    roles = dict(Role.choices)
    context = {
        "team": view,
        "backlog": [(label_of(each.category, categories), each) for each in view.backlog],
        "reviewers": [(roles.get(each.role, _("API key")), each) for each in view.reviewers],
        "oldest_wait": _duration(timezone.now() - view.oldest if view.oldest else None),
        "median_wait": _duration(view.median_wait),
        "overturn_rate": None if view.overturn_percent is None else f"{view.overturn_percent}%",
        "days": PERIOD.days,
        "capped": view.decisions == MAX_DECISIONS,
    }
    return page(request, "console/review/team.html", context)


def _duration(span: timedelta | None) -> str | None:
    if span is None:
        return None
    if span.days:  # in weeks, 13 days of the 14 allowed would read as one
        return ngettext("%(count)s day", "%(count)s days", span.days) % {"count": span.days}
    now = timezone.now()
    return timesince(now - span, now, depth=1) if span >= timedelta(minutes=1) else _("< 1 minute")
