"""Reads each clause as who, verb and the rest, and makes claims of that."""

from dataclasses import replace

from apps.gate.statements.claims import NOTHING, Claim, Statement
from apps.gate.statements.clauses import Clause, split
from apps.gate.statements.complements import Phrase, fill, phrases_of
from apps.gate.statements.grammar import (
    CONTRASTS,
    DETERMINERS,
    FORMER,
    OBJECTS,
    PARTICLES,
    POINTERS,
    PRONOUNS,
    RECENT,
)
from apps.gate.statements.meanings import (
    BLAME,
    ENDINGS,
    FRAMES,
    INTENDING,
    JUDGING,
    LASTING,
    OBTAINING,
    PRAISE,
    REPORTING,
    TURNING,
    Sense,
)
from apps.gate.statements.nouns import (
    ACQUAINTANCES,
    EMPLOYMENT,
    NOUN_FRAMES,
    OCCUPATIONS,
    OPTIONS,
    PEOPLE,
    ROLES_OF_OTHERS,
    TOPICS,
)
from apps.gate.statements.verbs import VerbGroup, find_verb, read_verb

# Comparing costs the product of two texts' claims. A text with more only ever raises a flag.
MAX_CLAIMS = 24
_NOT_WHO = DETERMINERS | PRONOUNS | RECENT | {"current", "not", "of", ",", "and", "for", "date", "time"}
_ANYONE = PRONOUNS - {"i"} | {"this", "that", "there"}
_SOMEONES = frozenset({"his", "her", "their"})
_PASSING = frozenset({"lately", "earlier", "once", "later"})


def read(text: str) -> Statement:
    clauses, names, english = split(text)
    claims: list[Claim] = []
    for clause in clauses[:MAX_CLAIMS]:
        found = _claims(_without_report(clause), names, claims[-1] if claims else None)
        if claims and _takes_back(clause, found[0], claims[-1]):
            claims[-1].sure = False
        claims += found
    is_read_whole, has_capitals = english and len(claims) < MAX_CLAIMS, not text.islower()
    for claim in claims:
        claim.sure = claim.sure and is_read_whole
        claim.uncapitalised = has_capitals and not claim.named
    return Statement(tuple(claims[:MAX_CLAIMS]), text.count(" ") + 1)


def _takes_back(clause: Clause, claim: Claim, previous: Claim) -> bool:
    """Whether it weakens the clause before: "I quit Acme, but went back", "... though not on pizza"."""
    contrast = clause.link in CONTRASTS or "then" in clause.markers or not claim.value
    if claim.value <= previous.words and claim.negated != previous.negated:
        return True
    return contrast and not claim.changed


def _without_report(clause: Clause) -> Clause:
    """Drops the opening of "the user said that they ..."."""
    at = int(clause.words[0] == "i")
    if len(clause.words) > at + 3 and clause.stems[at] in REPORTING:
        at += 1 + (clause.words[at + 1] == "that")
        if clause.words[at] in PRONOUNS:
            return clause._replace(words=clause.words[at:], stems=clause.stems[at:])
    return clause


def _claims(clause: Clause, names: set[str], previous: Claim | None) -> list[Claim]:
    verb_at = find_verb(clause)
    claim = _subject(clause, verb_at or 0, previous)
    group = read_verb(clause, verb_at)
    rest = clause.words[group.end :]
    phrases = phrases_of(rest, clause.stems[group.end :], names)
    sense = _sense(claim, group, phrases)
    if group.helper == "has" and sense.effect in ("", "!") and ("since" in rest or "for" in rest[1:]):
        # "Has lived here since May" still holds, and "has not climbed since May" is a change.
        group.past, claim.changed, claim.sure = False, group.negated, claim.sure and not group.negated
    _apply_verb(claim, group, sense)
    if clause.markers:
        _apply_markers(claim, clause.markers, group)

    if verb_at is None and not claim.changed:
        claim.sure = False
    if rest and _is_unclear(clause, rest, claim):
        claim.sure = False
    if claim.verb in INTENDING and not PRONOUNS.isdisjoint(rest[:2]):
        claim.current = False  # "I wish I lived in Rome"
    if previous:
        _follow(claim, clause, previous, own_subject=bool(verb_at))
    claims = fill(claim, phrases)
    if previous and not claim.words and clause.words[-1] in ("it", "them"):
        claim.value = claim.words = previous.value
    return [part for whole in claims for part in _by_noun(whole, phrases)]


