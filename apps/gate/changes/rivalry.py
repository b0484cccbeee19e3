"""Two claims about one subject both assert something: is there room for only one of them?"""

from typing import NamedTuple

from apps.gate.changes.claims import COEXISTS, CONFLICTS, NOTHING, REPLACES, Claim, Relation, Stems
from apps.gate.changes.meanings import MANY_AT_A_TIME, ONE_AT_A_TIME, OPEN_BEGINNINGS, OPENINGS, TASTES
from apps.gate.changes.nouns import (
    ATTRIBUTES,
    EXCLUSIVE_KINDS,
    OPTIONS,
    PEOPLE,
    REGIONS,
    SIDELINES,
)

# Cosines of the default model. Similarity only ever backs up what the words say.
MIN_SIMILARITY = 0.15
RELATED = 0.35
ALIKE = 0.45
CLOSE = 0.6
_VERY_CLOSE = 0.72

_TIME_KINDS = frozenset({"number", "weekday", "month"})


class Contrast(NamedTuple):
    kinds: set[str]  # in which the two sides name different options
    exact: bool  # nothing else differs


def rivalry(old: Claim, new: Claim, similarity: float) -> Relation | None:
    """None if their words leave it open."""
    if _rejects(old, new):
        plain = (new.changed or new.value == old.rejected) and new.rejected == old.value
        return REPLACES if plain and old.details <= new.details and old.frame != "like" else CONFLICTS
    frame = _shared_frame(old, new)
    gone, come = old.words - new.words, new.words - old.words
    if gone | come == {"without"} and frame:
        return CONFLICTS
    if not gone or not come:
        return COEXISTS if frame and not (come and new.changed and not new.scope) else None
    if frame is None:
        return None
    if any(word[0] == "#" for word in gone) and any(word[0] == "#" for word in come):
        return COEXISTS
    if frame in ONE_AT_A_TIME and old.value != new.value:
        return _one_at_a_time(frame, old, new, similarity)
    differ = contrast(gone, come)
    if _on_other_occasions(old, new, differ):
        return None if new.changed and not (old.details and new.details) else COEXISTS
    if frame == "like" and not new.changed:
        # People like many years and numbers, but one temperature for the thermostat.
        opposed = differ.kinds & EXCLUSIVE_KINDS - (NOTHING if old.value == new.value else _TIME_KINDS)
        return CONFLICTS if opposed and (differ.exact or similarity >= CLOSE) else COEXISTS
    single = frame == "prefer" or (frame == "be" and not ATTRIBUTES.isdisjoint(old.who))
    if differ.kinds and differ.exact:
        exclusive = single or not differ.kinds.isdisjoint(EXCLUSIVE_KINDS)
        # "Now swims on Fridays" may be as well as on Mondays.
        may_add = (
            frame == "like"
            or new.began
            or (frame == "have" and new.common)
            or ("weekday" in differ.kinds and not old.who)
        )
        if (exclusive and new.changed and not may_add) or (new.switched and frame in ("use", "drink", "be")):
            return REPLACES
        if exclusive or (old.who and frame in ("use", "be")):
            return CONFLICTS
    if single and frame == "be" and old.value != new.value:
        if old.named and new.named and new.changed and old.details == new.details:
            return REPLACES if old.preposition == new.preposition else CONFLICTS
        if old.named == new.named or "favourit" in old.who:
            return CONFLICTS
    return CONFLICTS if _looks_exclusive(frame, old, new, differ, similarity) else None


def another_figure(old: Claim, new: Claim, similarity: float) -> bool:
    """Nearly the same sentence with another number or date, whatever its grammar.

    "The lease ends in April", "the lease runs until October"; "max upload size is 10 MB", "uploads are
    limited to 50 MB".
    """
    if similarity < _VERY_CLOSE or old.negated or new.negated or "like" in (old.frame, new.frame):
        return False
    if new.began and new.frame == "have":
        return False
    if (old.verb in OPENINGS) != (new.verb in OPENINGS) and "be" not in (old.verb, new.verb):
        return False  # "starts in May", "ends in July"
    before, after = old.who | old.words, new.who | new.words
    kinds, others = _options(before - after), _options(after - before)
    if not (old.who <= after or new.who < old.who or old.who & new.words) or not PEOPLE.isdisjoint(
        before ^ after
    ):
        return False
    # A word of its own on each side, or a longer subject, makes them two matters.
    two_matters = ("" in kinds and "" in others) or bool(new.who - old.who - before - {old.verb})
    return not two_matters and not _TIME_KINDS.isdisjoint(contrast(before - after, after - before).kinds)


def _rejects(old: Claim, new: Claim) -> bool:
    """ "Switched from Vim to Helix" names what it replaces."""
    return (
        bool(new.rejected)
        and new.rejected <= old.words
        and not new.rejected <= new.value
        and (new.rejected <= old.value or new.frame != old.frame)
        and new.scope == old.scope
        and (old.frame != "like" or bool(old.details))
        and (
            old.frame == new.frame
            or new.frame in ("use", "prefer")
            or (new.changed and old.frame not in TASTES)
        )
    )


