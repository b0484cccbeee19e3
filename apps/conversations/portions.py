"""The turns of a job that are read together, and what they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from apps.accounts.models import Subject
from apps.conversations import with_llm
from apps.conversations.batches import Role
from apps.conversations.extraction.facts import Fact
from apps.conversations.extraction.notes import note_in
from apps.conversations.models import Job
from apps.conversations.said import Said, read_turns
from apps.conversations.summaries import summary_of
from apps.conversations.summarising.lines import Line, LineType, fault_of
from apps.conversations.summarising.rules import lines_in
from apps.records.models import Memory, Turn
from apps.records.passages import overlap

CONTEXT = 2  # turns before the portion
SPEAKERS_WITHIN = 50  # turns
# In turns and in characters. A portion always has one turn.
BY_RULES, BY_LLM = (100, 200_000), (12, 8_000)


@dataclass(repr=False)
class Portion:
    turns: list[Turn]  # with the context before them
    unread: list[Turn]
    summary: list[Memory]
    speaker: str | None  # who the subject is, where several people speak as `user`
    facts: list[tuple[Said, Fact]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def is_unchanged(self) -> bool:
        """False if a turn has since been removed, has lost words or has been read by another worker."""
        now = Turn.objects.filter(id__in=[turn.id for turn in self.turns])
        unread = {turn.id for turn in self.unread}
        return {
            (turn_id, content, awaits and turn_id in unread)
            for turn_id, content, awaits in now.values_list("id", "content", "awaits_extraction")
        } == {(turn.id, turn.content, turn.id in unread) for turn in self.turns}


def next_portion(subject: Subject, job: Job, *, by_llm: bool) -> Portion | None:
    most, room = BY_LLM if by_llm else BY_RULES
    waiting = Turn.objects.filter(id__in=job.turn_ids, awaits_extraction=True, expires_at__gt=timezone.now())
    unread: list[Turn] = []
    for turn in waiting.order_by("position")[:most]:
        room -= len(turn.content)
        if unread and (room < 0 or turn.position != unread[-1].position + 1):
            break
        unread.append(turn)
    if not unread:
        return None
    first, last = unread[0], unread[-1]
    conversation = Turn.objects.filter(subject=subject, conversation=first.conversation)
    before = conversation.filter(position__range=(first.position - CONTEXT, first.position - 1))
    nearby = conversation.filter(
        position__range=(first.position - SPEAKERS_WITHIN, last.position + SPEAKERS_WITHIN)
    )
    speakers = set(nearby.filter(role=Role.USER).exclude(speaker="").values_list("speaker", flat=True))
    summary = [line for line in summary_of(subject, first.conversation) if "turns" in line.metadata]
    speaker = subject.external_id.casefold() if len(speakers) > 1 else None
    return Portion([*before.order_by("position"), *unread], unread, summary, speaker)


def read(portion: Portion, *, by_llm: bool, takes_a_note: bool) -> None:
    """Fills in its facts and lines. The LLM adds to what the rules find."""
    context = list(read_turns(portion.turns))
    fresh = [said for said in context[-len(portion.unread) :] if said.by_user and said.words.strip()]
    questions = [old.content for old in portion.summary if old.metadata.get("type") == LineType.QUESTION]
    facts, lines = [], []
    for said in fresh:
        note = note_in(said.words, said.turn.observed_at) if takes_a_note else None
        facts += [(said, fact) for fact in ([note] if note else said.facts)]
        own = [] if note else lines_in(said, questions)
        questions += [line.text for line in own if line.type is LineType.QUESTION]
        lines += own
    if by_llm and fresh:
        more_facts, more_lines = with_llm.ask(context, portion.summary)
        for said, fact in more_facts:
            if said in fresh and not any(
                said is other and overlap(fact.span, known.span) for other, known in facts
            ):
                facts.append((said, fact))
        for line in more_lines:
            if line.sources[-1].said in fresh and not fault_of(line) and not _covered(line, lines):
                lines.append(line)
    portion.facts = sorted(
        (pair for pair in facts if _counts(pair[0].turn, portion.speaker)),
        key=lambda pair: (pair[0].turn.position, pair[1].span),
    )
    # What a subject token sends is the assistant's word, which decides nothing.
    portion.lines = sorted(
        (line for line in lines if not line.sources[-1].said.turn.relayed and not fault_of(line)),
        key=lambda line: (line.sources[-1].said.turn.position, line.sources[-1].span),
    )


def _counts(turn: Turn, speaker: str | None) -> bool:
    too_late = turn.fact_expiry is not None and turn.fact_expiry <= timezone.now()
    return speaker in (None, turn.speaker.casefold()) and not too_late


def _covered(line: Line, known: Sequence[Line]) -> bool:
    last = line.sources[-1]
    return any(
        last.said is each.sources[-1].said and overlap(last.span, each.sources[-1].span) for each in known
    )