def _is_unclear(clause: Clause, rest: list[str], claim: Claim) -> bool:
    """Whether it leaves open what is meant: "I sold his car", "sold a bike", "likes them", "eats out"."""
    return (
        (clause.words[0] == "i" and not _SOMEONES.isdisjoint(rest))
        or (rest[0] in ("a", "an") and claim.frame in ENDINGS)
        or (rest[0] in DETERMINERS and claim.verb in ("leav", "stop"))
        or (claim.negated and not POINTERS.isdisjoint(rest))
        or rest[0] in OBJECTS
        or (rest[0] in PARTICLES and claim.frame not in ("be", "move"))
    )


def _subject(clause: Clause, end: int, previous: Claim | None) -> Claim:
    words = clause.words[:end]
    who = frozenset([clause.stems[at] for at, word in enumerate(words) if word not in _NOT_WHO])
    claim = Claim(who, "be", sure=not words or words[-1] not in _ANYONE)
    if who:
        claim.changed = not RECENT.isdisjoint(words)
        claim.current = FORMER.isdisjoint(words) or "name" in words
        claim.thing = (words[0] in ("the", "our") or len(who) in (2, 3)) and PEOPLE.isdisjoint(who)
        claim.sure = claim.sure and words[0] not in ("a", "an") and ACQUAINTANCES.isdisjoint(who)
    elif previous and "i" not in words:
        claim.who = previous.who
        if clause.link in ("who", "which", "where"):
            claim.who, claim.sure = previous.value or previous.who, False
    return claim


def _follow(claim: Claim, clause: Clause, previous: Claim, *, own_subject: bool) -> None:
    """A clause can hang on the one before: "I want to quit and move to Rome", "Ben said, I quit"."""
    if clause.link not in ("and", ","):
        return
    if (previous.intended and not own_subject) or (previous.verb in REPORTING and not previous.value):
        claim.current = False
    elif not previous.current and not claim.changed:
        claim.sure = False


def _sense(claim: Claim, group: VerbGroup, phrases: list[Phrase]) -> Sense:
    """What the verb means here. Moves the phrase that holds its value to the front."""
    verb = group.verb
    has_object = bool(phrases) and not phrases[0].preposition
    for at, phrase in enumerate(phrases):
        sense = FRAMES.get((verb, phrase.preposition)) if phrase.preposition else None
        if sense is None or (sense.effect == "-" and any(p.preposition == "to" for p in phrases)):
            continue
        if has_object and phrases[0].head in EMPLOYMENT and verb in OBTAINING:
            break  # "started a job at Acme" is about the person
        if has_object and sense.effect == "+" and not claim.who and not phrases[0].named:
            claim.who = phrases[0].stems  # "moved the launch to May" is about the launch
            phrases[0] = phrases.pop(at)
            return sense
        if not has_object or verb == "work":
            phrases.insert(0, phrases.pop(at))
            return sense
    if (
        verb == "go"
        and group.past
        and has_object
        and (phrases[0].head in OPTIONS or phrases[0].head in TOPICS)
    ):
        return Sense("be", "+")  # "went vegan"
    if verb in JUDGING and has_object and (phrases[0].head in PRAISE or phrases[0].head in BLAME):
        claim.sure = False
        phrases[0].stems -= {phrases[0].head, "be"}
        return Sense("like", "!" if phrases[0].head in BLAME else "")
    return FRAMES.get((verb, "")) or Sense(verb)


