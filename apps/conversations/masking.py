"""Takes out of turns, before they are stored or embedded, whatever may not be kept."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from apps.accounts.models import Subject, Tenant
from apps.conversations.batches import Role, TurnBatch
from apps.conversations.extraction.rules import facts_in
from apps.core.embedding import embed
from apps.core.errors import Invalid
from apps.core.sentences import Span, sentences
from apps.gate.wishes import Wishes
from apps.policy.screening import Candidate, mask, screen
from apps.records.models import Memory, Standing, Turn
from apps.records.passages import all_phrases, says_something, without
from apps.records.search_data import gist_digest
from apps.records.tombstones import buried

_SECOND_PERSON = re.compile(r"\byour?\b", re.IGNORECASE)
_NEVER_IN_A_NAME = frozenset({"secret", "identifier"})


@dataclass(frozen=True, slots=True)
class Statement:
    """A passage that may repeat something deleted."""

    turn: Turn
    span: Span
    gist: bytes


def check_names(batch: TurnBatch, turns: Sequence[Turn]) -> None:
    """Ids and names cannot be masked, since they are looked up; one that holds a secret is an error."""
    fields = {batch.conversation: "conversation", batch.scope or "": "scope"}
    for turn in turns:
        fields |= {turn.outside_id: "turns.id", turn.speaker: "turns.speaker"}
    fields.pop("", None)
    plain = "A note"
    candidates = [Candidate(plain, labels=(name,)) for name in fields]
    vectors = embed([plain]).repeat(len(candidates), axis=0)
    for field, findings in zip(fields.values(), screen(candidates, vectors), strict=True):
        if any(finding.certain and finding.topic in _NEVER_IN_A_NAME for finding in findings):
            raise Invalid(field, "It looks like a password or a card or ID number: use another")


def mask_turns(subject: Subject, turns: Sequence[Turn], refused: Collection[str]) -> None:
    for turn, content in zip(turns, mask([turn.content for turn in turns], refused), strict=True):
        turn.content = content
    if subject.paused_categories or subject.blocked_topics:
        for turn in turns:
            turn.content = without(turn.content, _unwanted(subject, turn))


def statements_of(tenant: Tenant, subject: Subject, turns: Sequence[Turn]) -> list[Statement]:
    statements = []
    for turn in turns:
        text = turn.content
        wordings = {(span, text[span[0] : span[1]]) for span in [*sentences(text), *all_phrases(text)]}
        if turn.role == Role.USER:
            wordings |= {(fact.span, fact.content) for fact in facts_in(text, turn.observed_at)}
        else:
            wordings = {(span, _SECOND_PERSON.sub("I", words)) for span, words in wordings}
        statements += [Statement(turn, span, gist_digest(tenant, subject, words)) for span, words in wordings]
    return statements


def mask_deleted(subject: Subject, statements: Sequence[Statement]) -> list[Turn]:
    """Masks the repeats of deleted facts, and gives the turns that changed. Call it inside a scope."""
    stones = buried(subject, {statement.gist for statement in statements})
    spans: dict[Turn, list[Span]] = {}
    for statement in statements:
        if stones.get(statement.gist, 0) >= Standing.INFERRED:
            spans.setdefault(statement.turn, []).append(statement.span)
    for turn, own in spans.items():
        turn.content = without(turn.content, own)
    return list(spans)


def _unwanted(subject: Subject, turn: Turn) -> list[Span]:
    """The sentences on topics that the subject switched off or never wants kept."""
    text = turn.content
    spans = [(start, end) for start, end in sentences(text) if says_something(text[start:end])]
    if not spans:
        return []
    texts = [text[start:end] for start, end in spans]
    vectors = embed(texts)
    findings = screen([Candidate(each) for each in texts], vectors)
    wishes = Wishes(subject, [])
    unwanted = []
    for span, words, vector, found in zip(spans, texts, vectors, findings, strict=True):
        facts = facts_in(
            _SECOND_PERSON.sub(_first_person, words) if turn.role != Role.USER else words, turn.observed_at
        )
        topics = {finding.topic for finding in found} | {fact.category for fact in facts}
        if wishes.objection(Memory(content=words, gist=b"", embedding=vector), topics, Standing.INFERRED):
            unwanted.append(span)
    return unwanted


def _first_person(found: re.Match[str]) -> str:
    return "my" if found[0].lower() == "your" else "I"
