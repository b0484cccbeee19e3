"""The gate's answer holds a stored memory, which its caller may have no right to read."""

from copy import copy
from dataclasses import replace

from apps.accounts.actors import Actor, ActorKind, Can
from apps.gate.edits import Edit
from apps.gate.proposals import Answer, Proposal
from apps.records.models import Memory, Status


def answer_for(actor: Actor, answer: Answer, sent: Proposal | Edit | None = None) -> Answer:
    return replace(answer, memory=memory_for(actor, answer.memory, sent)) if answer.memory else answer


def memory_for(actor: Actor, memory: Memory, sent: Proposal | Edit | None = None) -> Memory:
    """Whoever may not read the memory gets its id and state, and no words but those that they sent."""
    in_reach = actor.kind is not ActorKind.SUBJECT_TOKEN or memory.status == Status.ACTIVE
    if Can.READ in actor.rights and in_reach:
        return memory
    shown, sent = copy(memory), sent or Edit()
    shown.content, shown.scope, shown.metadata = sent.content or "", sent.scope or "", sent.metadata or {}
    shown.key, shown.source_id = (sent.key or "", sent.source.id) if isinstance(sent, Proposal) else ("", "")
    return shown
