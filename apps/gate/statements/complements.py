"""Sorts what follows a verb into its value, its scope, what it rejects and other details."""

from dataclasses import dataclass, replace

from apps.gate.statements.claims import NOTHING, Claim, Stems
from apps.gate.statements.grammar import DETERMINERS, LIMITING, PREPOSITIONS
from apps.gate.statements.meanings import ENDINGS, FRAMES, ONE_AT_A_TIME, OPEN_BEGINNINGS, stem_of
from apps.gate.statements.nouns import (
    CALENDAR,
    EMPTY_WORDS,
    LABELS,
    LIGHT_VERBS,
    SCALES,
    TIMES,
)

_BREAKS = PREPOSITIONS | {"(", "—", "–", ":"}
_KEPT = LIMITING | {"not", "no"}  # over a preposition that follows at once: "except on Fridays"
_GRADED = SCALES | CALENDAR | DETERMINERS | EMPTY_WORDS
_SETTINGS = {"on": stem_of("enabled"), "off": stem_of("disabled")}
_MAX_ITEMS = 8


@dataclass(slots=True, repr=False)
class Phrase:
    preposition: str
    items: list[set[str]]  # "tea and coffee" has two
    stems: Stems = NOTHING
    head: str = ""
    named: bool = False
    common: bool = False
    lower_case: bool = False  # some word of it is no name
    listed: bool = False
    repeated: bool = False  # "on Mondays"


def phrases_of(words: list[str], stems: list[str], names: set[str]) -> list[Phrase]:
    phrase = Phrase("", [set()])
    phrases = [phrase]
    for at, word in enumerate(words):
        stem = stems[at]
        if word in _SETTINGS and phrase.head and at + 1 == len(words):  # "wants alerts off"
            phrase.items[-1].add(_SETTINGS[word])
        elif word in _BREAKS or (not at and word in ("of", "no")):
            if phrase.head or phrase.preposition not in _KEPT:
                phrase = Phrase(word, [set()])
                phrases.append(phrase)
        elif word in ("and", "or", ","):
            phrase.listed = phrase.listed or word != ","
            phrase.items.append(set())
        elif word in DETERMINERS and not (at and word == "a" and word in names):  # "vitamin A"
            phrase.common = True
        elif word[0].isdigit() or (word[-1].isdigit() and len(word) > 5):
            # "Ticket 17" and "ticket 18" are two things, not two amounts.
            phrase.items[-1].add(f"#{stem}" if phrase.head and _is_label(words, stems, at, names) else stem)
            phrase.head = stem
        elif word in names or (stem not in EMPTY_WORDS and (at or word not in LIGHT_VERBS)):
            phrase.items[-1].add(stem)
            phrase.head = stem
            phrase.named = phrase.named or word in names
            phrase.lower_case = phrase.lower_case or word not in names
            if stem in TIMES:
                phrase.common, phrase.repeated = True, phrase.repeated or word[-1] == "s"
    phrases = [phrase for phrase in phrases if phrase.head]
    for phrase in phrases:
        phrase.stems = NOTHING.union(*phrase.items)
        phrase.common = phrase.common and not phrase.named
    return phrases


def _is_label(words: list[str], stems: list[str], at: int, names: set[str]) -> bool:
    """Whether a number names the noun before it, and so is no amount, date or version."""
    noun, word = stems[at - 1], words[at]
    if noun in LABELS:
        return True
    stands_alone = at + 1 == len(words) or words[at + 1] in _BREAKS or words[at + 1] == ","
    plain = word.isdigit() or (
        len(word) > 5 and word.replace("-", "", 1).isalnum() and word[-2:] not in ("am", "pm")
    )
    return stands_alone and plain and noun.isalpha() and noun not in _GRADED and words[at - 1] not in names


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
    claim.common = claim.common and not (rest and rest[0].named)  # "a village near Ely"
    claim.qualified = main.named and main.lower_case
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
    elif (preposition == "since" or _happened(claim, phrase)) and _tells_when(phrase):
        claim.dated = claim.dated or any(len(stem) == 4 and stem.isdigit() for stem in phrase.stems)
        # Without a change to date, the fact may hold only then; "from" may lie ahead.
        claim.sure = claim.sure and (preposition == "since" or (claim.changed and preposition != "from"))
    elif preposition == "for" and "year" in phrase.stems and _tells_when(phrase) and not claim.changed:
        claim.sure = False  # "for ten years" limits nothing, but may be over
    else:
        claim.details |= phrase.stems | {preposition} if preposition == "without" else phrase.stems
        if preposition in LIMITING or not TIMES.isdisjoint(phrase.stems):
            claim.scope |= phrase.stems
        if (
            preposition in ("(", "—", "–", ":", "except", "unless", "until", "without")
            or len(phrase.items) > 1
        ):
            claim.sure = False


def _happened(claim: Claim, phrase: Phrase) -> bool:
    """Whether a time in this phrase would be that of the change or report, and no part of the fact."""
    stamped = any(len(stem) == 10 and stem[4] == "-" for stem in phrase.stems)
    routine = not TIMES.isdisjoint(phrase.stems) or phrase.preposition not in ("in", "on", "after")
    return stamped or (claim.changed and not routine and claim.frame != "be")
