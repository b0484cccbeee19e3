"""The routes that mem0's `MemoryClient` calls, under /mem0."""

import ast
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from typing import Annotated, Any
from uuid import UUID

from django.http import HttpResponse
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from ninja import NinjaAPI, Path, Query

from apps.accounts.actors import Actor, Can
from apps.accounts.subjects import not_found, reading_subject
from apps.api.errors import answer_refusals
from apps.api.http import ApiRequest, Credential, json_answer
from apps.api.mem0.adding import add_messages
from apps.api.mem0.filters import ALSO, ENTITIES
from apps.api.mem0.messages import Add, Batch, Search, Selection, Update, as_mem0, one_subject, unit_score
from apps.api.parsing import BoundedParser
from apps.core.errors import Forbidden, Invalid, NotFound, Stale
from apps.core.inputs import OutsideId, checked, labelled_values
from apps.core.links import public_url
from apps.core.scope import tenant_scope
from apps.gate.disclosure import answer_for
from apps.gate.edits import Edit, edit_memory
from apps.gate.proposals import Answer, Outcome
from apps.gate.screened import require_screenable
from apps.recall.lookup import memories_where, read_memory
from apps.recall.questions import Question
from apps.recall.service import recall
from apps.records.access import memories_of
from apps.records.models import Layer, Memory, Status
from apps.retention.erasure import delete_memories, erase_subject

IDS_IN_AN_EVENT = 100
HELD = (Outcome.QUEUED, Outcome.NEEDS_CONFIRMATION)


class TokenCredential(Credential):
    openapi_scheme = "token"


api = NinjaAPI(
    urls_namespace="mem0", auth=TokenCredential(), parser=BoundedParser(), openapi_url=None, docs_url=None
)
answer_refusals(api)


@api.get("/v1/ping/")
def ping(request: ApiRequest) -> HttpResponse:
    # With a `user_email`, the client would report it to mem0's analytics.
    tenant_id = request.auth.tenant_id
    return json_answer({"status": "ok", "org_id": tenant_id, "project_id": tenant_id})


@api.post("/v3/memories/add/")
def add(request: ApiRequest, body: Add) -> HttpResponse:
    answers, nothing = add_messages(request.auth, body)
    saved = [(each, each.memory) for each in answers if each.outcome is Outcome.SAVED and each.memory]
    return json_answer(
        {
            # The work is done by now, so the id need only say what it made.
            "event_id": "e"
            + urlsafe_base64_encode(b"".join(each.id.bytes for _, each in saved[:IDS_IN_AN_EVENT])),
            "status": "SUCCEEDED",
            "results": [_result(memory) | {"replaced": answer.superseded} for answer, memory in saved],
            "duplicates": [_told(each) for each in answers if each.outcome is Outcome.DUPLICATE],
            "held": [_told(each) for each in answers if each.outcome in HELD],
            "refused": [_told(each) for each in answers if each.outcome is Outcome.REJECTED],
            "message": " ".join(dict.fromkeys(each.message for each in answers)) or nothing,
        }
    )


@api.get("/v1/event/{event_id}/")
def read_event(request: ApiRequest, event_id: str) -> HttpResponse:
    try:
        packed = urlsafe_base64_decode(event_id.removeprefix("e"))
        ids = [UUID(bytes=packed[at : at + 16]) for at in range(0, len(packed), 16)][:IDS_IN_AN_EVENT]
    except ValueError:
        raise not_found() from None
    owned = _by_subject(request.auth, Can.READ, ids)
    found = [read_memory(request.auth, owner, each)[0] for (owner, _), own in owned.items() for each in own]
    return json_answer({"id": event_id, "status": "SUCCEEDED", "results": [_result(each) for each in found]})


@api.post("/v3/memories/search/")
def search(request: ApiRequest, body: Search) -> HttpResponse:
    named = body.filter()
    subject = one_subject(named, has_own=bool(request.auth.subject_id))
    asked = {"subject": subject, "query": body.query, "limit": body.top_k, "now": body.reference_date}
    question = checked(Question, asked | {"layers": [Layer.MEMORIES], "token_budget": 1_000_000})
    items = recall(request.auth, question, among=named.condition).items
    return json_answer(
        {"results": [as_mem0(each, subject) for each in items if unit_score(each.score) >= body.threshold]}
    )


