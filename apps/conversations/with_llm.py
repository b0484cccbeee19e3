"""Asks the LLM what some turns hold. Nothing that it says counts unless the turns bear it out."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from pydantic import BaseModel

from apps.conversations.extraction.attributes import attribute_of
from apps.conversations.extraction.clauses import asserted_clauses
from apps.conversations.extraction.facts import Fact
from apps.conversations.extraction.grounding import distortion, located
from apps.conversations.extraction.patterns import pattern, spelled_out
from apps.conversations.extraction.rules import IMPLIED, in_earnest
from apps.conversations.extraction.vocabulary import HEDGES
from apps.conversations.said import Passage, Said
from apps.conversations.summarising.lines import Line, LineType
from apps.conversations.summarising.rules import LONGEST_LINE
from apps.core import llm
from apps.core.dates import with_absolute_dates
from apps.core.text import is_storable, visible
from apps.records.models import Memory
from apps.records.passages import overlap
from apps.records.quotes import Wording

MAX_PROPOSED = 100
SHOWN_OF_A_REPLY = 1_500
INSTRUCTIONS = """\
You read turns of a conversation and note what is worth keeping. Most turns hold nothing: then give \
empty lists.

facts: what the user says about themselves that will still be true in a month, and standing \
instructions. Write each as one short first-person sentence in the user's language. `turn` is the number \
of a user turn and `quote` the exact words of it that state the fact. Take nothing from small talk, \
moods, questions, role-play, speculation, pasted text or the assistant. Give a `key` only if the fact \
sets that one attribute.

lines: additions to the summary. decision: only what the user decided or plainly approved; if they \
approved a proposal, quote both. question: still open. answer: settles an open question. action: a task \
with an `owner` ("the user", or a name as written) and `due` if a date was given. constraint: a limit to \
respect. uncertain: discussed or suspected, but not settled. Keep dates, numbers and negation exactly. \
`replaces` is the number of the line of `summary` that it answers or changes."""

_HEDGED = pattern(rf"\b{HEDGES}")


class Quoted(BaseModel):
    turn: int
    quote: str


class ProposedFact(Quoted):
    content: str
    category: Literal[
        "preference", "profile", "interest", "project", "health", "legal", "financial", "address"
    ]
    key: Literal["name", "employer", "job", "home_city", "age", "birthday", "timezone"] | None = None


class ProposedLine(BaseModel):
    quotes: list[Quoted]
    type: LineType
    text: str
    owner: str | None = None
    due: date | None = None
    replaces: int | None = None


class Reading(BaseModel):
    facts: list[ProposedFact]
    lines: list[ProposedLine]


def ask(context: Sequence[Said], summary: Sequence[Memory]) -> tuple[list[tuple[Said, Fact]], list[Line]]:
    """Raises `Unavailable` if there is no whole, well-formed answer."""
    shown = {
        number: said for number, said in enumerate(context) if said.words.strip() and said.turn.role != "tool"
    }
    data = {
        "summary": [{"number": number, "line": line.content} for number, line in enumerate(summary)],
        "turns": [
            {
                "number": number,
                "role": said.turn.role,
                "speaker": said.turn.speaker,
                "date": said.turn.observed_at.date(),
                "text": " ".join(said.words.split())[: None if said.by_user else SHOWN_OF_A_REPLY],
            }
            for number, said in shown.items()
        ],
    }
    reading = llm.ask_json(INSTRUCTIONS, data, Reading)
    facts = [fact for each in reading.facts[:MAX_PROPOSED] if (fact := _fact(each, shown))]
    lines = [line for each in reading.lines[:MAX_PROPOSED] if (line := _line(each, shown, summary))]
    return facts, lines


def _passage(quoted: Quoted, shown: dict[int, Said]) -> Passage | None:
    said = shown.get(quoted.turn)
    span = located(quoted.quote, said.words) if said and len(quoted.quote) <= 2 * LONGEST_LINE else None
    return Passage(said, span) if said and span else None


def _usable(text: str) -> str:
    return visible(text) if is_storable(text) and len(text) <= LONGEST_LINE else ""


def _fact(proposed: ProposedFact, shown: dict[int, Said]) -> tuple[Said, Fact] | None:
    source, content = _passage(proposed, shown), _usable(proposed.content)
    if not source or not source.said.by_user or not content or distortion(content, [source.quote]):
        return None
    # The narrowest words that state it, so that deleting it spares the rest of the sentence.
    offset = source.span[0]
    parts = [(offset + start, offset + end) for start, end in Wording(content).closest(source.words)]
    words = in_earnest(source.said.words)
    stated = [
        clause.span
        for clause in asserted_clauses(words)
        if not clause.asked and not _HEDGED.search(spelled_out(words[slice(*clause.span)]))
    ]
    if not parts or not all(any(overlap(part, clause) for clause in stated) for part in parts):
        return None
    key, ends = attribute_of(spelled_out(content))
    span = min(parts)[0], max(parts)[1]
    content = with_absolute_dates(content, source.said.turn.observed_at)
    return source.said, Fact(
        content, span, proposed.category, key or ("" if ends else proposed.key or ""), IMPLIED, ends
    )


def _line(proposed: ProposedLine, shown: dict[int, Said], summary: Sequence[Memory]) -> Line | None:
    quotes = sorted(proposed.quotes, key=lambda quoted: quoted.turn)[-5:]
    sources = tuple(source for quoted in quotes if (source := _passage(quoted, shown)))
    if not sources or len(sources) < len(quotes) or not (text := _usable(proposed.text)):
        return None
    replaced = dict(enumerate(summary)).get(-1 if proposed.replaces is None else proposed.replaces)
    is_action = proposed.type is LineType.ACTION
    return Line(
        proposed.type,
        with_absolute_dates(text, sources[-1].said.turn.observed_at),
        sources,
        _usable(proposed.owner or "")[:100] if is_action else "",
        proposed.due if is_action else None,
        replaced.id if replaced else None,
    )
