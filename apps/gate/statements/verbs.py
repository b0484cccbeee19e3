"""Finds a clause's verb, and reads the helpers around it: "has not stopped working"."""

from dataclasses import dataclass

from apps.gate.statements.clauses import Clause
from apps.gate.statements.grammar import AUXILIARIES, DETERMINERS, PREPOSITIONS, PRONOUNS, RECENT, is_past
from apps.gate.statements.meanings import EVENTS, FRAMES, INTENDING, STATUSES, VERBS
from apps.gate.statements.nouns import LABELS

_COPULAS = frozenset({"is", "was", "be", "been", "being", ":", "'s"})
_MODALS = frozenset({"will", "would", "may", "should", "must"})
_BEFORE_NOUNS = DETERMINERS | PREPOSITIONS | RECENT
_FINITE = AUXILIARIES - {"be", "been", "being"} | {":"}
_SUBJECT_REACH = 6


@dataclass(slots=True, repr=False)
class VerbGroup:
    end: int  # where the rest of the clause starts
    verb: str = "be"
    past: bool = False
    helper: str = ""  # the "has" of "has moved", the "can" of "can swim"
    ongoing: bool = False  # "is moving"
    negated: bool = False
    modal: str = ""
    intended: bool = False
    aspect: str = ""  # the frame of "stopped" or "started" before another verb


def find_verb(clause: Clause) -> int | None:
    """Where the subject ends; None in a fragment such as "allergic to nuts"."""
    words, stems = clause.words, clause.stems
    if words[0] in PRONOUNS and len(words) > 1 and words[:2] != ["i", "'s"]:
        return 1
    for at, word in enumerate(words):
        if word in _FINITE or word == "not":
            return at
        after = words[at + 1] if at + 1 < len(words) else ""
        before = words[at - 1] if at else ""
        if (
            at <= 1
            and after in DETERMINERS
            and after != "'s"
            and before not in _BEFORE_NOUNS
            and _is_inflected(word)
        ):
            return at  # an unknown verb with an object
        if stems[at] not in VERBS or after in _FINITE or before in _BEFORE_NOUNS:
            continue

        if is_past(word) or (word[-1] == "s" and not (is_past(after) and stems[at + 1] in VERBS)):
            return at
        # An uninflected word is a verb after a plural, or in an order: "use metric units".
        numbered = after[:1].isdigit() and stems[at] in LABELS
        if (not at or before[-1] == "s") and not numbered and not _finite_ahead(words, stems, at):
            return at
    for at, word in enumerate(words[:_SUBJECT_REACH]):
        if word in PREPOSITIONS:
            break
        if _is_inflected(word) and (not at or words[at - 1] not in _BEFORE_NOUNS):
            return at
    return None


def _is_inflected(word: str) -> bool:
    return is_past(word) or (
        word[-1] == "s" and not word.endswith(("ss", "us")) and word not in _BEFORE_NOUNS
    )


def _finite_ahead(words: list[str], stems: list[str], at: int) -> bool:
    """Whether this is rather a noun before the real verb: "work phone is", "stand-up starts"."""
    for word, stem in zip(words[at + 1 : at + 4], stems[at + 1 : at + 4], strict=True):
        if word in _BEFORE_NOUNS:
            break
        if word in _FINITE or (stem in VERBS and (word[-1] == "s" or is_past(word))):
            return True
    return False


def read_verb(clause: Clause, start: int | None) -> VerbGroup:
    words, stems = [*clause.words, ""], [*clause.stems, ""]
    group = VerbGroup(start or 0)
    copula = start is None
    while word := words[group.end]:
        stem, after = stems[group.end], words[group.end + 1]
        if word in ("not", "no"):
            group.negated = not group.negated
        elif word in _COPULAS:
            copula, group.past = True, word == "was"
        elif word in _MODALS:
            group.modal = word
        elif word in ("do", "does", "did", "can") and (after == "not" or stems[group.end + 1] in VERBS):
            group.past, group.helper = word == "did", word
        elif word in ("has", "had", "got") and _is_participle(after, stems[group.end + 1]):
            group.past, group.helper = True, word
        elif stem in INTENDING and (after in ("to", "about", "of", "on") or after.endswith("ing")):
            group.intended, copula = True, False
            group.end += not after.endswith("ing")
        elif stem == "go" and after.endswith("ing") and not copula:  # "goes climbing"
            group.past = group.past or is_past(word)
        elif aspect := _aspect(stem, after):
            # "Has not stopped", "is starting" and "stops" report no change that has happened.
            done = not group.negated and (is_past(word) or not group.end)
            group.modal = group.modal if done else "may"
            group.aspect, group.negated, group.past, copula = aspect, aspect == "quit", False, False
            group.end += after == "to"
        else:
            if _is_main_verb(word, stem, after, copula):
                _take(group, word, stem, copula)
            break
        group.end += 1
    return group


def _is_participle(word: str, stem: str) -> bool:
    return word == "not" or word in ("become", "come") or (is_past(word) and stem in VERBS)


def _aspect(stem: str, after: str) -> str:
    if after.endswith("ing") or after == "to":
        sense = FRAMES.get((stem, ""))
        if sense and (sense.frame == "begin" or (sense.frame == "quit" and after != "to")):
            return sense.frame
    return ""


def _is_main_verb(word: str, stem: str, after: str, copula: bool) -> bool:
    if not copula:
        return word not in DETERMINERS and word not in PREPOSITIONS
    if (stem, after) in FRAMES and after and (word != stem or word in ("fond", "student", "set")):
        return True
    return stem in VERBS and stem not in STATUSES and (word.endswith("ing") or is_past(word))


def _take(group: VerbGroup, word: str, stem: str, copula: bool) -> None:
    group.verb = stem
    group.end += 1
    group.ongoing = copula and word.endswith("ing")
    if is_past(word):
        # "Is based in" and "interested in" are states; "was postponed" and "is cancelled" are events.
        state = (copula or stem in ("base", "interest", "locat", "employ")) and stem not in EVENTS
        group.past = group.past or not state
