from typing import Annotated
from uuid import UUID

from django.http import HttpResponse
from ninja import Query, Router
from pydantic import Field, SkipValidation
from typing_extensions import TypedDict

from apps.api.http import ApiRequest, SubjectInQuery, answers, json_answer
from apps.api.shapes import GateAnswer, MemoryShape, gate_answer, memory_shape
from apps.core.errors import Invalid
from apps.core.inputs import Input, Name, OutsideId, checked
from apps.gate.disclosure import answer_for
from apps.gate.edits import Edit, edit_memory
from apps.gate.proposals import MAX_BATCH, Answer, Proposal, invalid
from apps.gate.upkeep import confirm_memory, set_paused
from apps.gate.writes import propose, propose_all
from apps.recall.lookup import list_memories, read_memory
from apps.records.models import Status
from apps.retention.erasure import delete_memories
from apps.retention.receipts import ReceiptDocument, receipt_document

router = Router(tags=["Memories"])


class Batch(Input):
    # Checked one by one, so that a bad item does not fail the others.
    items: Annotated[list[SkipValidation[Proposal]], Field(max_length=MAX_BATCH)]


class BatchAnswer(TypedDict):
    results: list[GateAnswer]


class MemoryPage(TypedDict):
    items: list[MemoryShape]
    next: UUID | None


class MemoryWithHistory(MemoryShape):
    history: list[MemoryShape]


class Changed(TypedDict):
    changed: bool


@router.post("/memories", response=answers(GateAnswer))
def propose_a_memory(request: ApiRequest, body: Proposal) -> HttpResponse:
    """Sends one fact through the gate. `outcome` says what happened to it, and `message` says so in words."""
    return json_answer(gate_answer(answer_for(request.auth, propose(request.auth, body), body)))


@router.post("/memories/batch", response=answers(BatchAnswer))
def propose_a_batch(request: ApiRequest, body: Batch) -> HttpResponse:
    """The same as one call for each item, in order. A bad item gets the outcome `invalid`."""
    items = [_proposal_or_refusal(item) for item in body.items]
    decided = iter(propose_all(request.auth, [item for item in items if isinstance(item, Proposal)]))
    results = [
        answer_for(request.auth, next(decided), item) if isinstance(item, Proposal) else item
        for item in items
    ]
    return json_answer({"results": list(map(gate_answer, results))})


@router.get("/memories", response=answers(MemoryPage))
def list_a_subjects_memories(
    request: ApiRequest,
    subject: SubjectInQuery = None,
    key: Name | None = None,
    scope: Name | None = None,
    source_id: OutsideId | None = None,
    status: Status = Status.ACTIVE,
    cursor: UUID | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> HttpResponse:
    """The oldest first. With `key` it is an exact look-up, which obeys the subject's switches."""
    page, after = list_memories(
        request.auth,
        subject,
        key=key,
        scope=scope,
        source_id=source_id,
        status=status,
        after=cursor,
        limit=limit,
    )
    return json_answer({"items": [memory_shape(memory) for memory in page], "next": after})


@router.get("/memories/{memory_id}", response=answers(MemoryWithHistory))
def read_a_memory(request: ApiRequest, memory_id: UUID, subject: SubjectInQuery = None) -> HttpResponse:
    """`history` holds what it said before and what it replaced, the latest first."""
    memory, history = read_memory(request.auth, subject, memory_id)
    return json_answer({**memory_shape(memory), "history": [memory_shape(version) for version in history]})


@router.patch("/memories/{memory_id}", response=answers(GateAnswer))
def correct_a_memory(
    request: ApiRequest, memory_id: UUID, body: Edit, subject: SubjectInQuery = None
) -> HttpResponse:
    """The new text passes the gate. If it is held, the old text stops being used at once."""
    answer = edit_memory(request.auth, subject, memory_id, body)
    return json_answer(gate_answer(answer_for(request.auth, answer, body)))


@router.delete("/memories/{memory_id}", response=answers(ReceiptDocument))
def delete_a_memory(
    request: ApiRequest, memory_id: UUID, subject: SubjectInQuery = None, never_again: bool = False
) -> HttpResponse:
    """Deletes it at once, with its history. With `never_again`, only the subject can add it again."""
    receipt = delete_memories(request.auth, subject, [memory_id], never_again=never_again)
    return json_answer(receipt_document(receipt))


@router.post("/memories/{memory_id}/confirm", response=answers(GateAnswer))
def confirm_a_memory(request: ApiRequest, memory_id: UUID, subject: SubjectInQuery = None) -> HttpResponse:
    """Reports that the subject said yes. This ends `needs_confirmation`, or renews a live memory."""
    answer = confirm_memory(request.auth, subject, memory_id)
    return json_answer(gate_answer(answer_for(request.auth, answer)))


@router.post("/memories/{memory_id}/pause", response=answers(Changed))
def pause_a_memory(request: ApiRequest, memory_id: UUID, subject: SubjectInQuery = None) -> HttpResponse:
    """Keeps a memory, but stops using it."""
    return json_answer({"changed": bool(set_paused(request.auth, subject, [memory_id], paused=True))})


@router.post("/memories/{memory_id}/resume", response=answers(Changed))
def resume_a_memory(request: ApiRequest, memory_id: UUID, subject: SubjectInQuery = None) -> HttpResponse:
    return json_answer({"changed": bool(set_paused(request.auth, subject, [memory_id], paused=False))})


def _proposal_or_refusal(item: object) -> Proposal | Answer:
    try:
        return checked(Proposal, item)
    except Invalid as problem:
        return invalid(problem)
