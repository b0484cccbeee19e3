"""What every panel page shares: whose visit it is, and the layout's context."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from apps.accounts.actors import Actor
from apps.accounts.models import Subject, Tenant
from apps.accounts.personal import is_owner
from apps.accounts.subject_tokens import visitor
from apps.accounts.subjects import not_found, reading_subject
from apps.core.errors import Invalid, NotFound, Problem, TooLarge
from apps.core.scope import subject_scope
from apps.panel.sessions import last_app
from apps.records.waiting import count_questions

MAX_SELECTED = 100


class VisitRequest(HttpRequest):
    htmx: HtmxDetails
    actor: Actor
    subject: Subject
    previous_visit: datetime | None


type View = Callable[..., HttpResponseBase]


def current_visitor(request: HttpRequest) -> Actor | None:
    visit_id = request.session.get("visit")
    return visitor(UUID(visit_id)) if visit_id else None


def panel_page(*methods: str, scoped: bool = True) -> Callable[[View], View]:
    """Guards a view under /panel/. Each of its forms includes `{{ form_tokens }}`.

    The view runs in the subject's scope, as one transaction. One that commits in steps passes `scoped=False`.
    """

    def decorate(view: View) -> View:
        @require_http_methods([*methods, "HEAD"] if "GET" in methods else methods)
        @wraps(view)
        def guarded(request: VisitRequest, **arguments: Any) -> HttpResponseBase:
            if not _admit(request):
                return HttpResponseClientRefresh() if request.htmx else closed(request, "ended", 403)
            if request.method == "POST" and not constant_time_compare(
                request.POST.get("visit", ""), _mark(request.subject)
            ):
                return leave_for(request, reverse("panel:other_visit"))
            try:
                with visit_scope(request) if scoped else nullcontext():
                    return view(request, **arguments)
            except Problem as problem:
                return _refusal(request, problem)

        return guarded

    return decorate


def page(
    request: VisitRequest, template: str, context: dict[str, Any] | None = None, status: int = 200
) -> HttpResponse:
    with visit_scope(request):
        questions = count_questions(request.subject)
        layout = {
            "tenant": request.actor.tenant,
            "app_url": way_back(request.actor.tenant, request.subject),
            "memory_enabled": request.subject.memory_enabled,
            "questions": questions,
            "navigation": _navigation(request, questions),
            "logout_url": reverse("panel:sign_out"),
            "form_tokens": format_html(
                '<input type="hidden" name="csrfmiddlewaretoken" value="{}">'
                '<input type="hidden" name="visit" value="{}">',
                get_token(request),
                _mark(request.subject),
            ),
        }
        return render(request, template, layout | (context or {}), status=status)


def way_back(tenant: Tenant, subject: Subject) -> str:
    """The app's address; for the owner of a personal set-up, who came from there, the console's."""
    return reverse("console:home", args=[tenant.id]) if is_owner(tenant, subject) else tenant.app_url


def closed(request: HttpRequest, why: str, status: int = 200, app_url: str | None = None) -> HttpResponse:
    """A page that shows nobody's data. Without `app_url`, it leads to the app of the browser's last visit."""
    context = {"why": why, "app_url": last_app(request) if app_url is None else app_url}
    return render(request, "panel/closed.html", context, status=status)


def leave_for(request: VisitRequest, url: str) -> HttpResponse:
    """Opens another page, where a plain redirect would let htmx swap it into this one."""
    return HttpResponseClientRedirect(url) if request.htmx else HttpResponseRedirect(url)


def as_ids(values: Iterable[str]) -> list[UUID]:
    try:
        ids = list(dict.fromkeys(map(UUID, values)))
    except ValueError:
        raise not_found() from None
    if len(ids) > MAX_SELECTED:
        raise TooLarge(_("Choose at most %(limit)d at a time.") % {"limit": MAX_SELECTED})
    return ids


def pressed(request: VisitRequest) -> tuple[str, list[UUID]]:
    """The button's action, and what it is for: the row that the button names, or else those ticked."""
    action, *own_row = request.POST.get("action", "").split(" ")
    return action, as_ids(own_row or request.POST.getlist("ids"))


def _admit(request: VisitRequest) -> bool:
    actor = current_visitor(request)
    if actor is None:
        return False
    try:
        with reading_subject(actor, None) as subject:
            assert subject is not None
    except NotFound:  # erased a moment ago
        return False
    previous = request.session["previous_visit"]
    request.actor, request.subject = actor, subject
    request.previous_visit = datetime.fromisoformat(previous) if previous else None
    return True


def visit_scope(request: VisitRequest) -> AbstractContextManager[None]:
    return subject_scope(request.actor.tenant_id, request.subject.id)


def _mark(subject: Subject) -> str:
    """Ties a form to the person it was drawn for: the browser may since have opened somebody else's link."""
    return salted_hmac("panel form", subject.id.bytes, algorithm="sha256").hexdigest()[:32]


def _refusal(request: VisitRequest, problem: Problem) -> HttpResponse:
    if isinstance(problem, NotFound):
        reason = _("We could not find that. It may have been deleted, or answered already.")
    else:
        reason = problem.reason if isinstance(problem, Invalid) else problem.detail
    if request.htmx:
        messages.warning(request, reason)
        return HttpResponseClientRefresh()
    return page(request, "panel/problem.html", {"reason": reason}, problem.status)


def _navigation(request: VisitRequest, questions: int) -> list[dict[str, Any]]:
    labels = {
        "memories": _("Memories"),
        "answers": _("Needs your answer"),
        "conversations": _("Conversations"),
        "activity": _("Activity"),
        "settings": _("Settings"),
        "data": _("Your data"),
    }
    urls = {name: reverse(f"panel:{name}") for name in labels}
    current = max((url for url in urls.values() if request.path.startswith(url)), key=len)
    return [
        {
            "label": labels[name],
            "url": url,
            "current": url == current,
            "count": questions if name == "answers" else None,
        }
        for name, url in urls.items()
    ]
