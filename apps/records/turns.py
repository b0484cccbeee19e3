"""Stored turns: how they are indexed, and how they go for good."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from apps.accounts.actors import Actor
from apps.accounts.models import Subject, Tenant
from apps.accounts.subjects import keyed_digest
from apps.audit import events
from apps.core import sql
from apps.core.embedding import embed
from apps.core.errors import Unavailable
from apps.records.models import Standing, Turn
from apps.records.search_data import describe, packed_terms
from apps.records.tombstones import bury


def turn_digest(tenant: Tenant, subject: Subject, conversation: str, outside_id: str, content: str) -> bytes:
    """Recognises a resent turn. It stays the same through an erasure."""
    return keyed_digest(tenant, bytes(subject.digest), "turn", conversation, outside_id, content)


def describe_turns(turns: Sequence[Turn], *, even_without_vectors: bool = False) -> None:
    """A deletion must not wait for an embedding endpoint; its turns are then found by their words alone."""
    for turn in turns:
        turn.embedding, turn.embedded_by, turn.terms = None, 0, b""
        turn.mentions_from = turn.mentions_until = None
    worded = [(turn, text) for turn in turns if (text := turn.searched_text)]
    if not worded:
        return
    try:
        vectors = embed([text for _, text in worded])
    except Unavailable:
        if not even_without_vectors:
            raise
        for turn, text in worded:
            turn.terms = packed_terms(text)
        return
    for (turn, text), vector in zip(worded, vectors, strict=True):
        describe(turn, text, vector, turn.observed_at)


def turn_digests(subject: Subject) -> list[bytes]:
    """For an erasure to bury, so that resending a conversation does not undo it."""
    return [bytes(digest) for digest in Turn.objects.filter(subject=subject).values_list("digest", flat=True)]


def remove_turns(subjects: Collection[Subject], turn_ids: Collection[UUID]) -> dict[UUID, int]:
    """Counts them by subject. Memories outlive their turns. The caller holds the subjects' locks."""
    sql.run("DELETE FROM records_citation WHERE turn_id = ANY(%s)", [list(turn_ids)])
    removed = sql.rows(
        "DELETE FROM records_turn WHERE id = ANY(%s) RETURNING subject_id, digest", [list(turn_ids)]
    )
    digests: dict[UUID, list[bytes]] = defaultdict(list)
    for subject_id, digest in removed:
        digests[subject_id].append(digest)
    for subject in subjects:
        if subject.id in digests:
            bury(subject, digests[subject.id], Standing.TYPED)
    return {subject_id: len(own) for subject_id, own in digests.items()}


def expire_turns(actor: Actor, turn_ids: Collection[UUID]) -> int:
    """For the sweep, which holds the subjects' locks."""
    owners = Subject.objects.filter(id__in=Turn.objects.filter(id__in=turn_ids).values("subject"))
    counts = remove_turns(list(owners), turn_ids)
    events.store(
        [events.event(actor, "turns.expired", owner, turns=count) for owner, count in counts.items()]
    )
    return sum(counts.values())
