"""A request's reference is not stored, so it travels between these pages in the body of a POST."""

from uuid import UUID

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from apps.accounts.actors import Can
from apps.console.pages import StaffRequest, page, staff_page
from apps.core.downloads import json_download
from apps.retention.models import Receipt
from apps.retention.receipts import find_receipts, read_receipt, receipt_document

RECEIPTS_ON_A_PAGE = 50


class ReferenceForm(forms.Form):
    reference = forms.CharField(label=_("The request's reference"), widget=forms.SearchInput)


@staff_page(Can.ERASE)
def list_receipts(request: StaffRequest) -> HttpResponse:
    reference = _reference(request)
    found = find_receipts(request.actor, reference)
    kind = Receipt.Kind.DELETION if request.GET.get("kind") == "deletion" else Receipt.Kind.ERASURE
    context = {
        "form": ReferenceForm(initial={"reference": reference}),
        "reference": reference,
        "kind": kind,
        "page": Paginator(found.filter(kind=kind), RECEIPTS_ON_A_PAGE).get_page(request.GET.get("page")),
    }
    return page(request, "console/subjects/receipts.html", context)


@staff_page(Can.ERASE)
def show_receipt(request: StaffRequest, receipt_id: UUID) -> HttpResponse:
    return receipt_page(request, read_receipt(request.actor, receipt_id, _reference(request)))


@staff_page(Can.ERASE)
def download_receipt(request: StaffRequest, receipt_id: UUID) -> HttpResponse:
    receipt = read_receipt(request.actor, receipt_id, _reference(request))
    return json_download(receipt_document(receipt), f"receipt-{receipt.id}.json")


def receipt_page(request: StaffRequest, receipt: Receipt) -> HttpResponse:
    requesters = {
        "api_key": _("The app"),
        "subject_token": _("An assistant, with a subject token"),
        "subject": _("The subject"),
        "staff": _("A staff member"),
        "system": _("The system"),
    }
    context = {
        "receipt": receipt,
        "document": receipt_document(receipt),
        "counts": named_counts(receipt.counts),
        "requester": requesters[receipt.actor_kind],
    }
    return page(request, "console/subjects/receipt.html", context)


def named_counts(counts: dict[str, int]) -> list[tuple[str, int]]:
    """Memories first, then the other stores that have any rows."""
    shown = sorted(
        (store for store, count in counts.items() if count or store == "memories"),
        key=lambda store: (store != "memories", store),
    )
    return [(store.replace("_", " ").capitalize(), counts[store]) for store in shown]


def _reference(request: StaffRequest) -> str:
    form = ReferenceForm(request.POST)
    return form.cleaned_data["reference"] if form.is_valid() else ""
