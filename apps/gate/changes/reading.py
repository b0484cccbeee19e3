"""Reads each clause as who, verb and the rest, and makes claims of that."""

from dataclasses import replace
from itertools import pairwise

from apps.gate.changes.claims import NOTHING, Claim, Statement, Stems
from apps.gate.changes.clauses import Clause, Text, split
from apps.gate.changes.complements import Phrase, fill, phrases_of
from apps.gate.changes.grammar import (
    AUXILIARIES,
    DETERMINERS,
    FORMER,
    IRREGULAR_PAST,
    PREPOSITIONS,
    PRONOUNS,
    RECENT,
)
from apps.gate.changes.meanings import (
    EMPLOYMENT,
    ENDINGS,
    FRAMES,
    INTENDING,
    NOUN_FRAMES,
    OCCUPATIONS,
    REPORTING,
    VERBS,
    Sense,
)

# Comparing costs the product of two texts' claims. A text with more is never replaced.
MAX_CLAIMS = 24
_NOT_WHO = DETERMINERS | PRONOUNS | RECENT | {"current", "not", "of", ",", "for", "date", "time"}
_FRAME_WORDS = frozenset(verb for verb, preposition in FRAMES if preposition)


def read(text: str) -> Statement:
    parts = split(text)
    claims: list[Claim] = []
    for clause in parts.clauses[:MAX_CLAIMS]:
        found = _claims(clause, parts, claims[-1] if claims else None)
        if claims and _takes_back(clause, found[0]):
            claims[-1].sure = False
        claims += found
    if not parts.english or len(claims) >= MAX_CLAIMS:
        for claim in claims:
            claim.sure = False
    return Statement(tuple(claims[:MAX_CLAIMS]))


def _takes_back(clause: Clause, claim: Claim) -> bool:
    """ "I quit Acme, but went back" and "I hate olives, though not on pizza" are no plain retractions."""
    contrast = clause.link in ("but", "although", "though", "however")
    return (contrast or "then" in clause.markers or not claim.value) and not (claim.changed and claim.value)


def _claims(clause: Clause, text: Text, previous: Claim | None) -> list[Claim]:
    while (start := _after_report(clause)) > 0:
        clause = clause._replace(words=clause.words[start:], stems=clause.stems[start:])
    verb_at = _find_verb(clause)
    claim = _subject(clause, max(verb_at, 0), previous)
    at, past = _verb_group(clause, max(verb_at, 0), claim)
    if verb_at < 0 and clause.stems[at : at + 1] != [claim.verb] and at == 0:
        claim.sure = claim.sure and "now" in clause.markers
    phrases = phrases_of(clause.words[at:], clause.stems[at:], text.names)
    effect = _choose_frame(claim, phrases, past)
    _apply_time(claim, clause.markers, effect, past)
    if previous and not previous.current and clause.link in ("and", ",") and not claim.changed:
        claim.sure = False  # "I might quit and move to Rome"
    if previous and previous.intended and clause.link == "and" and verb_at == 0:
        claim.current = False
    claims = fill(claim, phrases)
    if previous and not claim.words and clause.words[-1] in ("it", "them"):
        claim.value = claim.words = previous.value
    return [part for whole in claims for part in _by_noun(whole, phrases)]


def _after_report(clause: Clause) -> int:
    """Where the fact starts in "the user said that they ..."."""
    at = int(clause.words[0] == "i")
    if len(clause.words) > at + 3 and clause.stems[at] in REPORTING:
        at += 1 + (clause.words[at + 1] == "that")
        return at if clause.words[at] in PRONOUNS else 0
    return 0


def _is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or (word.endswith("ed") and not word.endswith("eed") and len(word) > 3)


def _find_verb(clause: Clause) -> int:
    """Where the subject ends, or -1 in a fragment such as "allergic to nuts"."""
    words, stems = clause.words, clause.stems
    if words[0] in PRONOUNS and len(words) > 1 and (words[1] != "'s" or words[0] != "i"):
        return 1
    if words[0] == "not" or ("formerly" in clause.markers and stems[0] in VERBS):
        return 0
    for at, (word, after) in enumerate(pairwise([*words, ""])):
        if word == ":" or (word in AUXILIARIES and (word != "may" or stems[at + 1 : at + 2] != ["be"] or at)):
            return at
        if word == "not":
            return at
        if stems[at] not in VERBS or after in AUXILIARIES or after == ":":
            continue
        before = words[at - 1] if at else ""
        if before in DETERMINERS or before in PREPOSITIONS or before in RECENT:
            continue
        if _is_past(word) or (word.endswith("s") and not _is_past(after)):
            return at
        unmarked = clause.link or clause.markers or after in DETERMINERS or after in PREPOSITIONS
        if before.endswith("s") or (not at and (unmarked or stems[0] in ("prefer", "use", "like", "love"))):
            return at if not AUXILIARIES.intersection(words[at : at + 5]) else _first_auxiliary(words)
    for at, word in enumerate(words[:2]):
        if (
            word.endswith(("s", "ed"))
            and not word.endswith(("ss", "us", "'s"))
            and words[0] not in DETERMINERS
        ):
            return at
    return -1


