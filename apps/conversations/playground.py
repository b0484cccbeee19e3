"""Lets an admin try the whole loop on a test subject, or on the demo's invented people."""

from dataclasses import dataclass, replace

from apps.accounts.actors import Actor, Can
from apps.accounts.models import Subject
from apps.accounts.subjects import changing_subject, not_found, reading_subject
from apps.conversations.batches import TurnBatch
from apps.conversations.context.assembly import assemble_context
from apps.conversations.context.requests import Context, ContextRequest
from apps.conversations.turns import store_turns, turns_of
from apps.core.ids import new_id
from apps.core.inputs import checked
from apps.gate.proposals import Answer
from apps.recall.questions import Question, Recollection
from apps.recall.service import recall
from apps.records.models import Turn

CONVERSATION = "playground"
TURNS_IN_VIEW = 200
SYSTEM_PROMPT = "You are a helpful assistant."


@dataclass(frozen=True)
class Playground:
    actor: Actor  # confined to the subject
    subject: Subject

    def turns(self) -> list[Turn]:
        with reading_subject(self.actor, None):
            return list(turns_of(self.subject, CONVERSATION).order_by("-position")[:TURNS_IN_VIEW])[::-1]

    def say(self, role: str, content: str) -> list[Answer]:
        turn = {"id": new_id().hex, "role": role, "content": content}
        batch = checked(
            TurnBatch, {"subject": self.subject.external_id, "conversation": CONVERSATION, "turns": [turn]}
        )
        return store_turns(self.actor, batch, extract_now=True).answers

    def ask(
        self, query: str, window: int, scope: str | None, groups: list[str]
    ) -> tuple[Recollection, Context]:
        history = [{"role": turn.role, "content": turn.content} for turn in self.turns()]
        shared = {"scope": scope, "groups": groups}
        wanted = {"conversation": CONVERSATION, "window": window, "system": SYSTEM_PROMPT}
        request = checked(
            ContextRequest, shared | wanted | {"messages": [*history, {"role": "user", "content": query}]}
        )
        return recall(self.actor, checked(Question, shared | {"query": query})), assemble_context(
            self.actor, request
        )


def own_test_subject(actor: Actor) -> str:
    return f"playground-{actor.id}"


def open_playground(actor: Actor, demo_subject: Subject | None = None) -> Playground:
    """A real person's text needs a reason, so outside the demo an admin gets only a test subject."""
    actor.require(Can.MANAGE)
    if demo_subject and not actor.tenant.demo:
        raise not_found()
    with changing_subject(
        actor, demo_subject.id if demo_subject else own_test_subject(actor), create=True
    ) as subject:
        rights = actor.rights | {Can.READ, Can.CLAIM, Can.CONFIRM}
        return Playground(replace(actor, rights=rights, subject_id=subject.id), subject)
