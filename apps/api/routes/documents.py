from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.http import HttpResponse
from ninja import Path, Query, Router
from pydantic import Field
from typing_extensions import TypedDict

from apps.accounts.actors import Can
from apps.api.http import ApiRequest, answers, json_answer
from apps.core.errors import NotFound
from apps.core.inputs import Input, OutsideId
from apps.core.paging import page_of
from apps.core.scope import tenant_scope
from apps.documents import library
from apps.documents.disputes import settle_dispute, standing_disputes
from apps.documents.models import Dispute, Document

router = Router(tags=["Documents"])

DocumentName = Annotated[OutsideId, Path(description="May hold slashes.")]
PAGE = 200


class VersionShape(TypedDict):
    id: UUID
    name: str
    version: int
    state: str
    effective_at: datetime
    valid_until: datetime | None
    authority: float
    groups: list[str]
    topic: str | None
    chunks: int


class DisputeShape(TypedDict):
    id: UUID
    documents: list[VersionShape]
    settled: str | None
    winner: str | None


class SavedVersion(VersionShape):
    disputes: list[DisputeShape]


class WholeDocument(VersionShape):
    content: str
    versions: list[VersionShape]


class DocumentPage(TypedDict):
    items: list[VersionShape]
    next: str | None


class DisputePage(TypedDict):
    items: list[DisputeShape]
    next: UUID | None


class DeletedVersions(TypedDict):
    versions: int


class Ruling(Input):
    winner: OutsideId | None = Field(description="A document's name, or null if both stand.")


@router.get("/documents", response=answers(DocumentPage))
def list_documents(request: ApiRequest, cursor: OutsideId | None = None) -> HttpResponse:
    """The latest version of each, by name."""
    with tenant_scope(request.auth.tenant_id):
        latest = library.latest_versions(request.auth).filter(name__gt=cursor or "")
        page, following = page_of(latest, PAGE, lambda document: document.name)
    return json_answer({"items": [_version(each) for each in page], "next": following})


@router.put("/documents/{path:name}", response=answers(SavedVersion))
def put_a_document(request: ApiRequest, name: DocumentName, body: library.NewVersion) -> HttpResponse:
    """Adds a version. `disputes` lists the documents that answer its topic differently."""
    document = library.put_document(request.auth, name, body)
    with tenant_scope(request.auth.tenant_id):
        own = standing_disputes(request.auth, of=document)
        return json_answer({**_version(document), "disputes": [_dispute(each) for each in own]})


@router.get("/documents/{path:name}", response=answers(WholeDocument))
def read_a_document(
    request: ApiRequest, name: DocumentName, version: Annotated[int | None, Query(ge=1)] = None
) -> HttpResponse:
    """The latest version, or the one asked for."""
    with tenant_scope(request.auth.tenant_id):
        versions = library.get_versions(request.auth, name)
        for wanted in versions:
            if version in (None, wanted.version):
                listed = [_version(each) for each in versions]
                return json_answer({**_version(wanted), "content": wanted.content, "versions": listed})
    raise NotFound("version: The document has no such version")


@router.delete("/documents/{path:name}", response=answers(DeletedVersions))
def delete_a_document(request: ApiRequest, name: DocumentName) -> HttpResponse:
    return json_answer({"versions": library.delete_document(request.auth, name)})


@router.get("/disputes", response=answers(DisputePage))
def list_open_disputes(request: ApiRequest, cursor: UUID | None = None) -> HttpResponse:
    """Pairs of documents with the same topic and authority. It needs the permission `review` or `admin`."""
    request.auth.require_any(Can.REVIEW, Can.SET_POLICY)
    with tenant_scope(request.auth.tenant_id):
        unsettled = standing_disputes(request.auth).filter(settled="", id__gt=cursor or UUID(int=0))
        page, following = page_of(unsettled, PAGE, lambda dispute: dispute.id)
    return json_answer({"items": [_dispute(each) for each in page], "next": following})


@router.post("/disputes/{dispute_id}/decision", response=answers(DisputeShape))
def decide_a_dispute(request: ApiRequest, dispute_id: UUID, body: Ruling) -> HttpResponse:
    return json_answer(_dispute(settle_dispute(request.auth, dispute_id, body.winner)))


def _version(document: Document) -> VersionShape:
    return {
        "id": document.id,
        "name": document.name,
        "version": document.version,
        "state": document.state,
        "effective_at": document.effective_at,
        "valid_until": document.valid_until,
        "authority": document.authority,
        "groups": document.groups,
        "topic": document.topic or None,
        "chunks": document.chunk_count,
    }


def _dispute(dispute: Dispute) -> DisputeShape:
    return {
        "id": dispute.id,
        "documents": [_version(side) for side in dispute.sides],
        "settled": dispute.settled or None,
        "winner": dispute.winner.name if dispute.winner else None,
    }
