"""Bringing memories from elsewhere, always into the visitor's own subject."""

from django.http import HttpResponse

from apps.importing.uploads import MAX_MEGABYTES, UploadForm
from apps.panel.pages import VisitRequest, page, panel_page


@panel_page("GET", "POST", scoped=False)
def import_memories(request: VisitRequest) -> HttpResponse:
    form = UploadForm(request)
    if report := form.outcome(request.actor):
        return page(request, "panel/import_report.html", report)
    return page(request, "panel/import.html", {"form": form, "megabytes": MAX_MEGABYTES}, form.status)
