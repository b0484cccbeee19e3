"""Builds the memory that a proposal would become."""

from datetime import datetime

from apps.accounts.actors import Actor, ActorKind
from apps.accounts.models import Subject
from apps.accounts.subjects import keyed_digest
from apps.core import sql
from apps.gate.proposals import ImportedProposal, Origin, Proposal
from apps.records.models import FIRST_HAND, UNTRUSTED, Layer, Memory, SourceKind, Standing, Status
from apps.records.search_data import describe_words, gist_digest

CONFIDENCE_OF_A_GUESS = 0.8


def draft_of(actor: Actor, subject: Subject, proposal: Proposal, now: datetime) -> Memory:
    kind, confirmed = _authorship(actor, proposal)
    named = proposal.supersedes or []
    draft = sql.new(
        Memory,
        tenant_id=actor.tenant_id,
        subject_id=subject.id,
        layer=Layer.SUMMARIES if proposal.category == "summary" else Layer.MEMORIES,
        category=proposal.category,
        key=proposal.key or "",
        scope=proposal.scope or "",
        metadata=proposal.metadata or {},
        confidence=1 if confirmed else CONFIDENCE_OF_A_GUESS,
        status=Status.PENDING,
        stays_paused=isinstance(proposal, ImportedProposal) and proposal.paused,
        supersedes=named if isinstance(named, list) else [named],
        observed_at=proposal.observed_at or now,
        created_at=now,
        requested_expiry=proposal.expires_at,
    )
    if proposal.confidence is not None:
        draft.confidence = proposal.confidence
    if proposal.importance is not None:
        draft.importance = proposal.importance
    set_source(actor, draft, kind, proposal.source.id, confirmed=confirmed)
    set_content(actor, subject, draft, proposal.content)
    return draft


def set_source(actor: Actor, draft: Memory, kind: str, source_id: str, *, confirmed: bool) -> None:
    draft.source_kind, draft.source_id, draft.confirmed = kind, source_id, confirmed
    draft.api_key_id = actor.api_key_id
    draft.seen_sources = [int.from_bytes(keyed_digest(actor.tenant, kind, source_id)[:8], signed=True)]


def set_content(actor: Actor, subject: Subject, draft: Memory, content: str) -> None:
    draft.content, draft.gist = content, gist_digest(actor.tenant, subject, content)
    describe_words(draft, content, draft.observed_at)


def standing_of(actor: Actor, draft: Memory, origin: Origin = Origin.DIRECT) -> Standing:
    if origin in (Origin.IMPORT, Origin.BULK_IMPORT) or draft.source_kind == SourceKind.IMPORT:
        return Standing.REPLAYED
    if origin is Origin.DERIVED or draft.source_kind not in FIRST_HAND:
        return Standing.INFERRED
    return Standing.TYPED if actor.kind is ActorKind.SUBJECT else Standing.STATED


def _authorship(actor: Actor, proposal: Proposal) -> tuple[str, bool]:
    kind = proposal.source.kind
    # A token cannot raise its own standing. It may lower it, by owning up to a tool or a document.
    if kind in UNTRUSTED:
        return kind, False
    if actor.kind is ActorKind.SUBJECT_TOKEN:
        return SourceKind.ASSISTANT, False
    return kind, kind in FIRST_HAND if proposal.confirmed is None else proposal.confirmed
