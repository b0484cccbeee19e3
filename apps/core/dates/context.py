"""What the words around a phrase say about it. Every look is bounded, so long texts stay linear."""

import re
from dataclasses import dataclass
from datetime import date

_REACH = 100
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|\n|\bbut\b|\band (?=i\b|we\b|will\b)")
_NEXT_WORD = re.compile(r" ?([^\W\d_]{1,20}|['’]s\b|[%$€£])")
_FORWARD = re.compile(
    r"\b(?:will|won['’]t|shall|due(?! to)|next|upcoming|coming|deadline|remind|gonna|scheduled?"
    r"|expires?|starts|begins"
    r"|(?:am|is|are|['’]m|['’]re) (?:going|moving|flying|leaving|starting|getting|visiting|meeting)"
    r"|(?:plans?|planning|hopes?|hoping|wants?|needs?|intends?) (?:to|on|for))\b|['’]ll\b"
)
_PAST = re.compile(
    r"\b(?:was|were|did|had|went|got|met|saw|took|made|left|came|ran|won|lost|began|bought|sold|flew|gave|quit"
    r"|ate|broke|wrote|spoke|sent|paid|found|fell|became|since"
    r"|(?<!\bis )(?<!\bare )(?<!\bam )(?<!\bbe )[a-z]{2,12}[a-df-z]ed)\b"
)
_RECURRING = re.compile(
    r"\b(?:every|each|usually|always|often|typically|normally|annually|weekly|yearly|birthday is|born"
    r"|anniversary is)\b"
)


@dataclass(frozen=True)
class Context:
    text: str
    lower: str  # as long as `text`, so that positions hold for both
    today: date

    def before(self, position: int) -> str:
        return self.lower[max(0, position - 48) : position]

    def word_before(self, position: int) -> str:
        words = self.before(position).rsplit(None, 1)
        return words[-1].lstrip("(\"'") if words else ""

    def word_after(self, position: int) -> str:
        """As it was written; empty at punctuation or the end."""
        found = _NEXT_WORD.match(self.text, position)
        return found[1].replace("’", "'") if found else ""

    def speaks_of_plans(self, start: int, end: int) -> bool:
        return _FORWARD.search(self._clause(start, end)) is not None

    def looks_forward(self, start: int, end: int) -> bool:
        deadline = self.word_before(start) in ("by", "until", "till") and not self.looks_back(start, end)
        return deadline or self.speaks_of_plans(start, end)

    def looks_back(self, start: int, end: int) -> bool:
        return _PAST.search(self._clause(start, end)) is not None

    def recurs(self, start: int, end: int) -> bool:
        return _RECURRING.search(self._clause(start, end)) is not None

    def _clause(self, start: int, end: int) -> str:
        head = _CLAUSE_END.split(self.lower[max(0, start - _REACH) : start])[-1]
        tail = _CLAUSE_END.split(self.lower[end : end + _REACH], maxsplit=1)[0]
        return f"{head} {tail}"
