"""The list of cases, and rejecting several at once."""

from django.contrib import messages
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from apps.accounts.actors import Can
from apps.console.pages import StaffRequest, page, staff_page
from apps.console.review.forms import FilterForm, RejectForm, versions_in
from apps.console.review.shared import categories_of, filters_of, go_to, go_to_next, query_of, summary_of
from apps.core.errors import Invalid
from apps.core.forms import form_status
from apps.core.inputs import checked
from apps.gate.decisions import MAX_BULK, Reason, reject_all
from apps.review.leases import release_leases
from apps.review.queue import count_cases, list_cases, pick_cases

PAGE_SIZE = 25


@staff_page(Can.REVIEW)
@require_safe
def queue(request: StaffRequest) -> HttpResponse:
    filters, categories = filters_of(request), categories_of(request)
    release_leases(request.actor)
    cases, cursor = list_cases(request.actor, filters, request.GET.get("cursor"), PAGE_SIZE)
    context = {
        "form": FilterForm(request.GET, categories.values()),
        "rows": [summary_of(request, case, categories) for case in cases],
        "count": count_cases(request.actor, filters),
        "cursor": cursor,
        "query": query_of(request),
    }
    return page(request, "console/review/queue.html", context)


@staff_page(Can.REVIEW)
@require_safe
def count(request: StaffRequest) -> HttpResponse:
    """A bare number for the sidebar, or the sentence for the page."""
    number = count_cases(request.actor, filters_of(request))
    if "sentence" in request.GET:
        return page(request, "console/review/count.html", {"count": number})
    return HttpResponse(f"{number:,}" if number else "")


@staff_page(Can.REVIEW, scoped=False)
@require_POST
def start(request: StaffRequest) -> HttpResponse:
    if response := go_to_next(request, even_skipped=True):
        return response
    messages.info(request, _("No case is free for you just now."))
    return go_to(request, "queue")


@staff_page(Can.REVIEW, scoped=False)
@require_POST
def bulk_reject(request: StaffRequest) -> HttpResponse:
    versions = versions_in(request.POST.getlist("cases")[: MAX_BULK + 1])
    form = RejectForm(request.POST if "confirmed" in request.POST else None)
    if form.is_valid():
        try:
            left = reject_all(request.actor, versions, checked(Reason, form.cleaned_data))
        except Invalid as problem:
            form.refuse(problem)
        else:
            _report(request, len(versions) - len(left), [problem.detail for problem in left.values()])
            return go_to(request, "queue")
    cases, categories = pick_cases(request.actor, versions), categories_of(request)
    if not cases:
        messages.info(request, _("Choose at least one case that is still waiting."))
        return go_to(request, "queue")
    context = {
        "form": form,
        "rows": [summary_of(request, case, categories) for case in cases],
        "gone": len(versions) - len(cases),
        "query": query_of(request),
    }
    return page(request, "console/review/bulk_reject.html", context, status=form_status(form))


def _report(request: StaffRequest, rejected: int, refusals: list[str]) -> None:
    if rejected:
        sentence = ngettext("Rejected %(count)s case.", "Rejected %(count)s cases.", rejected)
        messages.success(request, sentence % {"count": rejected})
    for why in dict.fromkeys(refusals):
        number = refusals.count(why)
        sentence = ngettext(
            "%(count)s case was not rejected. %(why)s", "%(count)s cases were not rejected. %(why)s", number
        )
        messages.warning(request, sentence % {"count": number, "why": why})
