from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from apps.accounts.actors import Can
from apps.accounts.subjects import reading_subject
from apps.api.http import ApiRequest, SubjectInQuery, answers, json_answer
from apps.api.shapes import MemoryShape, memory_shape
from apps.core.errors import Invalid
from apps.core.inputs import Name
from apps.gate.decisions import Approval, Reason, approve, reject
from apps.gate.decisions.amending import Amendment
from apps.gate.disclosure import memory_for
from apps.review.appeals import Appeal, Remark, appeal
from apps.review.escalation import escalate
from apps.review.grounds import Ground
from apps.review.models import Case
from apps.review.outcomes import rejections_of
from apps.review.queue import Filters, Only, list_cases

router = Router(tags=["Review"])


class Decision(Amendment):
    """`content`, `category` and `lifetime_days` amend an approval; `sentence` goes with a rejection."""

    decision: Literal["approve", "reject", "escalate"]
    version: int
    reason: Remark | None = Field(None, description="A rejection's code. Any other text is a private note.")
    note: Remark | None = Field(None, description="For other reviewers only.")
    sentence: Remark | None = Field(None, description="Tells the subject why it was rejected.")


class CaseShape(TypedDict):
    id: UUID
    version: int
    status: str
    memory: MemoryShape
    reasons: list[str]
    risk: int
    approvals: int
    approvals_needed: int
    lifetime_days: int | None
    escalated: bool
    appealed: bool
    statement: str | None
    leased: bool
    opened_at: datetime
    deadline: datetime | None


class CasePage(TypedDict):
    items: list[CaseShape]
    next: str | None


class RejectionShape(TypedDict):
    memory: MemoryShape
    sentence: str
    at: datetime
    appeal_until: datetime | None


class Rejections(TypedDict):
    items: list[RejectionShape]
    next: None


@router.get("/reviews", response=answers(CasePage))
def list_open_cases(
    request: ApiRequest,
    category: Name | None = None,
    risk: Annotated[int | None, Query(ge=1, le=3)] = None,
    only: Only | None = None,
    cursor: Name | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> HttpResponse:
    """The riskiest first, then the oldest."""
    cases, after = list_cases(request.auth, Filters(category=category, risk=risk, only=only), cursor, limit)
    return json_answer({"items": [_case_shape(case) for case in cases], "next": after})


@router.post("/reviews/{case_id}/decision", response=answers(CaseShape))
def decide_a_case(request: ApiRequest, case_id: UUID, body: Decision) -> HttpResponse:
    """A case that needs two people stays `open` after the first approval. 409 if it has changed."""
    amendment = body.model_dump(include=set(Amendment.model_fields), exclude_none=True)
    if amendment and body.decision != "approve":
        raise Invalid(next(iter(amendment)), "Only an approval can change the write")
    if body.sentence and body.decision != "reject":
        raise Invalid("sentence", "Only a rejection has a sentence for the subject")
    coded = body.decision == "reject" and body.reason in Ground.values
    if body.note and body.reason and not coded:
        raise Invalid("reason", f"With a `note`, choose one of {', '.join(Ground.values)}")
    note = body.note or ("" if coded else body.reason or "")
    if body.decision == "approve":
        case = approve(request.auth, case_id, body.version, Approval(**amendment, note=note))
    elif body.decision == "reject":
        ground = Ground(str(body.reason)) if coded else Ground.OTHER
        reason = Reason(ground=ground, sentence=body.sentence or "", note=note)
        case = reject(request.auth, case_id, body.version, reason)
    else:
        case = escalate(request.auth, case_id, body.version, note)
    return json_answer(_case_shape(case))


@router.get("/rejections", response=answers(Rejections))
def list_a_subjects_rejections(request: ApiRequest, subject: SubjectInQuery = None) -> HttpResponse:
    """The latest 100 writes that reviewers turned down in the last 14 days, each with its reason."""
    # Rejected text is for the app to show to its subject, never for a model.
    request.auth.require(Can.EXPORT)
    with reading_subject(request.auth, subject) as found:
        rejections = rejections_of(found) if found else []
    items = [
        {
            "memory": memory_shape(each.memory),
            "sentence": each.sentence,
            "at": each.at,
            "appeal_until": each.appeal_until,
        }
        for each in rejections
    ]
    return json_answer({"items": items, "next": None})


@router.post("/memories/{memory_id}/appeal", response=answers(MemoryShape))
def appeal_a_rejection(
    request: ApiRequest, memory_id: UUID, body: Appeal, subject: SubjectInQuery = None
) -> HttpResponse:
    """Reports that the subject wants another reviewer to look. The memory is `pending` again."""
    case = appeal(request.auth, subject, memory_id, body.statement)
    return json_answer(memory_shape(memory_for(request.auth, case.memory)))


def _case_shape(case: Case) -> CaseShape:
    return {
        "id": case.id,
        "version": case.version,
        "status": case.status,
        "memory": memory_shape(case.memory),
        "reasons": case.reasons,
        "risk": case.risk,
        "approvals": len(case.approvers),
        "approvals_needed": case.approvals_needed,
        "lifetime_days": case.lifetime_days,
        "escalated": case.escalated,
        "appealed": case.appealed,
        "statement": case.statement or None,
        "leased": case.lease_holder is not None,
        "opened_at": case.opened_at,
        "deadline": case.deadline,
    }
