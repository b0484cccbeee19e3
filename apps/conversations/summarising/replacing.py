"""Which earlier lines a new one answers, settles or changes."""

from collections.abc import Sequence

from apps.conversations.summarising import cues
from apps.conversations.summarising.lines import Line, LineType
from apps.conversations.summarising.rules import matter_of
from apps.core.dates.days import MONTHS
from apps.records.models import Memory
from apps.records.quotes import terms_of

_OPEN = (LineType.QUESTION, LineType.UNCERTAIN)
_VALUES = terms_of(" ".join([*MONTHS, "monday tuesday wednesday thursday friday saturday sunday week"]))
_SAYS_NOTHING = terms_of("let decided agreed")


def replaced_by(line: Line, earlier: Sequence[Memory]) -> list[Memory]:
    """`earlier` is the summary so far, the oldest first. What is still open never replaces anything."""
    if line.type in _OPEN:
        return []
    earlier = [old for old in earlier if old.content != line.content]
    replaced = [old for old in earlier if old.metadata.get("type") in _OPEN and _settles(line, old)]
    alike = [old for old in earlier if old.metadata.get("type") == line.type]
    changed = [old for old in alike if _topic(_text(old)) == _topic(line.text) != frozenset()]
    if line.type is LineType.ACTION:
        changed = [
            old for old in changed if old.metadata.get("owner") == line.owner or _announces_change(line)
        ]
    if not changed and _announces_change(line):
        changed = _likeliest(line, alike)
    named = [old for old in alike if old.id == line.replaces and _topic(_text(old)) & _topic(line.text)]
    return list({old.id: old for old in (*replaced, *changed, *named)}.values())


def _settles(line: Line, old: Memory) -> bool:
    asked, said = _topic(_text(old)), _topic(line.text)
    if asked and len(asked & said) * 2 >= len(asked) and (len(asked & said) > 1 or len(asked) <= 2):
        return True
    # "Which database should we use?" is answered by the choice that follows, in whatever words.
    said_in = line.sources[-1].said
    recent = [
        turn.turn.outside_id for turn in (said_in.before, said_in.before and said_in.before.before) if turn
    ]
    follows = any(turn_id in recent for turn_id in old.metadata.get("turns", ()))
    related = (
        asked & said
        or (terms_of(_text(old)) & terms_of(line.text)) - _SAYS_NOTHING
        or "go with" in line.text.lower()
    )
    return old.id == line.replaces or (follows and line.type is LineType.DECISION and bool(related))


def _announces_change(line: Line) -> bool:
    return any(cues.CHANGE.search(source.said.words) for source in line.sources)


def _likeliest(line: Line, alike: Sequence[Memory]) -> list[Memory]:
    """The latest of those that share most with it. A bare verb ("use") will do only for the very latest."""
    best = max(reversed(alike), key=lambda old: len(_topic(_text(old)) & _topic(line.text)), default=None)
    if best is None:
        return []
    shared = _topic(_text(best)) & _topic(line.text)
    same_verb = (terms_of(_text(best)) & terms_of(line.text)) - _SAYS_NOTHING
    return [best] if shared or (same_verb and "instead" in line.sources[-1].said.words.lower()) else []


def _text(line: Memory) -> str:
    return line.content.partition(": ")[2]


def _topic(text: str) -> frozenset[str]:
    """What stays the same when only a date or a number changes."""
    return frozenset(term for term in matter_of(text) - _VALUES if not term[0].isdigit())
