import csv
import io
import unicodedata
from collections.abc import Iterator
from typing import Any
from uuid import UUID

import orjson
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import content_disposition_header

from apps.accounts.actors import Can
from apps.audit.chain.sealing import seal_status
from apps.audit.events import record
from apps.audit.models import Event
from apps.audit.sentences import sentence_for
from apps.console.audit.finding import ACTOR_KINDS, EventFilter, beyond, names_of
from apps.console.pages import StaffRequest, address, page, staff_page
from apps.console.retention.subjects import FindForm
from apps.core.errors import NotFound
from apps.core.forms import form_status, posted
from apps.core.scope import tenant_scope
from apps.retention.subject_files import find_subject

EVENTS_ON_A_PAGE = 50
EVENTS_IN_A_CHUNK = 2000
COLUMNS = (
    "id",
    "time",
    "action",
    "sentence",
    "actor_kind",
    "actor_id",
    "actor",
    "subject",
    "object",
    "details",
)


@staff_page(Can.AUDIT)
def show_log(request: StaffRequest) -> HttpResponse:
    finder = FindForm(posted(request), auto_id="find_%s")
    if finder.is_valid():
        try:
            subject = find_subject(request.actor, finder.cleaned_data["subject"])
        except NotFound as problem:
            finder.add_error("subject", problem.detail)
        else:
            return redirect(f"{address(request, 'audit')}?subject={subject.id}")
    form = EventFilter(request.GET, request.actor.tenant_id)
    context = {"form": form, "finder": finder, "seal": seal_status(request.actor.tenant_id)}
    context |= _one_page(form) if form.is_valid() else {}
    return page(request, "console/audit/log.html", context, max(form_status(form), form_status(finder)))


@staff_page(Can.AUDIT)
def export_log(request: StaffRequest) -> HttpResponseBase:
    form = EventFilter(request.GET, request.actor.tenant_id)
    if not form.is_valid():
        return redirect(f"{address(request, 'audit')}?{request.GET.urlencode()}")
    record(request.actor, "audit.exported")
    disposition = content_disposition_header(True, f"audit-{timezone.localdate()}.csv")
    return StreamingHttpResponse(
        _csv(request.actor.tenant_id, form.events()),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _one_page(form: EventFilter) -> dict[str, Any]:
    before, after = form.cleaned_data["before"], form.cleaned_data["after"]
    found = list(beyond(form.events(), after or before, older=not after)[: EVENTS_ON_A_PAGE + 1])
    more, shown = len(found) > EVENTS_ON_A_PAGE, found[:EVENTS_ON_A_PAGE]
    if after:
        shown.reverse()
    names = names_of(event.actor_id for event in shown)
    return {
        "rows": [
            {
                "event": event,
                "sentence": sentence_for(event.action),
                "actor": _actor(event, names),
                "details": [(name.replace("_", " "), _plain(value)) for name, value in event.details.items()],
            }
            for event in shown
        ],
        "newer": shown and (more if after else before) and shown[0].id,
        "older": shown and (after or more) and shown[-1].id,
    }


def _actor(event: Event, names: dict[UUID | None, str]) -> str:
    return str(names.get(event.actor_id) or ACTOR_KINDS.get(event.actor_kind, event.actor_kind))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_plain(each)}" for name, each in value.items())
    return ", ".join(map(_plain, value)) if isinstance(value, list) else "" if value is None else str(value)


def _csv(tenant_id: UUID, found: QuerySet[Event]) -> Iterator[str]:
    """No transaction stays open while the reader downloads."""
    yield "\ufeff" + ",".join(COLUMNS) + "\r\n"  # the mark tells spreadsheets that it is UTF-8
    last = None
    while True:
        with tenant_scope(tenant_id):
            chunk = list(beyond(found, last, older=True)[:EVENTS_IN_A_CHUNK])
            names = names_of(event.actor_id for event in chunk)
        if not chunk:
            return
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(
            map(_inert, _cells(event, names)) for event in chunk
        )
        yield text.getvalue()
        last = chunk[-1].id


def _cells(event: Event, names: dict[UUID | None, str]) -> tuple[object, ...]:
    what = (event.id, event.at.isoformat(), event.action, sentence_for(event.action))
    who = (event.actor_kind, event.actor_id, _actor(event, names))
    return *what, *who, event.subject_id, event.object_id, orjson.dumps(event.details).decode()


def _inert(value: object) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = _plain(value)
    return f"'{text}" if unicodedata.normalize("NFKC", text[:20]).lstrip().startswith(tuple("=+-@")) else text
