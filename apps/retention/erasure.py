"""Deletes memories on request, and erases subjects. The panel, the API and the console all come here."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import Who, changing_subject, lock_subject, reading_subject
from apps.audit import events
from apps.audit.outbox.queuing import announce_erasure
from apps.core import sql
from apps.core.errors import Invalid
from apps.core.inputs import Input, Moment, Name, checked
from apps.core.inventory import Holding, OnErasure, holdings
from apps.core.scope import tenant_scope
from apps.records import index_cache
from apps.records.access import earlier_versions, get_memories, require_reach
from apps.records.copies import detached_copies, unheld
from apps.records.deletion import COUNTED_AS, MEMORY_COUNTS, remove_dependants, remove_memories
from apps.records.models import Memory, Standing, Status, Tombstone
from apps.records.tombstones import bury
from apps.records.turns import turn_digests
from apps.retention.models import Receipt
from apps.retention.receipts import issue_receipt
from apps.review.cases import close_cases
from apps.review.models import CaseStatus

_BY_CATEGORY = (
    "SELECT category, count(*) FROM records_memory WHERE subject_id = %s AND superseded_by IS NULL GROUP BY 1"
)


class _Request(Input):
    reference: Name | None
    requested_at: Moment | None


def delete_memories(
    actor: Actor, who: Who, memory_ids: Collection[UUID], *, never_again: bool = False
) -> Receipt:
    """Deletes at once, with no grace period. The same text is then kept out of guesses and imports, and
    with `never_again` out of everything but what the subject types in the panel."""
    actor.require(Can.DELETE)
    with changing_subject(actor, who) as subject:
        require_reach(actor, subject, memory_ids)
        memories = _with_ended_twins(subject, get_memories(subject, memory_ids))
        doomed = [memory.id for memory in memories]
        versions = earlier_versions(doomed)
        close_cases(actor, doomed, CaseStatus.WITHDRAWN)
        counts = Counter(remove_memories(actor, doomed))
        kept_out = _keep_out(subject, [*memories, *versions], never_again=never_again)
        if copies := [copy.id for copy in detached_copies(subject, kept_out)]:
            counts.update(remove_memories(actor, copies))
        receipt = issue_receipt(actor, Receipt.Kind.DELETION, counts)
        history = _history_of_each(memories, versions)
        events.store(
            [
                events.event(
                    actor,
                    "memory.deleted",
                    subject.id,
                    memory.id,
                    category=memory.category,
                    never_again=never_again,
                    receipt=receipt.id,
                    versions=history[memory.id],
                    **({"copies": copies} if copies and memory is memories[0] else {}),
                )
                for memory in memories
            ]
        )
        transaction.on_commit(index_cache.drop_removed, robust=True)
    return receipt


def erase_subject(
    actor: Actor, who: Who, reference: str = "", *, requested_at: datetime | None = None
) -> Receipt:
    """Deletes everything held about a subject. `reference` and `requested_at` describe their request."""
    actor.require(Can.ERASE)
    if isinstance(who, str) and not who.strip():
        raise Invalid("subject", _("Name the subject to erase"))
    request = checked(_Request, {"reference": reference or None, "requested_at": requested_at})
    if request.requested_at and request.requested_at > timezone.now():
        raise Invalid("requested_at", _("The request cannot be in the future"))
    with tenant_scope(actor.tenant_id):
        subject = _locked(actor, who)
        counts = dict.fromkeys([*MEMORY_COUNTS, *(holding.store for holding in _erased_holdings())], 0)
        categories = {}
        if subject:
            categories = dict(sql.rows(_BY_CATEGORY, [subject.id]))
            counts |= _erase(subject)
        receipt = issue_receipt(actor, Receipt.Kind.ERASURE, counts, reference, request.requested_at)
        name = who if isinstance(who, str) else subject.external_id if subject else ""
        announce_erasure(actor.tenant_id, name, receipt.id, reference)
        subject_id = subject.id if subject else None
        events.record(
            actor,
            "subject.erased",
            subject_id,
            receipt.id,
            receipt=receipt.id,
            counts=counts,
            categories=categories,
        )
        transaction.on_commit(index_cache.drop_removed, robust=True)
    return receipt


def count_holdings(subject: Subject) -> dict[str, int]:
    """What an erasure would delete, under the names that its receipt would use. Call it inside a scope."""
    counts = dict.fromkeys(MEMORY_COUNTS, 0)
    by_name = f"SELECT {COUNTED_AS}, count(*) FROM records_memory WHERE subject_id = %s GROUP BY 1"
    counts.update(sql.rows(by_name, [subject.id]))
    for holding in _erased_holdings():
        if holding.model is not Memory:
            counts[holding.store] = holding.rows_about(subject.id).count()
    return counts


def _with_ended_twins(subject: Subject, memories: list[Memory]) -> list[Memory]:
    """An expired or rejected copy in its grace period would keep the very words that are being deleted."""
    gists = [memory.gist for memory in memories]
    ended = Q(status=Status.REVOKED) | Q(expires_at__lte=timezone.now())
    twins = Memory.objects.filter(ended, subject=subject, gist__in=gists, superseded_by=None)
    return list({memory.id: memory for memory in (*memories, *twins)}.values())


def _history_of_each(memories: Sequence[Memory], versions: Sequence[Memory]) -> dict[UUID, list[UUID]]:
    """In a backup, an earlier version may still be live; a restore has to delete it by its own id."""
    replaced: dict[UUID | None, list[UUID]] = {}
    for version in versions:
        replaced.setdefault(version.superseded_by, []).append(version.id)
    history = {memory.id: replaced.pop(memory.id, []) for memory in memories}
    for version_ids in history.values():
        for version_id in version_ids:  # grows as it is walked
            version_ids.extend(replaced.pop(version_id, []))
    return history


def _keep_out(subject: Subject, deleted: Sequence[Memory], *, never_again: bool) -> set[bytes]:
    # Withdrawing a held write says "not now", which must not stop the same thing from being proposed again.
    gists = {bytes(memory.gist) for memory in deleted if never_again or memory.status != Status.PENDING}
    kept_out = unheld(subject, gists)
    bury(subject, kept_out, Standing.STATED if never_again else Standing.INFERRED)
    return kept_out


def _locked(actor: Actor, who: Who) -> Subject | None:
    """Looks again if another erasure got there first: the subject may have been written to since."""
    while True:
        with reading_subject(actor, who) as subject:
            if subject is None:
                return None
            if lock_subject(subject):
                subject.refresh_from_db()
                return subject


def _erased_holdings() -> list[Holding]:
    return [holding for holding in holdings() if holding.on_erasure is OnErasure.DELETED]


def _erase(subject: Subject) -> dict[str, int]:
    statement = f"DELETE FROM records_memory WHERE subject_id = %s RETURNING id, gist, {COUNTED_AS}"
    memories = sql.rows(statement, [subject.id])
    digests = [*(gist for _id, gist, _name in memories), *turn_digests(subject)]
    counts = dict(Counter(name for _id, _gist, name in memories))
    # Foreign keys are checked at the commit, so the order does not matter.
    for holding in _erased_holdings():
        if holding.model is not Memory:
            statement = f"DELETE FROM {holding.model._meta.db_table} WHERE {holding.subject_column} = %s"
            counts[holding.store] = sql.run(statement, [subject.id])
    kept = [holding for holding in holdings() if holding.on_erasure is not OnErasure.DELETED]
    counts |= remove_dependants(kept, [memory_id for memory_id, _gist, _name in memories])
    bury(_nameless_heir(subject), digests, Standing.REPLAYED)
    return counts


def _nameless_heir(subject: Subject) -> Subject:
    """Keeps "off" off and deleted things out, under an id that no audit event has."""
    heir = Subject(
        tenant_id=subject.tenant_id,
        digest=subject.digest,
        # Either the old time or the present one would match an event of the old id.
        created_at=subject.tenant.created_at,
        memory_enabled=subject.memory_enabled,
        paused_categories=subject.paused_categories,
        max_lifetime_days=subject.max_lifetime_days,
    )
    sql.insert([heir])
    Tombstone.objects.filter(subject=subject.id).update(subject=heir.id)
    return heir
