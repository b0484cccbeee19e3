"""Two claims about one subject both assert something: is there room for only one of them?"""

from apps.gate.statements.claims import COEXISTS, CONFLICTS, NOTHING, REPLACES, Claim, Relation
from apps.gate.statements.contrast import FIGURES, Contrast, contrast
from apps.gate.statements.meanings import MANY_AT_A_TIME, ONE_AT_A_TIME, OPEN_BEGINNINGS, SWITCHABLE, TASTES
from apps.gate.statements.nouns import ATTRIBUTES, EXCLUSIVE_KINDS, OPTIONS, PEOPLE, REGIONS, SIDELINES
from apps.gate.statements.similarity import ALIKE, CLOSE, LOOSELY_RELATED, RELATED, VERY_CLOSE


def rivalry(old: Claim, new: Claim, similarity: float) -> Relation | None:
    """None if their words leave it open."""
    frame = _shared_frame(old, new)
    if new.rejected and _rejects(old, new):
        return REPLACES if _plainly_rejects(frame, old, new) else CONFLICTS
    if frame is None:
        return None
    gone, come = old.words - new.words, new.words - old.words
    if gone | come == {"without"}:
        return CONFLICTS
    if not gone or not come:
        return None if come and new.changed and not new.scope else COEXISTS
    if any(word[0] == "#" for word in gone) and any(word[0] == "#" for word in come):
        return COEXISTS
    if frame in ONE_AT_A_TIME and old.value != new.value:
        return _one_at_a_time(frame, old, new, similarity)
    differ = contrast(old.words, new.words)
    if _on_other_occasions(old, new, differ):
        return None if new.changed and not (old.details and new.details) else COEXISTS
    if frame == "like" and not new.changed:
        # People like many years and numbers, but one temperature for the thermostat.
        opposed = differ.kinds & EXCLUSIVE_KINDS - (NOTHING if old.value == new.value else FIGURES)
        return CONFLICTS if opposed and (differ.exact or similarity >= CLOSE) else COEXISTS
    verdict = _another_option(frame, old, new, differ) or _another_attribute(frame, old, new)
    return verdict or (CONFLICTS if _looks_exclusive(frame, old, new, differ, similarity) else None)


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


def _rejects(old: Claim, new: Claim) -> bool:
    """Whether the later names the earlier value as the loser: "switched from Vim to Helix"."""
    if not new.rejected <= old.words or new.rejected <= new.value or new.scope != old.scope:
        return False
    if old.frame == "like":
        return bool(old.details)  # preferring coffee to tea leaves room for liking tea
    if old.frame == new.frame:
        return new.rejected <= old.value
    return new.changed or new.frame in ("use", "prefer")


def _plainly_rejects(frame: str | None, old: Claim, new: Claim) -> bool:
    if new.rejected != old.value or not old.details <= new.details or old.frame == "like":
        return False
    if old.frame == new.frame:
        return new.changed or frame == "use" or new.value == old.rejected
    # Someone who works in Leeds, or is from there, may still have moved from it.
    return frame in ("home", "use") or (frame in SWITCHABLE and (new.switched or old.thing))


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
            return CONFLICTS if new.frame == "join" or similarity >= LOOSELY_RELATED else None
    if frame == "home" and REGIONS.isdisjoint(old.value) != REGIONS.isdisjoint(new.value):
        return CONFLICTS if new.changed else COEXISTS
    if frame == "role":
        alike = _is_only_a_job(old) and _is_only_a_job(new)
    else:
        alike = old.named and new.named and not (old.qualified or new.qualified)
    plain = new.changed and alike and old.details == new.details
    return REPLACES if plain and frame != "origin" else CONFLICTS


def _is_only_a_job(claim: Claim) -> bool:
    """Unlike "a volunteer firefighter", which ends no job, and "a vegan teacher", which says two things."""
    options = {OPTIONS[word].kind for word in claim.value if word in OPTIONS}
    plain = len(claim.value) <= 2 and all(map(str.isalpha, claim.value))
    return plain and options <= {"rank"} and SIDELINES.isdisjoint(claim.value)


def _on_other_occasions(old: Claim, new: Claim, differ: Contrast) -> bool:
    if old.value == new.value or (old.who and differ.kinds and differ.exact):
        return bool(old.scope and new.scope and old.scope != new.scope and not differ.exact)
    if old.scope != new.scope:
        return True
    # "Dark mode on the phone", "light mode on the laptop"
    return bool(old.details and new.details) and old.details != new.details and not (old.who and differ.kinds)


def _is_attribute(frame: str, claim: Claim) -> bool:
    return frame == "be" and not ATTRIBUTES.isdisjoint(claim.who)


def _another_option(frame: str, old: Claim, new: Claim, differ: Contrast) -> Relation | None:
    """The two differ only in options that we know: "has short hair", "now has long hair"."""
    if not (differ.kinds and differ.exact):
        return None
    exclusive = frame == "prefer" or _is_attribute(frame, old) or differ.kinds <= EXCLUSIVE_KINDS
    one_value = old.details == new.details and (len(differ.kinds) == 1 or differ.kinds == {"number", "month"})
    if one_value and new.switched and frame in SWITCHABLE:
        return REPLACES
    if one_value and exclusive and new.changed and not _may_add(frame, old, new, differ):
        return REPLACES
    return CONFLICTS if exclusive or (old.who and frame in ("use", "be")) else None


def _may_add(frame: str, old: Claim, new: Claim, differ: Contrast) -> bool:
    """Whether "now" may mean "as well": "now swims on Fridays", "the app now runs on Android"."""
    if new.began or (frame == "have" and new.common):
        return True
    if "weekday" in differ.kinds and not (old.who and frame == "be"):
        return True
    if old.thing and frame != "be" and not differ.kinds <= FIGURES:
        return True
    return frame in MANY_AT_A_TIME and frame not in ("be", "use", "have")


def _another_attribute(frame: str, old: Claim, new: Claim) -> Relation | None:
    """A subject of which there is one has another value: "my favourite editor is now Zed"."""
    if not _is_attribute(frame, old) or old.value == new.value:
        return None
    names = old.named and new.named and not (old.qualified or new.qualified)
    if names and new.changed and (old.preposition, old.details) == (new.preposition, new.details):
        return REPLACES
    return CONFLICTS if old.named == new.named or "favourit" in old.who else None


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
    if differ.kinds & EXCLUSIVE_KINDS - FIGURES and differ.kinds <= EXCLUSIVE_KINDS:
        return True
    if not ATTRIBUTES.isdisjoint(old.words & new.words):
        return True
    if "number" in differ.kinds and frame != "have" and old.words & new.words and similarity >= CLOSE:
        return True
    if frame not in MANY_AT_A_TIME or old.thing:
        # One word exchanged for another, in an otherwise equal sentence.
        minimal = len(old.words ^ new.words) == 2 and old.preposition == new.preposition
        if (both_named and len(old.words | new.words) <= 6) or (minimal and similarity >= VERY_CLOSE):
            return True
    return frame == "use" and (both_named or bool(differ.kinds)) and bool(old.details or old.who)


def _opposite_attitudes(old: Claim, new: Claim, differ: Contrast, similarity: float) -> bool:
    """As in "is optimistic about it", "is pessimistic about it"; "is a Mac user", "is a Windows user"."""
    if differ.kinds and differ.exact:
        return bool(old.words & new.words) and old.details == new.details
    return bool(old.details) and old.details == new.details and similarity >= VERY_CLOSE
