"""Plays the story through the product's own services."""

from collections.abc import Mapping
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from apps.accounts.actors import Actor, as_api_key, as_staff, as_system
from apps.accounts.api_keys import create_api_key
from apps.accounts.models import Membership, Role, Tenant, User
from apps.accounts.staff import add_member
from apps.audit.models import Request
from apps.conversations.batches import TurnBatch
from apps.conversations.turns import store_turns
from apps.core.inputs import checked
from apps.core.scope import tenant_scope
from apps.demo import story
from apps.demo.monitoring import add_golden_cases, invent_history
from apps.documents.library import NewVersion, put_document
from apps.gate.decisions import Approval, Reason, approve, reject
from apps.gate.proposals import Proposal
from apps.gate.upkeep import set_paused
from apps.gate.writes import propose_all
from apps.recall.questions import Question
from apps.recall.service import recall
from apps.records.changes import revoke_memories
from apps.records.models import EndReason
from apps.review.appeals import appeal
from apps.review.escalation import escalate
from apps.review.grounds import Ground
from apps.review.models import Case

TRAFFIC_ROUNDS = 3
TRAFFIC_SPAN = timedelta(hours=22)


def seed(tenant: Tenant) -> None:
    system = as_system(tenant)
    app = as_api_key(tenant, create_api_key(system, "Travel assistant (invented)")[0])
    answers = propose_all(app, [_proposal(fact) for fact in story.FACTS])
    ids = {fact: answer.memory.id for fact, answer in zip(story.FACTS, answers, strict=True) if answer.memory}
    # Another embedding model screens differently, so no step counts on a verdict.
    if story.PAUSED in ids:
        set_paused(app, story.PAUSED.subject, [ids[story.PAUSED]], paused=True)
    with tenant_scope(tenant.id):
        if story.WITHDRAWN in ids:
            revoke_memories(system, [ids[story.WITHDRAWN]], EndReason.WITHDRAWN)
        _review(app, _invented_reviewer(system), ids)
    _publish(system)
    _converse(app)
    _make_traffic(app)
    invent_history(tenant)
    add_golden_cases(system)


def _proposal(fact: story.Fact) -> Proposal:
    now = timezone.now()
    fields = {
        "subject": fact.subject,
        "content": fact.content,
        "category": fact.category,
        "source": {"kind": fact.kind, "id": f"chat-{1000 - fact.days_ago}"},
        "key": fact.key,
        "scope": fact.scope,
        "observed_at": now - timedelta(days=fact.days_ago),
        "expires_at": now + timedelta(days=6) if fact == story.EXPIRING else None,
    }
    return checked(Proposal, fields)


def _invented_reviewer(system: Actor) -> Actor:
    """Gives the first of two approvals. The account is inactive and has no password."""
    email = f"robin@invented-{system.tenant_id.hex[:8]}.invalid"
    user = User.objects.filter(email=email).first() or User.objects.create_user(email, is_active=False)
    Membership.objects.filter(user=user).delete()
    return as_staff(system.tenant, add_member(system, user, Role.REVIEWER))


def _review(app: Actor, reviewer: Actor, ids: Mapping[story.Fact, UUID]) -> None:
    by_memory = {case.memory_id: case for case in Case.objects.all()}
    cases = {fact: by_memory[memory_id] for fact, memory_id in ids.items() if memory_id in by_memory}
    if case := cases.get(story.APPROVED):
        approve(reviewer, case.id, case.version)
    if case := cases.get(story.HALF_APPROVED):
        approve(reviewer, case.id, case.version, checked(Approval, {"note": "He said so himself."}))
    if case := cases.get(story.REJECTED):
        reject(reviewer, case.id, case.version, checked(Reason, {"ground": Ground.UNSUPPORTED}))
    if case := cases.get(story.ESCALATED):
        escalate(reviewer, case.id, case.version, "The airline is one of our partners. Should we keep this?")
    if case := cases.get(story.APPEALED):
        reject(reviewer, case.id, case.version, checked(Reason, {"ground": Ground.NOT_NEEDED}))
        appeal(app, story.APPEALED.subject, case.memory_id, story.APPEAL)


def _publish(actor: Actor) -> None:
    for name, days, content in story.DOCUMENTS:
        version = {"content": content, "effective_at": timezone.now() - timedelta(days=days)}
        put_document(actor, name, checked(NewVersion, version))


def _converse(app: Actor) -> None:
    turns = [
        {"id": f"turn-{number}", "role": role, "content": content}
        for number, (role, content) in enumerate(story.CONVERSATION, 1)
    ]
    store_turns(
        app, checked(TurnBatch, {"subject": story.MAYA, "conversation": "japan-trip", "turns": turns})
    )


def _make_traffic(app: Actor) -> None:
    questions = [{"subject": subject, "query": query} for subject, query in story.QUESTIONS] * TRAFFIC_ROUNDS
    stale = {"subject": story.MAYA, "query": story.STALE_QUESTION, "state": story.LIVE_STATE}
    served = [recall(app, checked(Question, question)).request_id for question in (*questions, stale)]
    # Spread over the past day, so that the charts have a shape.
    now = timezone.now()
    spread = [
        Request(id=request_id, at=now - TRAFFIC_SPAN * (age / len(served)) ** 1.5)
        for age, request_id in enumerate(reversed(served))
    ]
    with tenant_scope(app.tenant_id):
        Request.objects.bulk_update(spread, ["at"])
