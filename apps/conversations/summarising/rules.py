"""Finds the lines of a summary in one turn, with no LLM. A line keeps the wording of its source."""

import re
from collections.abc import Iterator, Sequence

from apps.conversations.extraction.patterns import spelled_out
from apps.conversations.said import Passage, Said
from apps.conversations.summarising import cues
from apps.conversations.summarising.lines import THE_USER, Line, LineType, due_dates
from apps.core.dates import with_absolute_dates
from apps.core.sentences import sentences
from apps.core.text import REMOVED
from apps.records.quotes import telling, terms_of

LONGEST_LINE = 400
MAX_LINES_IN_A_TURN = 30
_NEXT_TASK = re.compile(r"(?:,? and|[,;]) (?=(?:I|[A-Z]\w+)(?:['’]ll| will| to) )")


def lines_in(said: Said, open_questions: Sequence[str]) -> list[Line]:
    lines = list(_approved(said))
    doubted = bool(cues.TAKEN_BACK.search(spelled_out(said.words)))
    for passage in _passages(said):
        if len(lines) < MAX_LINES_IN_A_TURN and (line := _line(passage, open_questions, doubted=doubted)):
            lines.append(line)
    return lines


def _passages(said: Said) -> Iterator[Passage]:
    for start, end in sentences(said.words):
        if end - start > LONGEST_LINE or REMOVED in said.words[start:end]:
            continue
        # Each person's task is a line, unless one "maybe" may cover them all.
        firm = not cues.TENTATIVE.search(said.words, start, end)
        gaps = [gap.span() for gap in _NEXT_TASK.finditer(said.words, start, end)] if firm else []
        for stop, following in [*gaps, (end, end)]:
            lead = cues.LEAD_IN.match(said.words, start, stop)
            labelled = lead and ":" in lead[0]
            yield Passage(said, (lead.end() if lead and not labelled else start, stop))
            start = following


def _line(passage: Passage, open_questions: Sequence[str], *, doubted: bool) -> Line | None:
    plain = spelled_out(passage.words)
    if len(terms_of(plain)) < 2:
        return None
    if cues.OPEN_QUESTION.search(plain) or (cues.UNOWNED.search(plain) and "?" not in plain):
        return _typed(LineType.QUESTION, passage)
    if cues.TENTATIVE.search(plain) or (doubted and cues.decides(plain)):
        proposed = plain.lower().startswith(("how about", "what about", "could we"))
        concrete = cues.SHARED_MATTER.search(plain) and (proposed or "?" not in plain)
        return _typed(LineType.UNCERTAIN, passage) if concrete else None
    if cues.decides(plain):
        return _typed(LineType.DECISION, passage)
    if action := _action(passage, plain):
        return action
    if cues.CONSTRAINT.search(plain):
        return _typed(LineType.CONSTRAINT, passage)
    return _typed(LineType.ANSWER, passage) if any(_answers(plain, each) for each in open_questions) else None


def _action(passage: Passage, plain: str) -> Line | None:
    found = cues.ACTION.search(plain)
    if not found:
        return None
    dates = due_dates(passage) if cues.DEADLINE.search(plain) else []
    ahead = [day for day in dates if day >= passage.said.turn.observed_at.date()]
    own = found["owner"].lower() == "i"
    # "I need to write a poem" asks for help; with a date it is a task.
    if not ahead and (not found["work"] or (own and " will " not in found[0])):
        return None
    owner = passage.said.turn.speaker or THE_USER if own else found["owner"]
    return Line(LineType.ACTION, _text(passage), (passage,), owner, ahead[-1] if ahead else None)


def _answers(statement: str, question: str) -> bool:
    asked, said = matter_of(question), matter_of(statement)
    return bool(asked) and len(asked & said) * 3 >= len(asked) * 2 and bool(said - asked)


_OF_FORM = terms_of(
    """decide decided decision agree agreed settled chose open question answer action constraint need
    still unclear figure maybe perhaps think discussed talked yet final approved due instead someone pick
    sure probably"""
)


def matter_of(line: str) -> frozenset[str]:
    """The terms that say what a line is about."""
    return telling(terms_of(line) - _OF_FORM)


def _approved(said: Said) -> Iterator[Line]:
    """A yes to the one proposal of the turn before. Of two, nobody knows which was meant."""
    yes = cues.approval_in(said.words)
    if yes is None or said.before is None:
        return
    proposals = [
        (passage, found["what"])
        for passage in _passages(said.before)
        if (found := cues.PROPOSAL.match(spelled_out(passage.words)))
    ]
    if len(proposals) == 1 and not cues.ALTERNATIVES.search(proposals[0][1]) and matter_of(proposals[0][1]):
        ((proposal, what),) = proposals
        yield Line(LineType.DECISION, _dated(what, proposal), (proposal, Passage(said, yes)))


def _typed(kind: LineType, passage: Passage) -> Line:
    return Line(kind, _text(passage), (passage,))


def _text(passage: Passage) -> str:
    lead = cues.LEAD_IN.match(passage.words)
    return _dated(passage.words[lead.end() if lead else 0 :], passage)


def _dated(words: str, passage: Passage) -> str:
    text = with_absolute_dates(" ".join(words.split()), passage.said.turn.observed_at).rstrip(".!")
    return text[:1].upper() + text[1:]