def _apply_verb(claim: Claim, group: VerbGroup, sense: Sense) -> None:
    frame, effect = sense
    event = effect in ("+", "-") and not group.intended
    if event and not (group.past or group.ongoing or group.modal):
        if claim.who and frame in ("be", "move", "switch"):
            claim.sure = False  # "the launch moves to May"
        else:
            frame, event = group.verb, False  # "sells cars" and "starts at nine" are habits
    elif not effect and group.past and group.verb in TURNING:
        event, claim.sure = True, False
    claim.frame, claim.verb, claim.negated, claim.intended = frame, group.verb, group.negated, group.intended
    claim.changed = claim.changed or event or bool(group.aspect)
    claim.switched, claim.dated = frame == "switch", group.helper == "had"
    claim.began = group.aspect == "begin" or (event and frame in ("begin", "join", "have"))
    if (group.negated and event) or (group.past and not event and frame != "origin"):
        claim.current = False
    if effect == "!" or (event and effect == "-"):
        claim.negated = not group.negated
        claim.sure = claim.sure and claim.negated  # "does not hate" is not "likes"
    claim.under_way = group.ongoing and group.verb not in LASTING
    if group.helper == "can":
        claim.sure = False
    if group.modal:
        # "The launch will be in May" is a fact about now; "I will live in Rome" is not.
        claim.sure = False
        claim.current = claim.current and bool(claim.who) and group.modal in ("will", "must")


def _apply_markers(claim: Claim, markers: set[str], group: VerbGroup) -> None:
    claim.switched = claim.switched or "instead" in markers
    claim.changed = claim.changed or claim.switched or "now" in markers
    claim.began = claim.began and "now" not in markers
    claim.added = "also" in markers
    claim.dated = claim.dated or "once" in markers
    if "formerly" in markers:
        claim.current = not (claim.negated or group.modal)
        claim.negated = claim.changed = True
    passing = (
        not claim.changed
        and not _PASSING.isdisjoint(markers)
        and not (claim.who and claim.frame == "be" and "later" not in markers)
    )
    if passing or "maybe" in markers or "briefly" in markers:
        claim.current = False
    if "now" in markers and claim.frame == "be" and claim.who and claim.who <= ROLES_OF_OTHERS:
        claim.sure = False  # "my wife is now Canadian" names no new wife
    if "later" in markers or ("mostly" in markers and group.negated):  # "does not often drink"
        claim.sure = False


def _by_noun(claim: Claim, phrases: list[Phrase]) -> list[Claim]:
    """Finds the frames that nouns carry: "my employer is", "is a nurse at", "got a job at"."""
    if claim.who and claim.frame in ("be", "switch", "move") and "favourit" not in claim.who:
        frames = {NOUN_FRAMES[noun] for noun in claim.who if noun in NOUN_FRAMES}
        # "My manager moved to Berlin" and "my job is in Leeds" name no manager and no job.
        elsewhere = claim.frame == "move" or bool(claim.preposition)
        if len(frames) == 1 and (not elsewhere or frames <= {"home", "employer"}):
            claim.who, claim.frame = claim.who.difference(NOUN_FRAMES), frames.pop()
    if claim.frame == "be" and claim.head in OCCUPATIONS:
        claim.frame = "role"
    job = claim.head in EMPLOYMENT and (claim.verb in OBTAINING or claim.frame in ENDINGS)
    if len(phrases) < 2 or not (job or claim.frame in ("role", "employer")):
        return [claim]
    parts = [] if job else [claim]
    for phrase in phrases[1:]:
        at_firm = phrase.preposition in ("at", "for", "with") and phrase.named and claim.frame != "employer"
        if at_firm or phrase.preposition == "as":
            part = replace(claim, frame="employer" if at_firm else "role", value=phrase.stems, preposition="")
            part.named, part.common = phrase.named, phrase.common
            if job and claim.frame not in ENDINGS:
                # A new job may be a second one.
                part.changed = part.changed or claim.verb != "have"
                part.current, part.sure, part.began = not (claim.negated or claim.intended), False, False
            parts.append(part)
    values = NOTHING.union(*(part.value for part in parts))
    for part in parts:
        part.details, part.scope = part.details - values, part.scope - values
        part.words = part.value | part.details
    return parts or [claim]