@api.post("/v3/memories/")
def get_all(
    request: ApiRequest,
    body: Selection,
    page: Annotated[int, Query(ge=1, le=1_000_000)] = 1,
    page_size: Annotated[int, Query(ge=1, le=1_000)] = 100,
) -> HttpResponse:
    named = body.filter()
    subject = one_subject(named, has_own=bool(request.auth.subject_id))
    count, memories = memories_where(
        request.auth, subject, named.condition, (page - 1) * page_size, page_size
    )

    def link(number: int) -> str:
        return public_url(request, f"{request.path}?page={number}&page_size={page_size}")

    return json_answer(
        {
            "count": count,
            "next": link(page + 1) if page * page_size < count else None,
            "previous": link(page - 1) if page > 1 else None,
            "results": [as_mem0(memory, subject) for memory in memories],
        }
    )


@api.get("/v1/memories/{memory_id}/")
def get(request: ApiRequest, memory_id: UUID) -> HttpResponse:
    ((owner, user_id),) = _by_subject(request.auth, Can.READ, [memory_id])
    memory, _ = read_memory(request.auth, owner, memory_id)
    # The protocol has no status: whatever it is given counts as remembered.
    if memory.status != Status.ACTIVE or not memory.is_live:
        raise not_found()
    return json_answer(as_mem0(memory, user_id))


@api.get("/v1/memories/{memory_id}/history/")
def history(request: ApiRequest, memory_id: UUID) -> HttpResponse:
    ((owner, user_id),) = _by_subject(request.auth, Can.READ, [memory_id])
    memory, earlier = read_memory(request.auth, owner, memory_id)
    let_in = memory.status not in (Status.PENDING, Status.REVOKED)
    versions: list[Memory | None] = [None, *reversed(earlier), *([memory] if let_in else [])]
    return json_answer(
        [
            {
                "id": new.id,
                "memory_id": memory.id,
                "user_id": user_id,
                "old_memory": old.content if old else None,
                "new_memory": new.content,
                "event": "UPDATE" if old else "ADD",
                "created_at": new.observed_at,
            }
            for old, new in pairwise(versions)
            if new
        ]
    )


@api.put("/v1/memories/{memory_id}/")
def update(request: ApiRequest, memory_id: UUID, body: Update) -> HttpResponse:
    ((owner, user_id),) = _by_subject(request.auth, Can.WRITE, [memory_id])
    answer = _update(request.auth, owner, memory_id, body)
    # A caller of mem0 takes any 200 for a change that is now in use.
    if answer.memory is None:
        raise Invalid("text", answer.message, code="rejected")
    if answer.outcome in HELD:
        raise Stale(f"{answer.message} The old text is no longer used.", code=answer.outcome)
    return json_answer(
        as_mem0(answer.memory, user_id) | {"text": answer.memory.content, "message": answer.message}
    )


@api.delete("/v1/memories/{memory_id}/")
def delete(request: ApiRequest, memory_id: UUID) -> HttpResponse:
    _delete(request.auth, [memory_id])
    return json_answer({"message": "The memory is deleted."})


@api.delete("/v1/memories/")
def delete_all(request: ApiRequest) -> HttpResponse:
    if any(len(values) > 1 for _, values in request.GET.lists()):
        raise Invalid("user_id", "Name exactly one, and each other filter once")
    sent = {
        name: _literal(name, value) if name in ("filters", "metadata") else value
        for name, (value,) in request.GET.lists()
    }
    named = checked(Selection, sent).filter()
    request.auth.require(Can.ERASE)
    subject = one_subject(named, has_own=False)
    if named.condition is None:
        return _erase(request.auth, subject)
    with reading_subject(request.auth, subject) as found:
        current = memories_of(found).exclude(status=Status.SUPERSEDED) if found else Memory.objects.none()
        ids = list(current.filter(named.condition).values_list("id", flat=True))
    receipt_id = delete_memories(request.auth, subject, ids).id if ids else None
    return json_answer({"message": f"Memories deleted: {len(ids)}.", "event_id": "e", "receipt": receipt_id})


