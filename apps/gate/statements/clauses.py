"""Cuts a text into clauses of plain words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from Stemmer import Stemmer

from apps.core.text import visible
from apps.gate.statements import foreign
from apps.gate.statements.grammar import (
    AUXILIARIES,
    BASE_FORMS,
    CLAUSE_LINKS,
    DETERMINERS,
    IDIOMS,
    MARKERS,
    PREPOSITIONS,
    PRONOUNS,
    STOPS,
)
from apps.gate.statements.meanings import VERBS

_TOKEN = re.compile(r"\w+(?:(?:[-./@+]|(?<=[0-9])[:,](?=[0-9]))\w+)*[+#]*|'(?:s|m|re|ve|ll|d)\b|[,.!?;:&(—–]")
_NOT = re.compile(r"\b(?:(ca)n|(wo)n|(do|does|did|is)n(?=t))'?t\b|n't\b", re.IGNORECASE)
_TITLES = re.compile(r"\b(Dr|Mr|Mrs|Ms|St|Prof)\.")
_AGO = re.compile(r"\b(?:an? )?(?:few |couple of |\w{1,8} )?(?:day|week|month|year|while)s? ago\b")
_JOINS = frozenset({",", "and", "(", "—", "–"})
_SPECIAL = MARKERS | STOPS | CLAUSE_LINKS | _JOINS | {":", "too"}
_REACHING = {"maybe", "briefly"}
_FRONTED = PREPOSITIONS - {"not", "named", "called"}


class Clause(NamedTuple):
    words: list[str]
    stems: list[str]
    markers: set[str]
    link: str  # the word or stop before it


class Text(NamedTuple):
    clauses: list[Clause]
    names: set[str]  # words written with a capital
    english: bool


class _Rewriter:
    def __init__(self, phrases: dict[tuple[str, ...], list[str]]) -> None:
        self._phrases = phrases
        self._lengths: dict[str, list[int]] = {}
        for first, length in sorted({(phrase[0], len(phrase)) for phrase in phrases}, reverse=True):
            self._lengths.setdefault(first, []).append(length)

    def __call__(self, words: list[str]) -> list[str]:
        """Replaces the longest phrase at each position."""
        plain: list[str] = []
        done = 0
        for at, word in enumerate(words):
            if at < done:
                continue
            for length in self._lengths.get(word, ()):
                if (meaning := self._phrases.get(tuple(words[at : at + length]))) is not None:
                    plain += meaning
                    done = at + length
                    break
            else:
                plain.append(word)
        return plain


_without_idioms = _Rewriter(IDIOMS)
_in_english = _Rewriter(foreign.PHRASES)


def split(text: str) -> Text:
    tokens = _TOKEN.findall(_spelled_out(text))
    words = list(map(str.lower, tokens))
    if "-" in text:
        words = [word if word[-1].isdigit() else word.replace("-", "") for word in words]
    names = {words[at] for at in range(1, len(words)) if tokens[at] != words[at] and not tokens[at].islower()}
    telling = foreign.TELLING_WORDS.intersection(words)
    english = not telling or all(word.upper() in tokens for word in telling)  # "EST" is a time zone
    words = _without_idioms([".", *(words if english else _in_english(words))])
    # A stemmer is not safe to share between threads, and its cache would keep people's words.
    stems = Stemmer("english", 0).stemWords([BASE_FORMS.get(word, word) for word in words])
    return Text(list(_clauses(words, stems)), names, english)


def _spelled_out(text: str) -> str:
    if not text.isascii():
        text = visible(text)
    if "n't" in text or "nt " in text:
        text = _NOT.sub(
            lambda found: f"{'can' if found[1] else 'will' if found[2] else found[3] or ''} not", text
        )
    text = text.replace("-free", " free")
    if " ago" in text:
        text = _AGO.sub(lambda found: "once" if "year" in found[0] else "earlier", text)
    return _TITLES.sub(r"\1", text) if ". " in text else text


def _clauses(words: list[str], stems: list[str]) -> Iterator[Clause]:
    clause = Clause([], [], set(), "")
    for at, word in enumerate(words):
        if word not in _SPECIAL:
            clause.words.append(word)
            clause.stems.append(stems[at])
        elif word in MARKERS:
            clause.markers.add(word)
        elif word in STOPS or word in CLAUSE_LINKS or (word in _JOINS and _ends(clause, words, stems, at)):
            if word == "?":
                clause.markers.add("maybe")
            if clause.words:
                yield _subject_first(clause)
                # A condition or a past time reaches over a comma: "if I pass, I quit".
                clause = Clause([], [], clause.markers & _REACHING if word in _JOINS else set(), word)
            elif word in CLAUSE_LINKS:
                clause = clause._replace(link=word)
        elif word == "too" and (at + 1 == len(words) or not words[at + 1].isalpha()):
            clause.markers.add("also")
        elif clause.words or word == "too":
            clause.words.append(word)
            clause.stems.append(stems[at])
    if clause.words:
        yield _subject_first(clause)


def _ends(clause: Clause, words: list[str], stems: list[str], at: int) -> bool:
    """Whether a comma or "and" lies between two clauses. "Sam and I" and "at work, I" do not."""
    so_far = clause.words
    if len(so_far) < 2 + (not so_far or so_far[0] in DETERMINERS) and not (so_far and stems[at - 1] in VERBS):
        return False
    return (so_far[0] not in _FRONTED or "," in so_far) and _opens_clause(words, stems, at + 1)


def _subject_first(clause: Clause) -> Clause:
    """Turns "at work, I use Vim" into "I use Vim at work"."""
    words, stems = clause.words, clause.stems
    if words[0] not in _FRONTED:
        return clause
    pauses = [at + 1 for at, word in enumerate(words[:-1]) if word in (",", ":")]
    subjects = [at for at, word in enumerate(words[2:], 2) if word in PRONOUNS or word in ("my", "our")]
    if not (pauses or subjects):
        return clause
    start = (pauses or subjects)[0]
    end = start - bool(pauses)
    return clause._replace(words=words[start:] + words[:end], stems=stems[start:] + stems[:end])


def _opens_clause(words: list[str], stems: list[str], start: int) -> bool:
    for at in range(start, min(start + 3, len(words))):
        word = words[at]
        if word in PRONOUNS or word in AUXILIARIES:
            return True
        if word in ("my", "our", "her", "his", "their", "the"):
            ahead = zip(words[at + 2 : at + 4], stems[at + 2 : at + 4], strict=True)
            return any(word in AUXILIARIES or (stem in VERBS and word != stem) for word, stem in ahead)
        if word not in MARKERS and word != "not":
            has_object = at + 1 < len(words) and words[at + 1][0].isalnum()
            return stems[at] in VERBS and has_object and not word.endswith("ing")
    return False