def _shared_frame(old: Claim, new: Claim) -> str | None:
    """The frame in which both speak, if there is one. "Switched to" and "moved to" fit several."""
    if old.frame == new.frame:
        return ("home" if old.named and not old.who else "be") if old.frame == "move" else old.frame
    frames = {old.frame, new.frame}
    if frames == TASTES:
        return "prefer"
    known = frames - OPEN_BEGINNINGS
    if len(known) != 1:
        return None if known else "switch"
    (frame,), (opening,) = known, frames - known
    if opening == "join":
        return frame if frame == "employer" else None
    if opening == "move":
        return frame if frame in ("home", "be", "use", "employer", "workplace") or old.who else None
    return frame if opening == "switch" and frame != "home" else None


def _one_at_a_time(frame: str, old: Claim, new: Claim, similarity: float) -> Relation | None:
    if old.value <= new.value or new.value <= old.value:
        return CONFLICTS if new.changed and (frame == "role" or new.value < old.value) else COEXISTS
    if old.scope != new.scope and ((old.scope and new.scope) or not new.changed):
        return COEXISTS
    if frame not in ("role", "car") and ((old.named and new.common) or (old.common and new.named)):
        return None if new.named else COEXISTS  # "lives in Leeds", "lives in a flat"
    if old.frame != new.frame:
        # "Moved to" also takes tools, teams and firms.
        if frame == "home" and any(word in OPTIONS for word in new.value):
            return COEXISTS
        if frame != "home" or similarity < ALIKE:
            return CONFLICTS if new.frame == "join" or similarity >= RELATED else None
    if frame == "home" and REGIONS.isdisjoint(old.value) != REGIONS.isdisjoint(new.value):
        return CONFLICTS if new.changed else COEXISTS
    # "Is now a volunteer firefighter" is no change of job.
    alike = (old.named and new.named) or (frame == "role" and SIDELINES.isdisjoint(new.value))
    plain = new.changed and alike and not new.qualified and old.details == new.details
    return REPLACES if plain and frame != "origin" else CONFLICTS


def _on_other_occasions(old: Claim, new: Claim, differ: Contrast) -> bool:
    if old.value == new.value or (old.who and differ.kinds and differ.exact):
        return bool(old.scope and new.scope and old.scope != new.scope and not differ.exact)
    if old.scope != new.scope:
        return True
    # "Dark mode on the phone", "light mode on the laptop"
    return bool(old.details and new.details) and old.details != new.details and not (old.who and differ.kinds)


def _looks_exclusive(frame: str, old: Claim, new: Claim, differ: Contrast, similarity: float) -> bool:
    both_named = old.named and new.named and old.value != new.value and old.preposition == new.preposition
    if old.who and frame == "be":
        comparable = old.preposition == new.preposition or new.verb != "be"
        by_name = both_named and (
            old.thing or bool(old.preposition) or (PEOPLE.isdisjoint(old.who) and similarity >= CLOSE)
        )
        if by_name or (differ.kinds and (comparable or differ.kinds != {"number"})):
            return True
    if frame == "prefer":
        short = len(old.value) <= 3 and len(new.value) <= 3
        if differ.kinds:
            return similarity >= (RELATED if short else CLOSE)
        return short and (similarity >= CLOSE or (bool(old.words & new.words) and similarity >= ALIKE))
    if similarity < ALIKE or frame == "like":
        return False
    if frame == "be" and _opposite_attitudes(old, new, differ, similarity):
        return True
    if differ.kinds & EXCLUSIVE_KINDS - _TIME_KINDS or not ATTRIBUTES.isdisjoint(old.words & new.words):
        return True
    if "number" in differ.kinds and frame != "have" and old.words & new.words and similarity >= CLOSE:
        return True
    if frame not in MANY_AT_A_TIME or old.thing:
        # One word exchanged for another, in an otherwise equal sentence.
        minimal = len(old.words ^ new.words) == 2 and old.preposition == new.preposition
        if (both_named and len(old.words | new.words) <= 6) or (minimal and similarity >= _VERY_CLOSE):
            return True
    return frame == "use" and (both_named or bool(differ.kinds)) and bool(old.details or old.who)


def _opposite_attitudes(old: Claim, new: Claim, differ: Contrast, similarity: float) -> bool:
    """ "Is optimistic about it", "is pessimistic about it"; "is a Mac user", "is a Windows user"."""
    if differ.kinds and differ.exact:
        return bool(old.words & new.words) and old.details == new.details
    return bool(old.details) and old.details == new.details and similarity >= _VERY_CLOSE


def contrast(gone: Stems, come: Stems) -> Contrast:
    old, new = _options(gone), _options(come)
    both = old.keys() & new.keys() - {""}
    kinds = {kind for kind in both if old[kind].isdisjoint(new[kind])}
    return Contrast(kinds, len(old) == len(new) == len(both))


def _options(words: Stems) -> dict[str, set[int | str]]:
    found: dict[str, set[int | str]] = {}
    for word in words:
        if option := OPTIONS.get(word):
            found.setdefault(option.kind, set()).add(option.place)
        elif word[0].isdigit() or (word[0] in "vq" and word[1:2].isdigit()):
            found.setdefault("number", set()).add(word.rstrip("stndrh"))
        else:
            found[""] = set()
    return found
