"""Sorts what follows a verb into its value, its scope, what it rejects and other details."""

from dataclasses import dataclass, replace

from apps.gate.changes.claims import NOTHING, Claim, Stems
from apps.gate.changes.grammar import DETERMINERS, LIMITING, PREPOSITIONS
from apps.gate.changes.meanings import ENDINGS, FRAMES, ONE_AT_A_TIME, OPEN_BEGINNINGS
from apps.gate.changes.nouns import (
    CALENDAR,
    EMPTY_WORDS,
    LABELS,
    LIGHT_VERBS,
    OCCASIONS,
    WEEKDAYS,
)

_BREAKS = PREPOSITIONS | {"(", "—", "–", ":"}
_MAX_ITEMS = 8
_TIMES = OCCASIONS | WEEKDAYS


@dataclass(slots=True, repr=False)
class Phrase:
    preposition: str
    items: list[set[str]]  # "tea and coffee" has two
    stems: Stems = NOTHING
    head: str = ""
    named: bool = False
    common: bool = False
    listed: bool = False
    repeated: bool = False  # "on Mondays"


def phrases_of(words: list[str], stems: list[str], names: set[str]) -> list[Phrase]:
    phrase = Phrase("", [set()])
    phrases = [phrase]
    previous = ""
    for word, stem in zip(words, stems, strict=True):
        if word in _BREAKS or (word == "of" and not previous):
            if phrase.items[0] or phrase.preposition not in LIMITING | {"not"}:
                phrase = Phrase(word, [set()])
                phrases.append(phrase)
        elif word in ("and", "or", ","):
            phrase.listed = phrase.listed or word != ","
            phrase.items.append(set())
        elif word == "no" and not previous:
            phrase.preposition = word
        elif word in DETERMINERS:
            phrase.common = True
        elif (stem not in EMPTY_WORDS or word in names) and (previous or word not in LIGHT_VERBS):
            # A label's number is part of a name, so "ticket 17" and "ticket 18" are two things.
            phrase.items[-1].add(f"#{stem}" if previous in LABELS and word[0].isdigit() else stem)
            phrase.head = stem
            phrase.named = phrase.named or (word in names and word[0].isalpha())
            phrase.repeated = phrase.repeated or (word[-1] == "s" and stem in _TIMES)
        previous = stem
    for phrase in phrases:
        phrase.stems = NOTHING.union(*phrase.items)
        phrase.common = not phrase.named and (phrase.common or not _TIMES.isdisjoint(phrase.stems))
    return [phrase for phrase in phrases if phrase.stems]


def fill(claim: Claim, phrases: list[Phrase]) -> list[Claim]:
    """Completes the claim from its phrases, of which the first is the value. A list gives a claim an item."""
    if not phrases:
        return [claim]
    main, rest = phrases[0], phrases[1:]
    if main.preposition == "no":
        claim.negated = not claim.negated
    if main.preposition in ("not", "without"):
        claim.negated, claim.sure = not claim.negated, False
    if claim.verb in ("replac", "swap", "trade") and rest and rest[0].preposition in ("with", "for", "by"):
        claim.rejected, main, rest = main.stems, rest[0], rest[1:]
    if claim.negated and claim.changed and _tells_when(main) and main.preposition:
        main, rest = Phrase("", []), phrases  # "stopped smoking in May"
    claim.value, claim.head, claim.named, claim.common = main.stems, main.head, main.named, main.common
    if main.preposition != "no" and (claim.frame == "be" or (claim.verb, main.preposition) not in FRAMES):
        claim.preposition = main.preposition
    if claim.frame in ENDINGS and claim.preposition not in ("", "from", "as", "of"):
        claim.current = False  # "stopped for coffee", "left for Rome"
    for phrase in rest:
        _add_detail(claim, phrase)
    claim.words = claim.value | claim.details
    if not main.listed or claim.frame in ONE_AT_A_TIME:
        claim.sure = claim.sure and not main.listed and (len(main.items) < 2 or claim.frame == "home")
        return [claim]
    # "Fish and chips" may be one thing, so an item never settles anything.
    items = [frozenset(item) for item in main.items[:_MAX_ITEMS] if item]
    return [replace(claim, value=item, words=item | claim.details, sure=False) for item in items]


def _tells_when(phrase: Phrase) -> bool:
    return not phrase.repeated and all(stem in CALENDAR or stem[0].isdigit() for stem in phrase.stems)


def _add_detail(claim: Claim, phrase: Phrase) -> None:
    preposition = phrase.preposition
    replaced = preposition == "from" and claim.changed and (claim.frame in OPEN_BEGINNINGS | {"be", "home"})
    if replaced or preposition in ("over", "not", "than") or (preposition == "to" and claim.verb == "prefer"):
        claim.rejected |= phrase.stems
    elif preposition == "since" or (_happened(claim, phrase) and _tells_when(phrase)):
        claim.dated = claim.dated or any(len(stem) == 4 and stem.isdigit() for stem in phrase.stems)
    else:
        claim.details |= phrase.stems | {preposition} if preposition == "without" else phrase.stems
        if preposition in LIMITING or not _TIMES.isdisjoint(phrase.stems):
            claim.scope |= phrase.stems
        if (
            preposition in ("(", "—", "–", ":", "except", "unless", "until", "without")
            or len(phrase.items) > 1
        ):
            claim.sure = False


def _happened(claim: Claim, phrase: Phrase) -> bool:
    """Whether a time in this phrase would be that of the change or report, and no part of the fact."""
    stamped = any(len(stem) == 10 and stem[4] == "-" for stem in phrase.stems)
    routine = not _TIMES.isdisjoint(phrase.stems) or phrase.preposition not in ("in", "on", "after")
    return stamped or (claim.changed and not routine and claim.frame != "be")
