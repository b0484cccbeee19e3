"""Builds chat messages that fit a window.

What seldom changes comes first, for prompt caches: the system prompt, standing notes, the history. What bears
on this turn comes last, next to the question, where a model attends most.
"""

import time
from collections.abc import Sequence

from apps.accounts.actors import Actor
from apps.accounts.models import Subject
from apps.accounts.subjects import reading_subject
from apps.audit.models import Request
from apps.conversations.context.budget import Budget
from apps.conversations.context.history import (
    FRAMING,
    cost_of,
    ending_that_fits,
    is_tool_result,
    rough_cost,
    steady_start,
    text_of,
)
from apps.conversations.context.notes import Notes, gather, summary_items
from apps.conversations.context.requests import Context, ContextRequest, Message
from apps.core.errors import Invalid
from apps.core.tokens import count_tokens
from apps.recall.earlier_words import earlier_words
from apps.recall.live_state import as_text
from apps.recall.prompt import as_data, fit_block
from apps.recall.query import Query, read_query, start_embedding
from apps.recall.questions import Dropped, Item, Question
from apps.recall.service import log_reading, require_rights
from apps.review.cases import wake_dormant_writes

QUERY_LENGTH = 1_000
TOO_FEW_WORDS = 4


def assemble_context(actor: Actor, request: ContextRequest) -> Context:
    started = time.perf_counter()
    prompt = _Prompt(request)
    question = prompt.question()
    require_rights(actor, question)
    embedding = start_embedding(question)
    with reading_subject(actor, request.subject) as subject:
        if subject:
            wake_dormant_writes(subject)
        query = read_query(question, embedding)
        notes = gather(actor, subject, question, query)
        messages = prompt.fill(actor, subject, notes, question, query)
        spent = prompt.budget.spent
        logged = Request(kind=Request.Kind.CONTEXT, tokens=spent)
        log_reading(actor, subject, logged, notes.findings, prompt.sent, prompt.dropped, started)
    return Context(
        logged.id, messages, sum(spent.values()), prompt.dropped, spent, prompt.budget.limits, logged.returned
    )


