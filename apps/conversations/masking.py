"""Takes out of turns, before they are stored or embedded, whatever may not be kept."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from apps.accounts.models import Subject, Tenant
from apps.conversations.batches import Role, TurnBatch
from apps.conversations.extraction.rules import facts_in
from apps.core.embedding import embed
from apps.core.errors import Invalid
from apps.core.inputs import labelled_values
from apps.core.scope import subject_scope
from apps.core.sentences import Span, sentences
from apps.gate.wishes import Wishes
from apps.policy.reasons import explain
from apps.policy.screening import findings_in, mask
from apps.policy.screening.identifiers import find_identifiers
from apps.policy.screening.secrets import find_secrets
from apps.records.models import Memory, Standing, Turn
from apps.records.passages import all_phrases, says_something, without
from apps.records.search_data import gist_digest
from apps.records.tombstones import buried

_SECOND_PERSON = re.compile(r"\byou(?:(r)|( are|['’]re))?\b", re.IGNORECASE)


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
    for name, field in fields.items():
        if any(match.finding.certain for match in (*find_secrets(name), *find_identifiers(name))):
            raise Invalid(field, "It looks like a password or a card or ID number: use another")


def check_metadata(batch: TurnBatch, refused: Collection[str]) -> None:
    """It waits beside the turns for extraction, and so is screened before the gate sees it."""
    values = list(labelled_values(batch.metadata or {}))
    for findings in findings_in(values) if values else ():
        if topic := next((each.topic for each in findings if each.certain and each.topic in refused), None):
            raise Invalid("metadata", explain(topic))


def mask_turns(subject: Subject, turns: Sequence[Turn], refused: Collection[str]) -> None:
    for turn, content in zip(turns, mask([turn.content for turn in turns], refused), strict=True):
        turn.content = content
    if subject.paused_categories or subject.blocked_topics:
        with subject_scope(subject.tenant_id, subject.id):
            wishes = Wishes(subject, [])
        for turn in turns:
            turn.content = without(turn.content, _unwanted(wishes, turn))


def statements_of(tenant: Tenant, subject: Subject, turns: Sequence[Turn]) -> list[Statement]:
    statements = []
    for turn in turns:
        text = turn.content
        wordings = {(span, text[span[0] : span[1]]) for span in [*sentences(text), *all_phrases(text)]}
        if turn.role == Role.USER:
            wordings |= {(fact.span, fact.content) for fact in facts_in(text, turn.observed_at)}
        else:
            wordings = {(span, _as_the_users(words)) for span, words in wordings}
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


def _unwanted(wishes: Wishes, turn: Turn) -> list[Span]:
    """The sentences on topics that the subject switched off or never wants kept."""
    text = turn.content
    spans = [(start, end) for start, end in sentences(text) if says_something(text[start:end])]
    if not spans:
        return []
    texts = [text[start:end] for start, end in spans]
    unwanted = []
    for span, words, vector, findings in zip(spans, texts, embed(texts), findings_in(texts), strict=True):
        facts = facts_in(words if turn.role == Role.USER else _as_the_users(words), turn.observed_at)
        topics = {finding.topic for finding in findings} | {fact.category for fact in facts}
        if wishes.objection(Memory(content=words, gist=b"", embedding=vector), topics, Standing.INFERRED):
            unwanted.append(span)
    return unwanted


def _as_the_users(words: str) -> str:
    """An echo, as the user would have said it."""
    return _SECOND_PERSON.sub(lambda found: "I am" if found[2] else "my" if found[1] else "I", words)
