from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.http import HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from apps.api.http import ApiRequest, SubjectInQuery, answers, json_answer
from apps.api.shapes import GateAnswer, gate_answer
from apps.conversations.batches import Role, TurnBatch
from apps.conversations.models import JobStatus
from apps.conversations.results import read_job
from apps.conversations.turns import delete_conversation, list_turns, store_turns
from apps.core.inputs import OutsideId
from apps.records.models import Turn

router = Router(tags=["Conversations"])


class StoredShape(TypedDict):
    stored: int
    job: UUID | None


class TurnShape(TypedDict):
    id: str
    role: Role
    content: str
    speaker: str | None
    scope: str | None
    at: datetime
    expires_at: datetime


class TurnPage(TypedDict):
    items: list[TurnShape]
    next: int | None


class Deleted(TypedDict):
    counts: dict[str, int]


class JobShape(TypedDict):
    id: UUID
    status: JobStatus
    attempts: int
    error: str | None
    results: list[GateAnswer]


@router.post("/turns", response=answers(StoredShape))
def send_turns(request: ApiRequest, body: TurnBatch) -> HttpResponse:
    """Stores the turns that are new, with whatever may not be kept masked. Extraction follows in `job`."""
    stored = store_turns(request.auth, body)
    return json_answer({"stored": stored.stored, "job": stored.job})


@router.get("/turns", response=answers(TurnPage))
def list_a_conversation(
    request: ApiRequest,
    conversation: OutsideId,
    subject: SubjectInQuery = None,
    cursor: Annotated[int, Query(ge=-1, lt=2**31)] = -1,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> HttpResponse:
    """The turns as they are stored, in order. They are not filtered for a model: use recall for that."""
    page, after = list_turns(request.auth, subject, conversation, after=cursor, limit=limit)
    return json_answer({"items": [_turn_shape(turn) for turn in page], "next": after})


@router.delete("/turns", response=answers(Deleted))
def delete_a_conversation(
    request: ApiRequest, conversation: OutsideId, subject: SubjectInQuery = None
) -> HttpResponse:
    """Deletes its turns and its summary for good. The memories that were learned from it stay."""
    return json_answer({"counts": delete_conversation(request.auth, subject, conversation)})


@router.get("/jobs/{job_id}", response=answers(JobShape))
def read_a_job(request: ApiRequest, job_id: UUID, subject: SubjectInQuery = None) -> HttpResponse:
    """`results` holds the gate's answer for each fact and summary line that was proposed."""
    job, results = read_job(request.auth, subject, job_id)
    return json_answer(
        {
            "id": job.id,
            "status": job.status,
            "attempts": job.attempts,
            "error": job.error or None,
            "results": [gate_answer(answer) for answer in results],
        }
    )


def _turn_shape(turn: Turn) -> TurnShape:
    return {
        "id": turn.outside_id,
        "role": Role(turn.role),
        "content": turn.content,
        "speaker": turn.speaker or None,
        "scope": turn.scope or None,
        "at": turn.observed_at,
        "expires_at": turn.expires_at,
    }
