"""Answers a recall, and logs what was considered, filtered and returned."""

import time
from collections.abc import Sequence

from django.db.models import Q

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import reading_subject
from apps.audit import events
from apps.audit.models import Request
from apps.core import sql
from apps.recall.prompt import fit_block
from apps.recall.query import read_query, start_embedding
from apps.recall.questions import Dropped, Findings, Item, Question, Recollection
from apps.recall.search import search
from apps.review.cases import wake_dormant_writes


def recall(actor: Actor, question: Question, among: Q | None = None) -> Recollection:
    """`among` narrows the subject's memories before they are ranked."""
    started = time.perf_counter()
    require_rights(actor, question)
    embedding = start_embedding(question)
    with reading_subject(actor, question.subject) as subject:
        if subject:
            wake_dormant_writes(subject)
        request = sql.new(Request, kind=Request.Kind.RECALL)
        findings = search(actor, subject, question, read_query(question, embedding), among=among)
        block = fit_block(findings.items, question.token_budget)
        request.tokens = block.tokens_by_layer
        log_reading(actor, subject, request, findings, block.items, block.dropped, started)
    return Recollection(request.id, request.abstained, block.items, block.dropped, block.text, block.tokens)


def require_rights(actor: Actor, question: Question) -> None:
    actor.require(Can.READ)
    if question.groups or question.state:
        actor.require(Can.CLAIM)


def log_reading(
    actor: Actor,
    subject: Subject | None,
    request: Request,
    findings: Findings,
    sent: Sequence[Item],
    dropped: Sequence[Dropped],
    started: float,
) -> None:
    """Completes and stores the request's row, with its audit event. The query itself is not kept."""
    request.tenant_id, request.api_key_id = actor.tenant_id, actor.api_key_id
    request.subject_id = subject.id if subject else None
    request.returned = [item.id for item in sent]
    request.abstained = not findings.items
    request.dropped += len(dropped)
    request.stale = sum(item.live_value is not None for item in findings.items)
    request.conflicts = sum(bool(item.conflicts) for item in sent)
    request.trace = {
        "considered": findings.considered,
        "filtered": findings.filtered,
        "ranked": [[item.id, item.layer, item.score, item.why] for item in findings.items],
        "near_misses": findings.near_misses,
        "dropped": [[each.id, each.reason] for each in dropped],
    }
    request.duration_ms = (time.perf_counter() - started) * 1000
    served = events.event(actor, f"{request.kind}.served", request.subject_id, request.id, returned=len(sent))
    events.store([served], [request])
