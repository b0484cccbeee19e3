"""When memories were used and why, and when staff looked."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import reverse

from apps.panel.pages import VisitRequest, page, panel_page
from apps.panel.wording import why_used
from apps.recall.activity import staff_looks, uses
from apps.records.access import memories_of
from apps.records.models import LIVE, Layer

USES_ON_A_PAGE = 10
ITEMS_OF_A_USE = 20
LOOKS_ON_A_PAGE = 25


class Earlier(forms.Form):
    before = forms.DateTimeField()


@panel_page("GET")
def activity(request: VisitRequest) -> HttpResponse:
    earlier = Earlier(request.GET)
    before = earlier.cleaned_data["before"] if earlier.is_valid() else None
    found, next_before = uses(request.subject, before, USES_ON_A_PAGE)
    ids = {item.id for use in found for item in use.items[:ITEMS_OF_A_USE]}
    kept = memories_of(request.subject).only("content", "status").in_bulk(ids)
    entries = [
        {
            "at": use.at,
            "count": len(use.items),
            "unlisted": max(len(use.items) - ITEMS_OF_A_USE, 0),
            "lines": [
                {
                    "memory": kept.get(item.id),
                    "is_live": item.id in kept and kept[item.id].status in LIVE,
                    "is_message": item.layer == Layer.TURNS,
                    "why": why_used(item.signals),
                }
                for item in use.items[:ITEMS_OF_A_USE]
            ],
        }
        for use in found
    ]
    context = {
        "entries": entries,
        "latest_url": reverse("panel:activity") if before else "",
        "earlier_url": next_before and reverse("panel:activity", query={"before": next_before.isoformat()}),
    }
    return page(request, "panel/activity.html", context)


@panel_page("GET")
def staff(request: VisitRequest) -> HttpResponse:
    looks = Paginator(staff_looks(request.subject), LOOKS_ON_A_PAGE).get_page(request.GET.get("page"))
    return page(request, "panel/staff.html", {"page": looks})