class _Prompt:
    """Spends the budget in order of need: the latest message, the system prompt, state, notes, history."""

    def __init__(self, request: ContextRequest) -> None:
        self.request = request
        self.budget = Budget(request)
        self.sent: list[Item] = []
        self.dropped: list[Dropped] = []
        messages = request.messages
        opening = next(
            (at for at, each in enumerate(messages) if each["role"] not in ("system", "developer")), 0
        )
        asked = [
            at for at, each in enumerate(messages) if each["role"] == "user" and not is_tool_result(each)
        ]
        if not asked:
            raise Invalid("messages", "There should be a message with the role `user`")
        self.asked = [messages[at] for at in asked[-2:]]
        self.system = messages[:opening]
        if request.system and request.system not in map(text_of, self.system):
            self.system.insert(0, {"role": "system", "content": request.system})
        self.earlier = messages[opening : asked[-1]]
        self._spend_on_what_must_stay()
        # Tool calls that the latest message has led to so far. The oldest go first.
        following = messages[asked[-1] + 1 :]
        costs = ending_that_fits(following, self.budget.left)
        start = len(following) - len(costs)
        self.budget.spend("latest", sum(costs))
        self._note_dropped(following[:start])
        self.following = following[start:]

    def question(self) -> Question:
        text = text_of(self.asked[-1])
        if len(text.split(maxsplit=TOO_FEW_WORDS)) < TOO_FEW_WORDS:  # "And then?" leans on what came before
            text = " ".join(text_of(message)[-QUERY_LENGTH:] for message in self.asked)
        if len(text) > QUERY_LENGTH:  # around pasted text, the request is at one end or the other
            text = f"{text[-QUERY_LENGTH // 2 :]} {text[: QUERY_LENGTH // 2]}"
        query = text.encode(errors="replace").decode()
        request = self.request
        return Question.model_construct(
            query=query, scope=request.scope, state=request.state, groups=request.groups
        )

    def fill(
        self, actor: Actor, subject: Subject | None, notes: Notes, question: Question, query: Query
    ) -> list[Message]:
        state = self._state()
        # The state has a block of its own, so what it contradicts is simply left out.
        losers = [item for item in notes.findings.items if item.live_value is not None]
        self.dropped += [Dropped(item.id, item.layer, "overruled_by_state", 0) for item in losers]
        standing = self._block("memories", "standing_notes", notes.standing, share=0.5)
        recalled = self._block("memories", "memories", notes.recalled)
        passages = self._block("documents", "documents", notes.passages)
        costs = ending_that_fits(self.earlier, self.budget.room_for("history"))
        start = len(self.earlier) - len(costs)
        summary = []
        if subject and (start or not self.earlier):
            conversation = self.request.conversation
            shown = len(self.earlier) - start
            said = earlier_words(actor.tenant, subject, conversation, question, query, but_last=shown)
            lines = summary_items(subject, conversation, self.request.scope)
            summary = self._block("summary", "earlier_in_this_conversation", [*said, *lines], by_time=True)
        history = self._history(costs)
        return [
            *self.system,
            *standing,
            *history,
            *summary,
            *passages,
            *recalled,
            *state,
            self.asked[-1],
            *self.following,
        ]

    def _spend_on_what_must_stay(self) -> None:
        latest = cost_of(self.asked[-1])
        if latest > self.budget.left:
            reason = (
                f"The latest user message takes {latest:,} tokens, and the window leaves {self.budget.left:,}"
            )
            raise Invalid("messages", reason, code="does_not_fit")
        self.budget.spend("latest", latest)
        system, room = sum(map(cost_of, self.system)), self.budget.room_for("system")
        if system > room:
            reason = (
                f"It takes {system:,} tokens and has room for {room:,}. Raise `window` or `budgets.system`"
            )
            raise Invalid("system", reason, code="does_not_fit")
        self.budget.spend("system", system)

    def _state(self) -> list[Message]:
        opening, closing, lines = "<live_state>\n", "</live_state>", []
        spent = FRAMING + count_tokens(opening) + count_tokens(closing)
        for key, value in (self.request.state or {}).items():
            line = f"- {as_data(f'{key}: {as_text(value)}')}\n"
            if spent + (cost := count_tokens(line)) > self.budget.room_for("state"):
                self.dropped.append(Dropped(None, "state", "token_budget", cost))
            else:
                spent += cost
                lines.append(line)
        return self._note("state", "".join([opening, *lines, closing]), spent) if lines else []

    def _block(
        self, part: str, tag: str, items: Sequence[Item], share: float = 1, *, by_time: bool = False
    ) -> list[Message]:
        taken = {item.id for item in self.sent}
        fresh = [item for item in items if item.id not in taken and item.live_value is None]
        block = fit_block(fresh, int(self.budget.room_for(part) * share) - FRAMING, tag, by_time=by_time)
        self.sent += block.items
        again = {item.id for item in fresh}
        self.dropped = [each for each in self.dropped if each.id not in again] + block.dropped
        return self._note(part, block.text, block.tokens + FRAMING) if block.items else []

    def _note(self, part: str, text: str, tokens: int) -> list[Message]:
        self.budget.spend(part, tokens)
        return [{"role": self.request.notes_role, "content": text}]

    def _history(self, costs: list[int]) -> list[Message]:
        """`costs` are those of the ending that fitted before the summary took its share."""
        if sum(costs) > self.budget.room_for("history"):
            costs = ending_that_fits(self.earlier, self.budget.room_for("history"))
        earliest = len(self.earlier) - len(costs)
        start = steady_start(self.earlier, earliest, self.budget.limits["history"])
        self.budget.spend("history", sum(costs[start - earliest :]))
        self._note_dropped(self.earlier[:start])
        return self.earlier[start:]

    def _note_dropped(self, messages: Sequence[Message]) -> None:
        if messages:
            self.dropped.append(Dropped(None, "history", "token_budget", rough_cost(messages), len(messages)))
