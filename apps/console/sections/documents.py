from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from apps.accounts.actors import Can
from apps.console.navigation import Group, MenuEntry
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.core.forms import form_status, posted, problems_shown_on
from apps.core.inputs import Input, OutsideId, checked
from apps.documents import library
from apps.documents.disputes import settle_dispute, standing_disputes
from apps.documents.models import Document

PAGE = 50
DISPUTES_SHOWN = 20


class _Naming(Input):
    name: OutsideId


class DocumentForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), help_text=_("Recall cites it, such as refund-policy."), max_length=255
    )
    content = forms.CharField(
        label=_("Text"),
        help_text=_("Plain text or Markdown. Put nothing personal in it: erasure does not reach documents."),
        max_length=library.MAX_LENGTH,
        widget=forms.Textarea({"rows": 14}),
    )
    effective_at = forms.DateTimeField(
        label=_("In effect from"),
        help_text=_("Now, if you leave it empty."),
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
    )
    groups = forms.CharField(
        label=_("Permitted groups"),
        help_text=_("One on each line. With none, every request may recall it."),
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )
    topic = forms.CharField(
        label=_("Topic"),
        help_text=_("The one question that it answers, such as refunds. Documents with one topic compete."),
        required=False,
    )
    authority = forms.FloatField(
        label=_("Authority"), help_text=_("On one topic the higher wins, and equals go to review."), initial=0
    )

    def new_version(self) -> library.NewVersion:
        values = self.cleaned_data
        sent = {
            "content": "\n".join(values["content"].splitlines()),
            "groups": [line.strip() for line in values["groups"].splitlines() if line.strip()],
            "topic": values["topic"] or None,
        }
        return checked(
            library.NewVersion, {name: values[name] for name in ("effective_at", "authority")} | sent
        )


@staff_page(Can.SET_POLICY)
def list_documents(request: StaffRequest) -> HttpResponse:
    context = {
        "page": Paginator(library.latest_versions(request.actor), PAGE).get_page(request.GET.get("page")),
        "open_disputes": standing_disputes(request.actor).filter(settled="").count(),
    }
    return page(request, "console/documents/list.html", context)


@staff_page(Can.SET_POLICY)
def show_document(request: StaffRequest, document_id: UUID) -> HttpResponse:
    document = get_object_or_404(Document, id=document_id)
    context = {
        "document": document,
        "versions": library.get_versions(request.actor, document.name),
        "disputes": standing_disputes(request.actor, of=document),
    }
    return page(request, "console/documents/document.html", context)


@staff_page(Can.SET_POLICY)
def write_document(request: StaffRequest, document_id: UUID | None = None) -> HttpResponse:
    base = get_object_or_404(Document, id=document_id) if document_id else None
    form = DocumentForm(posted(request), initial=_initial(base) if base else None)
    form.fields["name"].disabled = base is not None
    if form.is_valid():
        with problems_shown_on(form):
            name = checked(_Naming, {"name": form.cleaned_data["name"]}).name
            if base is None and Document.objects.filter(name=name).exists():
                form.add_error("name", _("A document has this name. Open it to add a version."))
            else:
                document = library.put_document(request.actor, name, form.new_version())
                messages.success(request, _("Version %(version)d is saved.") % {"version": document.version})
                return redirect(address(request, "document", document.id))
    return page(request, "console/documents/form.html", {"form": form, "base": base}, form_status(form))


@staff_page(Can.SET_POLICY)
def delete_document(request: StaffRequest, document_id: UUID) -> HttpResponse:
    document = get_object_or_404(Document, id=document_id)
    if request.method != "POST":
        return page(request, "console/documents/delete.html", {"document": document})
    library.delete_document(request.actor, document.name)
    messages.success(request, _("The document is deleted, with all its versions."))
    return redirect(address(request, "documents"))


@staff_page(Can.REVIEW)
def list_disputes(request: StaffRequest) -> HttpResponse:
    disputes = standing_disputes(request.actor).filter(settled="").defer(None)
    return page(request, "console/documents/disputes.html", {"disputes": disputes[:DISPUTES_SHOWN]})


@staff_page(Can.REVIEW)
def count_disputes(request: StaffRequest) -> HttpResponse:
    return HttpResponse(str(standing_disputes(request.actor).filter(settled="").count() or ""))


@staff_page(Can.REVIEW)
@require_POST
def decide_dispute(request: StaffRequest, dispute_id: UUID) -> HttpResponse:
    dispute = settle_dispute(request.actor, dispute_id, request.POST.get("winner") or None)
    if dispute.winner:
        messages.success(
            request, _("Of the two, only %(name)s is now recalled.") % {"name": dispute.winner.name}
        )
    else:
        messages.success(request, _("Both documents are now recalled."))
    return redirect(address(request, "disputes"))


def _initial(base: Document) -> dict[str, Any]:
    copied = {name: getattr(base, name) for name in ("name", "content", "topic", "authority")}
    return copied | {"groups": "\n".join(base.groups)}


urlpatterns = [
    path("documents/", list_documents, name="documents"),
    path("documents/new/", write_document, name="add_document"),
    path("documents/<uuid:document_id>/", show_document, name="document"),
    path("documents/<uuid:document_id>/revise/", write_document, name="revise_document"),
    path("documents/<uuid:document_id>/delete/", delete_document, name="delete_document"),
    path("disputes/", list_disputes, name="disputes"),
    path("disputes/count/", count_disputes, name="dispute_count"),
    path("disputes/<uuid:dispute_id>/", decide_dispute, name="decide_dispute"),
]
MENU = [
    MenuEntry(Group.WORK, 25, _("Document conflicts"), "disputes", "question", Can.REVIEW, "dispute_count"),
    MenuEntry(Group.BUILD, 60, _("Documents"), "documents", "document", Can.SET_POLICY),
]
