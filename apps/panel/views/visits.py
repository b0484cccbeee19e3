"""Entering by a link, and leaving."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from apps.accounts import subject_tokens
from apps.accounts.authentication import secret_digest
from apps.accounts.subjects import changing_subject
from apps.panel.pages import closed, current_visitor, way_back
from apps.panel.sessions import remember_app
from apps.review.cases import wake_dormant_writes

PREFETCH_HEADERS = ("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz")


@require_safe
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    if request.method == "HEAD":
        return HttpResponse()
    if any(header in request.headers for header in PREFETCH_HEADERS):
        # After a success the browser would show this answer instead of asking again.
        return HttpResponse(status=403)
    link = secret_digest(secret).hex()
    if request.session.get("link") == link and current_visitor(request):
        return redirect("panel:memories")
    visit_id = subject_tokens.start_visit(secret)
    actor = subject_tokens.visitor(visit_id) if visit_id else None
    if actor is None:
        return closed(request, "link", 410, subject_tokens.app_behind(secret))
    with changing_subject(actor, None) as subject:
        previous = subject_tokens.note_visit(subject)
        wake_dormant_writes(subject)
    request.session.flush()
    request.session.update(
        {"visit": str(visit_id), "link": link, "previous_visit": previous.isoformat() if previous else None}
    )
    request.session.set_expiry(subject_tokens.VISIT_LIFETIME)
    response = redirect("panel:memories")
    remember_app(response, way_back(actor.tenant, subject))
    return response


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    if actor := current_visitor(request):
        subject_tokens.revoke_subject_token(actor, None, UUID(request.session["visit"]))
    request.session.flush()
    return redirect("panel:signed_out")


@require_safe
def signed_out(request: HttpRequest) -> HttpResponse:
    return redirect("panel:memories") if current_visitor(request) else closed(request, "signed_out")


@require_safe
def other_visit(request: HttpRequest) -> HttpResponse:
    return closed(request, "other_visit", 409)