@api.put("/v1/batch/")
def update_many(request: ApiRequest, body: Batch) -> HttpResponse:
    owned = _by_subject(request.auth, Can.WRITE, [each.memory_id for each in body.memories])
    owners = {memory_id: owner for (owner, _), own in owned.items() for memory_id in own}
    require_screenable(
        text for each in body.memories for text in (each.text or "", *labelled_values(each.metadata))
    )
    held, refused = [], []
    for change in body.memories:
        try:
            answer = _update(request.auth, owners[change.memory_id], change.memory_id, change)
        except (Invalid, NotFound, Stale) as problem:
            answer = Answer(Outcome.INVALID, problem=problem)
        if answer.outcome in HELD:
            held.append(_told(answer))
        elif answer.memory is None:
            refused.append(_told(answer) | {"id": change.memory_id})
    done = len(body.memories) - len(held) - len(refused)
    message = f"Updated {done}, held {len(held)}, refused {len(refused)}."
    return json_answer({"message": message, "held": held, "refused": refused})


@api.delete("/v1/batch/")
def delete_many(request: ApiRequest, body: Batch) -> HttpResponse:
    ids = {each.memory_id for each in body.memories}
    _delete(request.auth, ids)
    return json_answer({"message": f"Memories deleted: {len(ids)}."})


@api.get("/v1/entities/")
def list_users(request: ApiRequest) -> HttpResponse:
    """`reset()` and `delete_users()` without a user start here, and would go on to erase everybody."""
    raise Forbidden("Listing every user, and so reset(), is refused. Erase one with delete_all(user_id=...).")


@api.delete("/v2/entities/{kind}/{path:name}/")
def delete_user(request: ApiRequest, kind: str, name: Annotated[OutsideId, Path()]) -> HttpResponse:
    if kind != "user":
        raise Invalid("user_id", "Name a user. To delete what one agent or run added, use delete_all")
    return _erase(request.auth, name)


def _by_subject(actor: Actor, right: Can, memory_ids: Collection[UUID]) -> dict[tuple[UUID, str], list[UUID]]:
    """The protocol names a memory without its user. Each service checks the actor against that subject."""
    actor.require(right)
    owned: dict[tuple[UUID, str], list[UUID]] = defaultdict(list)
    with tenant_scope(actor.tenant_id):
        found = Memory.objects.filter(id__in=memory_ids).values_list(
            "id", "subject_id", "subject__external_id"
        )
        for memory_id, subject_id, user_id in found:
            if actor.subject_id in (None, subject_id):
                owned[subject_id, user_id].append(memory_id)
    if sum(map(len, owned.values())) != len(set(memory_ids)):
        raise not_found()
    return owned


def _update(actor: Actor, owner: UUID, memory_id: UUID, change: Update) -> Answer:
    metadata = change.metadata
    if metadata is not None:
        with reading_subject(actor, owner):
            kept = Memory.objects.filter(id=memory_id).values_list("metadata", flat=True).first() or {}
        metadata = metadata | {name: kept[name] for name in (*ENTITIES, ALSO) if name in kept}
    edit = checked(Edit, {"content": change.text, "metadata": metadata})
    sent = edit.model_copy(update={"metadata": change.metadata})
    return answer_for(actor, edit_memory(actor, owner, memory_id, edit), sent)


def _delete(actor: Actor, memory_ids: Collection[UUID]) -> None:
    for (owner, _), own in _by_subject(actor, Can.DELETE, memory_ids).items():
        delete_memories(actor, owner, own)


def _erase(actor: Actor, subject: str | None) -> HttpResponse:
    receipt = erase_subject(actor, subject)
    return json_answer(
        {"message": "Everything about this user is erased.", "event_id": "e", "receipt": receipt.id}
    )


def _literal(name: str, text: str) -> object:
    """The client puts a dictionary into the query string as Python prints it."""
    try:
        return ast.literal_eval(text[:2_000])
    except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
        raise Invalid(name, "Input should be a dictionary of at most 2,000 characters") from None


def _result(memory: Memory) -> dict[str, Any]:
    return {"id": memory.id, "memory": memory.content, "data": {"memory": memory.content}, "event": "ADD"}


def _told(answer: Answer) -> dict[str, Any]:
    memory_id = answer.memory.id if answer.memory else None
    return {"id": memory_id, "outcome": answer.outcome, "reasons": answer.reasons, "message": answer.message}
