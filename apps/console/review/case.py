"""One case on one screen. After each step the next case loads."""

from collections.abc import Mapping
from datetime import timedelta
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HTMX_STOP_POLLING

from apps.accounts.actors import Can
from apps.accounts.models import User
from apps.console.pages import StaffRequest, page, staff_page
from apps.console.review.forms import AmendForm, DecisionForm, EscalateForm, RejectForm
from apps.console.review.shared import categories_of, go_to, go_to_next, query_of, summary_of
from apps.core.errors import Invalid, Problem, Stale
from apps.core.inputs import Input, checked
from apps.gate.decisions import Approval, Reason, approve, dismiss, reject
from apps.gate.decisions.case_file import open_file
from apps.policy.screening import unreadable_fix
from apps.records.models import Awaiting, SourceKind
from apps.review.appeals import Remark
from apps.review.escalation import escalate
from apps.review.leases import renew_lease, skip
from apps.review.models import Case, CaseStatus
from apps.review.outcomes import sentence_of

# A forgotten tab must not keep a case from the team for ever.
LONGEST_SITTING = timedelta(minutes=30)

_FORMS = (AmendForm, RejectForm, EscalateForm)
_SOURCES: dict[str, object] = {
    SourceKind.USER: gettext_lazy("The subject"),
    SourceKind.ASSISTANT: gettext_lazy("The assistant"),
    SourceKind.TOOL: gettext_lazy("A tool"),
    SourceKind.DOCUMENT: gettext_lazy("A document"),
    SourceKind.APP: gettext_lazy("The app"),
    SourceKind.IMPORT: gettext_lazy("An import"),
}


class Seen(Input):
    """The case as the screen showed it, and when."""

    version: int
    since: int = 0


class Escalation(Input):
    note: Remark


@staff_page(Can.REVIEW, scoped=False)
@require_http_methods(["GET", "HEAD", "POST"])
def case(request: StaffRequest, case_id: UUID) -> HttpResponse:
    step = request.POST.get("step", "")
    forms = {each.name: each(request.POST if step == each.name else None) for each in _FORMS}
    form = forms.get(step)
    if request.method != "POST" or (form and not form.is_valid()):
        return _show(request, case_id, forms)
    try:
        messages.success(request, _take(request, case_id, step, form.cleaned_data if form else {}))
    except Invalid as problem:
        if form is None:
            raise
        form.refuse(problem)
        return _show(request, case_id, forms)
    except Stale as problem:
        return _show(request, case_id, forms, problem)
    return go_to_next(request) or go_to(request, "queue")


@staff_page(Can.REVIEW, scoped=False)
@require_POST
def keep_lease(request: StaffRequest, case_id: UUID) -> HttpResponse:
    """Polled by the case screen. Answers with nothing, or with why the screen is out of date."""
    seen = _seen(request.POST)
    if timezone.now().timestamp() - seen.since > LONGEST_SITTING.total_seconds():
        why = _("This case has been open for a long time, so other reviewers can now take it.")
    else:
        try:
            renew_lease(request.actor, case_id, seen.version)
            return HttpResponse()
        except Problem as problem:
            why = problem.detail
    context = {"why": why, "case_id": case_id, "query": query_of(request)}
    return page(request, "console/review/out_of_date.html", context, status=HTMX_STOP_POLLING)


def _seen(posted: QueryDict) -> Seen:
    return checked(Seen, {name: posted[name] for name in Seen.model_fields if name in posted})


def _take(request: StaffRequest, case_id: UUID, step: str, values: dict[str, object]) -> str:
    """Takes a step, and says what came of it."""
    actor, version = request.actor, _seen(request.POST).version
    match step:
        case "approve" | "amend":
            return _approved(approve(actor, case_id, version, checked(Approval, values)))
        case "reject":
            reject(actor, case_id, version, checked(Reason, values))
            return _("Rejected. The subject can read the reason.")
        case "escalate":
            escalate(actor, case_id, version, checked(Escalation, values).note)
            return _("Escalated to the admins.")
        case "skip":
            skip(actor, case_id)
            return _("Skipped. It stays in the queue.")
        case "dismiss":
            dismiss(actor, case_id)
            return _("Closed. The write was not kept.")
    raise Invalid("step", _("Use one of the buttons on the case"))


def _approved(case: Case) -> str:
    if case.status == CaseStatus.OPEN:
        return _("Your approval is counted. A second person has to approve too.")
    if case.memory.awaiting == Awaiting.SUBJECT:
        return _("Approved. The subject has to confirm it before it replaces anything.")
    return _("Approved.")


def _show(
    request: StaffRequest, case_id: UUID, forms: Mapping[str, DecisionForm], refusal: Stale | None = None
) -> HttpResponse:
    query = query_of(request)
    try:
        file = open_file(request.actor, case_id)
    except Stale as problem:
        context = {"problem": refusal or problem, "refused": refusal is not None, "query": query}
        return page(request, "console/review/unavailable.html", context, status=problem.status)
    categories, amend_form = categories_of(request), forms[AmendForm.name]
    assert isinstance(amend_form, AmendForm)
    amend_form.offer(file.memory, file.case.lifetime_days, categories.values())
    policy = categories[file.memory.category]
    people = User.objects.in_bulk([vote.person for vote in file.votes if vote.person])
    screen = {
        "file": file,
        "row": summary_of(request, file.case, categories),
        "source": _SOURCES[file.memory.source_kind],
        "days_kept": min(filter(None, (policy.lifetime_days, file.case.lifetime_days)), default=None),
        "memory": file.memory,
        "policy": policy,
        "votes": [(vote, people.get(vote.person)) for vote in file.votes],
        "rejected_because": sentence_of(file.case) if file.case.appealed else "",
        "unreadable_fix": unreadable_fix() if "unreadable" in file.case.reasons else "",
        "forms": forms,
        "refusal": refusal,
        "query": query,
        "since": int(timezone.now().timestamp()),
    }
    status = refusal.status if refusal else 422 if any(form.errors for form in forms.values()) else 200
    return page(request, "console/review/case.html", screen, status)
