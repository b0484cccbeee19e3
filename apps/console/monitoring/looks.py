"""Asks for the reason to read a subject's text, then goes back to the page that needs it."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.http import urlencode

from apps.accounts.actors import Can
from apps.accounts.staff_looks import LOOK_LIFETIME, look_at
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.console.retention.subjects import ReasonForm
from apps.core.forms import form_status, posted, problems_shown_on
from apps.retention.subject_files import find_subject


@staff_page(Can.MANAGE)
def give_reason(request: StaffRequest, subject_id: UUID) -> HttpResponse:
    subject = find_subject(request.actor, subject_id)
    home, wanted = address(request, "home"), request.GET.get("next", "")
    back = wanted if wanted.startswith(home) else home
    form = ReasonForm(posted(request))
    if form.is_valid():
        with problems_shown_on(form):
            look_at(request.actor, subject.id, form.cleaned_data["reason"])
            return redirect(back)
    context = {"form": form, "back": back, "minutes": LOOK_LIFETIME.seconds // 60}
    return page(request, "console/monitoring/reason.html", context, form_status(form))


def ask_for_a_reason(request: StaffRequest, subject_id: UUID) -> HttpResponse:
    return redirect(f"{address(request, 'give_reason', subject_id)}?{urlencode({'next': request.path})}")