def _first_auxiliary(words: list[str]) -> int:
    return next(at for at, word in enumerate(words) if word in AUXILIARIES)


def _subject(clause: Clause, end: int, previous: Claim | None) -> Claim:
    words = clause.words[:end]
    who = frozenset(stem for word, stem in zip(words, clause.stems, strict=False) if word not in _NOT_WHO)
    claim = Claim(who, "be")
    if words and words[-1] in ("he", "she", "they", "it", "you", "this", "that", "there"):
        claim.sure = False  # it could be anyone
    if previous and not who and "i" not in words:
        claim.who = previous.who
        if clause.link in ("who", "which", "where"):
            claim.who, claim.sure = previous.value or previous.who, False
    if who:
        claim.changed = not RECENT.isdisjoint(words)
        claim.current = FORMER.isdisjoint(words) or "name" in words
    return claim


def _verb_group(clause: Clause, at: int, claim: Claim) -> tuple[int, bool]:
    """Reads "has not stopped working": returns where the rest starts, and whether the verb is past."""
    words, stems = clause.words, clause.stems
    past = copula = helped = False
    claim.verb = "be"
    while at < len(words):
        word, stem = words[at], stems[at]
        after = words[at + 1] if at + 1 < len(words) else ""
        verb_follows = bool(after) and (after == "not" or stems[at + 1] in VERBS or _is_past(after))
        if word in ("not", "no"):
            claim.negated = not claim.negated
        elif word in ("is", "was", "be", "been", "being", ":", "'s"):
            copula, past = True, past or word == "was"
            past = past and word != "been"
        elif word in ("will", "would", "may", "should", "must"):
            # "The launch will be in May" is a fact about now; "I will live in Rome" is not.
            claim.sure, helped = False, True
            claim.current = claim.current and bool(claim.who) and word in ("will", "must")
        elif word in ("do", "does", "did", "can") and verb_follows:
            past, helped = word == "did", True
        elif word in ("has", "had", "got") and (after == "not" or _is_past(after)):
            past = True
        elif stem in INTENDING and (after in ("to", "about", "of", "on") or after.endswith("ing")):
            claim.intended = True
            at += not after.endswith("ing")
            copula = False
        elif (
            aspect := _aspect(stem, word, after, helped or not (copula and word.endswith("ing")))
        ) is not None:
            claim.current = claim.current and not claim.negated  # "has not stopped smoking"
            claim.negated, claim.changed, past, copula = aspect, True, False, False
            at += after == "to"
        elif (copula and not _is_verb_after_copula(word, stem, after)) or (
            not copula and at == 0 and _find_verb(clause) < 0 and not _is_verb_after_copula(word, stem, after)
        ) or word in DETERMINERS or word in PREPOSITIONS:
            break
        else:
            claim.verb = "have" if word == "has" else "do" if word == "does" else stem
            if word.endswith("ing") and copula:
                claim.sure = claim.sure and stem in ("live", "work", "use", "learn", "studi", "take", "date")
                return at + 1, past
            state = copula or (stem, after) in (("base", "in"), ("marri", "to"), ("interest", "in"))
            return at + 1, past or (_is_past(word) and not state)
        at += 1
    return at, past


def _aspect(stem: str, word: str, after: str, done: bool) -> bool | None:
    """True for "stopped playing", False for "started playing", None for any other verb."""
    sense = FRAMES.get((stem, "")) or FRAMES.get((stem, after))
    if not sense or not done:
        return None
    if sense.frame == "quit" and after.endswith("ing"):
        return True
    if sense.frame == "begin" and (after.endswith("ing") or after == "to"):
        return False
    return None


def _is_verb_after_copula(word: str, stem: str, after: str) -> bool:
    if (
        stem in _FRAME_WORDS
        and (stem, after) in FRAMES
        and (word != stem or stem not in VERBS or word == "fond")
    ):
        return True
    if word.endswith("ing"):
        return stem in VERBS
    return _is_past(word) and stem in VERBS and stem not in ("marri", "divorc", "engag", "separ", "retir")


