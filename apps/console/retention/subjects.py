"""One subject's data, for staff. Addresses carry our random reference, never the app's id."""

from datetime import datetime, time
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.accounts.staff_looks import LOOK_LIFETIME, continue_look, look_at
from apps.accounts.subjects import not_found
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.console.retention.receipts import named_counts, receipt_page
from apps.core.downloads import json_download
from apps.core.errors import NotFound
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.scope import tenant_scope
from apps.retention.erasure import count_holdings, delete_memories, erase_subject
from apps.retention.export import export_subject
from apps.retention.subject_files import find_subject, stored_memories

MEMORIES_ON_A_PAGE = 50


class FindForm(forms.Form):
    subject = forms.CharField(
        label=_("The app's id for the subject"),
        help_text=_("Exactly as the app sends it, with the same capitals."),
        max_length=255,
        strip=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Why do you need to look?"),
        help_text=_("The subject will see your reason, and the audit log will show that you looked."),
        max_length=300,
        widget=forms.TextInput({"autocomplete": "off"}),
    )


class DeletionForm(forms.Form):
    never_again = forms.BooleanField(
        label=_("Never remember this again"),
        help_text=_("Only the subject could then add it back."),
        required=False,
    )


class ErasureForm(forms.Form):
    reference = forms.CharField(
        label=_("The request's reference"),
        help_text=_("Such as a ticket number. It is signed into the receipt, and finds the receipt later."),
        max_length=100,
        required=False,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    requested_at = forms.DateField(
        label=_("Date of the request"), required=False, widget=forms.DateInput({"type": "date"})
    )


@staff_page(Can.EXPORT)
def find(request: StaffRequest) -> HttpResponse:
    form = FindForm(posted(request))
    if form.is_valid():
        try:
            subject = find_subject(request.actor, form.cleaned_data["subject"])
        except NotFound as problem:
            form.add_error("subject", problem.detail)
        else:
            return redirect(address(request, "subject", subject.id))
    return page(request, "console/subjects/find.html", {"form": form}, form_status(form))


@staff_page(Can.EXPORT)
def show(request: StaffRequest, subject_id: UUID) -> HttpResponse:
    subject = find_subject(request.actor, subject_id)
    form = ReasonForm(posted(request))
    if form.is_valid():
        look_at(request.actor, subject.id, form.cleaned_data["reason"])
        return redirect(request.path)
    reader = continue_look(request.actor, subject.id)
    context = {
        "subject": subject,
        "counts": named_counts(count_holdings(subject)),
        "form": form,
        "looking": reader is not None,
        "look_minutes": int(LOOK_LIFETIME.total_seconds() // 60),
    }
    if reader and Can.READ in reader.rights:
        memories = Paginator(stored_memories(reader, subject), MEMORIES_ON_A_PAGE)
        context |= {
            "may_read": True,
            "page": memories.get_page(request.GET.get("page")),
            "now": timezone.now(),
        }
    return page(request, "console/subjects/subject.html", context, form_status(form))


@require_POST
@staff_page(Can.EXPORT)
def export(request: StaffRequest, subject_id: UUID) -> HttpResponse:
    reader = continue_look(request.actor, subject_id)
    if reader is None:
        return _ask_for_a_reason(request, subject_id)
    return json_download(export_subject(reader, subject_id), f"export-{timezone.localdate()}.json")


@staff_page(Can.DELETE)
def delete_memory(request: StaffRequest, subject_id: UUID, memory_id: UUID) -> HttpResponse:
    subject = find_subject(request.actor, subject_id)
    reader = continue_look(request.actor, subject_id)
    if reader is None:
        return _ask_for_a_reason(request, subject_id)
    memory = stored_memories(reader, subject).filter(id=memory_id).first()
    if memory is None:
        raise not_found()
    form = DeletionForm(posted(request))
    if form.is_valid():
        delete_memories(reader, subject_id, [memory_id], never_again=form.cleaned_data["never_again"])
        messages.success(request, gettext("The memory was deleted. Its receipt is under Receipts."))
        return redirect(address(request, "subject", subject_id))
    return page(request, "console/subjects/delete.html", {"subject": subject, "memory": memory, "form": form})


@staff_page(Can.ERASE, scoped=False)
def erase(request: StaffRequest, subject_id: UUID) -> HttpResponse:
    with tenant_scope(request.actor.tenant_id):
        subject = find_subject(request.actor, subject_id)
        counts = named_counts(count_holdings(subject))
    form = ErasureForm(posted(request))
    if form.is_valid():
        day = form.cleaned_data["requested_at"]
        requested_at = day and datetime.combine(day, time(), timezone.get_current_timezone())
        with problems_shown_on(form):
            receipt = erase_subject(
                request.actor, subject_id, form.cleaned_data["reference"], requested_at=requested_at
            )
            return receipt_page(request, receipt)
    context = {"subject": subject, "counts": counts, "form": form}
    return page(request, "console/subjects/erase.html", context, form_status(form))


def _ask_for_a_reason(request: StaffRequest, subject_id: UUID) -> HttpResponse:
    messages.info(request, gettext("Give a reason first."))
    return redirect(address(request, "subject", subject_id))
