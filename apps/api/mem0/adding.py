"""mem0's `add`, through the gate."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.utils import timezone

from apps.accounts.actors import Actor
from apps.accounts.subjects import keyed_digest
from apps.api.mem0.filters import ALSO, ENTITIES, read_filter
from apps.api.mem0.messages import Add, one_subject
from apps.conversations.batches import Role, TurnBatch
from apps.conversations.turns import store_turns
from apps.core.errors import Invalid, NotFound, Stale
from apps.core.ids import new_id
from apps.core.inputs import checked
from apps.gate.edits import Edit, edit_memory
from apps.gate.proposals import Answer, Outcome, Proposal
from apps.gate.writes import propose_all
from apps.records.models import Layer

REPEATS_LISTED = 20


def add_messages(actor: Actor, call: Add) -> tuple[list[Answer], str]:
    """The gate's answers, and a sentence for when there are none."""
    entities = _entities(call)
    named = read_filter({"AND": [call.named(), call.filters or {}]})
    subject = one_subject(named, has_own=bool(actor.subject_id))
    metadata = (call.metadata or {}) | entities
    shared = {"subject": subject, "metadata": metadata or None, "expires_at": call.expiration_date}
    nothing = "Nothing in these messages was a lasting fact that the user stated."
    if call.infer:
        turns = list(_turns(actor, call))
        # A role-play lasts as long as its conversation, so these must end somewhere.
        unnamed = turns[0]["id"] if len(turns) > 1 else f"mem0-{timezone.now().date()}"
        batch = checked(TurnBatch, shared | {"conversation": entities.get("run_id", unnamed), "turns": turns})
        stored = store_turns(actor, batch, extract_now=True, take_statements=True)
        answers = [each for each in stored.answers if not each.memory or each.memory.layer == Layer.MEMORIES]
        if not stored.stored:
            nothing = "These messages were sent before, or memory is switched off for this user."
    else:
        said = [
            each
            for each in call.messages
            if each.role != Role.SYSTEM and each.content and each.content.strip()
        ]
        plain = shared | {"category": "preference", "observed_at": call.timestamp}
        sent = f"mem0-{new_id()}"
        proposals = [
            checked(Proposal, plain | {"content": each.content, "source": {"kind": each.role, "id": sent}})
            for each in said
        ]
        answers = propose_all(actor, proposals)
    for answer in answers:
        if answer.problem:
            raise answer.problem
        if answer.outcome is Outcome.DUPLICATE:
            _list_repeat(actor, subject, answer, metadata)
    return answers, nothing


def _entities(call: Add) -> dict[str, str]:
    flat = call.filters or {}
    if not all(name in ("user_id", *ENTITIES) and isinstance(value, str) for name, value in flat.items()):
        raise Invalid("filters", "In `add` they may only name user_id, agent_id, app_id and run_id")
    return {name: value for name, value in (flat | call.named()).items() if name in ENTITIES}


def _turns(actor: Actor, call: Add) -> Iterator[dict[str, Any]]:
    """Messages have no ids. Each is named after all that led up to it, so a resent conversation is known.

    A lone message is always new: a person may well say the same thing twice.
    """
    chain = new_id().bytes if len(call.messages) == 1 else f"{call.agent_id} {call.app_id}".encode()
    for message in call.messages:
        chain = keyed_digest(actor.tenant, chain, message.role, message.content or "")
        fields = {
            "role": message.role,
            "content": message.content,
            "speaker": message.name,
            "at": call.timestamp,
        }
        yield {"id": f"mem0-{chain.hex()}", **fields}


def _list_repeat(actor: Actor, subject: str | None, answer: Answer, metadata: dict[str, Any]) -> None:
    """Or a search by this call's agent, run or metadata would miss what the call said."""
    assert answer.memory is not None
    kept = answer.memory.metadata
    if any(metadata.items() <= each.items() for each in (kept, *listed_repeats(kept))):
        return
    also = [*listed_repeats(kept), metadata][-REPEATS_LISTED:]
    while also:
        try:
            edit = checked(Edit, {"metadata": kept | {ALSO: also}})
        except Invalid:  # too large
            del also[0]
            continue
        with suppress(NotFound, Stale):
            edit_memory(actor, subject, answer.memory.id, edit)
        return


def listed_repeats(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    listed = metadata.get(ALSO)
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
