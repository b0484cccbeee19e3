"""Cuts a text into pieces short enough that one risky remark decides what a piece means."""

import re
from collections.abc import Callable

from apps.core.sentences import sentences

# A word, three Japanese characters, or as much of a long run as the model would read as a word.
_UNIT = re.compile("[\u3040-\u9fff]{1,3}|[^\\s\u3040-\u9fff]{1,24}")
_CLAUSE_END = re.compile(r"[,;、] ?(?!\d)| [-–—] | (?=(?:and|but|und|aber|pero|mais) )")
_CONTENT = re.compile(r"[^\W_]")
_LONGEST_WHOLE = 45
_LONG = 22
_WINDOW = 10
_SHORTEST_CLAUSE = 3


def is_short(text: str) -> bool:
    return len(_UNIT.findall(text)) <= _LONGEST_WHOLE


def passages(text: str, plain: Callable[[str], str]) -> list[str]:
    """The text, its sentences and their pieces, each in its `plain` spelling and if it is short enough."""
    parts = [plain(text[start:end]) for start, end in sentences(text)]
    found = [plain(text), *(piece for part in parts for piece in (part, *_pieces(part)))]
    return [passage for passage in dict.fromkeys(found) if is_short(passage) and _CONTENT.search(passage)]


def _pieces(sentence: str) -> list[str]:
    """The clauses of a long sentence; a long clause comes as overlapping windows. None for a short one."""
    if len(_UNIT.findall(sentence)) <= _LONG:
        return []
    found = []
    for clause in _clauses(sentence):
        units = [unit.span() for unit in _UNIT.finditer(clause)]
        if len(units) <= _LONG:
            found.append(clause)
            continue
        last = len(units) - _WINDOW
        for first in [*range(0, last, _WINDOW // 2), last]:
            found.append(clause[units[first][0] : units[first + _WINDOW - 1][1]])
    return found


def _clauses(sentence: str) -> list[str]:
    """A clause too short to mean anything stays with the next."""
    clauses, start, last, size = [], 0, 0, 0
    for gap in _CLAUSE_END.finditer(sentence):
        size += len(_UNIT.findall(sentence, last, gap.start()))
        last = gap.end()
        if size >= _SHORTEST_CLAUSE:
            clauses.append(sentence[start : gap.start()])
            start, size = last, 0
    return [clause for clause in [*clauses, sentence[start:]] if clause]
