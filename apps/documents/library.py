"""Adds, reads and deletes a tenant's documents."""

from collections.abc import Collection
from itertools import pairwise
from typing import Annotated
from uuid import UUID

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import Field

from apps.accounts.actors import Actor, Can
from apps.accounts.locks import lock_tenant
from apps.audit.events import record
from apps.core import sql
from apps.core.embedding import embed
from apps.core.errors import NotFound, TooLarge
from apps.core.inputs import IS_PROSE, Input, Moment, Name
from apps.core.scope import tenant_scope
from apps.core.text import normalised
from apps.documents.chunking import passages
from apps.documents.disputes import open_disputes_with
from apps.documents.index import audience_of
from apps.documents.models import Chunk, Dispute, Document
from apps.records.search_data import describe

MAX_LENGTH = 1_000_000
MAX_CHUNKS_IN_A_DOCUMENT = 5_000
MAX_CHUNKS = 200_000
VERSIONS_KEPT = 50


class NewVersion(Input):
    """`authority`, `groups` and `topic` stay as in the latest version unless they are sent."""

    content: Annotated[str, Field(min_length=1, max_length=MAX_LENGTH), IS_PROSE]
    effective_at: Moment | None = Field(None, description="When it becomes current; now by default.")
    authority: float | None = Field(None, ge=0, le=1_000_000, description="On one topic, the higher wins.")
    groups: list[Name] | None = Field(None, max_length=100, description="Who may recall it; empty for all.")
    topic: Name | None = Field(None, description="The one question that it answers, such as `refunds`.")


def put_document(actor: Actor, name: str, new: NewVersion) -> Document:
    """Sending the latest version again changes nothing."""
    actor.require(Can.SET_POLICY)
    texts = passages(new.content)
    if len(texts) > MAX_CHUNKS_IN_A_DOCUMENT:
        raise TooLarge(
            f"content: Split it; a document may have {MAX_CHUNKS_IN_A_DOCUMENT:,} passages at most"
        )
    with tenant_scope(actor.tenant_id):
        if not (unchanged := _next_version(actor, name, new, len(texts)))._state.adding:
            return unchanged
    vectors = embed(texts)
    with tenant_scope(actor.tenant_id):
        lock_tenant(actor)
        document = _next_version(actor, name, new, len(texts))
        if not document._state.adding:
            return document
        document.save(force_insert=True)
        chunks = [_chunk(document, text) for text in texts]
        for chunk, vector in zip(chunks, vectors, strict=True):
            describe(chunk, chunk.content, vector, document.effective_at, also=f"{name} {document.topic}")
        sql.insert(chunks)
        _line_up(actor, document)
        open_disputes_with(actor, document, vectors)
        record(actor, "document.saved", object_id=document.id, version=document.version)
        actor.tenant.refresh_from_db(fields=["document_revision"])
    return document


def delete_document(actor: Actor, name: str) -> int:
    """Deletes every version, and counts them."""
    actor.require(Can.SET_POLICY)
    with tenant_scope(actor.tenant_id):
        lock_tenant(actor)
        ids = [version.id for version in get_versions(actor, name)]
        _remove(ids)
        record(actor, "document.deleted", object_id=ids[0], versions=ids)
        actor.tenant.refresh_from_db(fields=["document_revision"])
    return len(ids)


def get_versions(actor: Actor, name: str) -> list[Document]:
    """The latest first, with their text deferred. Call it inside a scope."""
    actor.require(Can.SET_POLICY)
    if versions := list(_versions(actor, name).defer("content")):
        return versions
    raise NotFound(_("There is no such document."))


def latest_versions(actor: Actor) -> QuerySet[Document]:
    actor.require(Can.SET_POLICY)
    return (
        Document.objects.filter(tenant=actor.tenant)
        .order_by("name", "-version")
        .distinct("name")
        .defer("content")
    )


def _versions(actor: Actor, name: str) -> QuerySet[Document]:
    return Document.objects.filter(tenant=actor.tenant, name=name).order_by("-version")


def _next_version(actor: Actor, name: str, new: NewVersion, chunk_count: int) -> Document:
    """An unsaved version, or the latest one if nothing would differ."""
    latest = _versions(actor, name).first() or Document(version=0)
    document = Document(
        tenant=actor.tenant,
        name=name,
        version=latest.version + 1,
        content=new.content,
        chunk_count=chunk_count,
        effective_at=new.effective_at or timezone.now(),
        authority=latest.authority if new.authority is None else new.authority,
        groups=latest.groups if new.groups is None else sorted(set(new.groups)),
        topic=normalised(new.topic or "") if "topic" in new.model_fields_set else latest.topic,
    )
    same = all(
        getattr(latest, each) == getattr(document, each)
        for each in ("content", "authority", "groups", "topic")
    )
    if same and (new.effective_at == latest.effective_at if new.effective_at else latest.state == "current"):
        return latest
    stored = Document.objects.filter(tenant=actor.tenant).aggregate(total=Sum("chunk_count", default=0))
    if stored["total"] + chunk_count > MAX_CHUNKS:
        raise TooLarge(f"content: A tenant may hold {MAX_CHUNKS:,} passages at most; delete a document first")
    return document


def _chunk(document: Document, text: str) -> Chunk:
    return Chunk(
        tenant_id=document.tenant_id,
        document_id=document.id,
        content=text,
        audience=audience_of(document.groups),
        authority=document.authority,
        observed_at=document.effective_at,
    )


def _line_up(actor: Actor, new: Document) -> None:
    """Each version ends where the next in effect begins, in whatever order they were sent."""
    versions = list(_versions(actor, new.name).defer("content").order_by("effective_at", "version"))
    for version, following in pairwise(versions):
        if version.valid_until != following.effective_at:
            version.valid_until = following.effective_at
            version.save(update_fields=["valid_until"])
            Chunk.objects.filter(document=version).update(valid_until=version.valid_until)
    new.refresh_from_db(fields=["valid_until"])
    if ended := [old.id for old in versions[:-VERSIONS_KEPT] if old.state == "replaced" and old != new]:
        _remove(ended)


def _remove(ids: Collection[UUID]) -> None:
    Dispute.objects.filter(Q(earlier__in=ids) | Q(later__in=ids)).delete()
    Chunk.objects.filter(document__in=ids).delete()
    Document.objects.filter(id__in=ids).delete()