def _choose_frame(claim: Claim, phrases: list[Phrase], past: bool) -> str:
    """Names the frame, moves the phrase that holds its value to the front, and returns the verb's effect."""
    sense = None
    has_object = bool(phrases) and not phrases[0].preposition
    for at, phrase in enumerate(phrases):
        if phrase.preposition and (found := FRAMES.get((claim.verb, phrase.preposition))):
            if has_object and found.effect == "+" and not claim.who:
                # "Moved the launch to May" is about the launch.
                claim.who = phrases.pop(0).stems
                at -= 1
            elif has_object and claim.verb != "work":
                continue
            sense = found
            phrases.insert(0, phrases.pop(at))
            if found.effect != "-":
                break
            if not any((claim.verb, later.preposition) in FRAMES for later in phrases[1:]):
                break
    sense = sense or FRAMES.get((claim.verb, ""), Sense(claim.verb))
    if claim.verb == "go" and past and has_object and not claim.who:
        sense = Sense("be", "+")  # "went vegan"
    habit = sense.effect in ("+", "-") and not past and sense.frame != "be" and claim.sure and not claim.who
    if habit or (
        sense.frame in ("begin", "leave", "lose") and not past and claim.sure and claim.verb != "cancel"
    ):
        sense = Sense(claim.verb)  # "sells cars", "starts at nine"
    claim.frame = sense.frame
    return sense.effect


def _apply_time(claim: Claim, markers: set[str], effect: str, past: bool) -> None:
    if effect in ("+", "-"):
        claim.current = claim.current and not claim.negated
        claim.changed, past = True, False
    if effect in ("-", "!"):
        claim.negated = not claim.negated
        claim.sure = claim.sure and (claim.negated or "now" in markers)  # "does not hate" is not "likes"
    claim.switched = claim.frame == "switch"
    if claim.frame == "origin":
        past = False
    if markers:
        claim.switched = claim.switched or "instead" in markers
        claim.changed = claim.changed or claim.switched or "now" in markers
        claim.added = "also" in markers
        if "formerly" in markers:
            claim.current = claim.current and not claim.negated
            claim.negated = claim.changed = True
            past = False
        passing = (
            not claim.changed and not claim.who and not markers.isdisjoint(("lately", "earlier", "later"))
        )
        if passing or "maybe" in markers or "briefly" in markers:
            claim.current = False
        claim.sure = claim.sure and "later" not in markers
    claim.current = claim.current and not past


def _by_noun(claim: Claim, phrases: list[Phrase]) -> list[Claim]:
    """Finds the frames that nouns carry: "my employer is", "is a nurse at", "got a job at"."""
    if claim.frame in ("be", "switch", "move") and claim.who:
        owner, frame = _without_attribute(claim.who)
        if frame:
            claim.who, claim.frame = owner, frame
    job = not EMPLOYMENT.isdisjoint(claim.value) and claim.frame not in ("like", "prefer")
    if claim.frame == "be" and not OCCUPATIONS.isdisjoint(claim.value):
        claim.frame = "role"
    if not job and claim.frame not in ("role", "employer"):
        return [claim]
    parts = [] if job else [claim]
    for phrase in phrases[1:]:
        frame = "role" if phrase.preposition == "as" else ""
        if phrase.preposition in ("at", "for", "with") and phrase.named and (job or claim.frame == "role"):
            frame = "employer"
        if frame:
            ended = claim.frame in ENDINGS
            began = claim.verb in ("start", "get", "take", "accept", "land", "begin")
            part = replace(claim, frame=frame, value=phrase.stems, named=phrase.named)
            part.changed, part.sure = claim.changed or began, claim.sure and not (job and not ended)
            part.current = claim.current or (began and not claim.negated and not claim.intended)
            parts.append(part)
    if len(parts) > (not job):
        values: Stems = NOTHING.union(claim.value, *(part.value for part in parts))
        for part in parts:
            part.details, part.scope = part.details - values, part.scope - values
            part.words = part.value | part.details
    return parts or [claim]


def _without_attribute(who: Stems) -> tuple[Stems, str]:
    nouns = who & NOUN_FRAMES.keys()
    frames = {NOUN_FRAMES[noun] for noun in nouns}
    return (who - nouns, frames.pop()) if len(frames) == 1 and "favourit" not in who else (who, "")
