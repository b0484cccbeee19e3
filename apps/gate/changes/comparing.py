"""Compares claims. Replacing needs a plain retraction; whatever only looks like a change is flagged."""

from apps.gate.changes.claims import Claim, Relation, Statement, Stems
from apps.gate.changes.meanings import (
    ATTRIBUTES,
    ENDINGS,
    EXCLUSIVE_KINDS,
    ONE_AT_A_TIME,
    OPEN_BEGINNINGS,
    OPTIONS,
    REGIONS,
    TASTES,
)

REPLACES, CONFLICTS, COEXISTS = Relation.REPLACES, Relation.CONFLICTS, Relation.COEXISTS

# Cosines of the default model. Similarity only ever backs up what the words say.
MIN_SIMILARITY = 0.15
_RELATED = 0.35
_ALIKE = 0.5
_CLOSE = 0.65


def relation(earlier: Statement, later: Statement, similarity: float) -> Relation:
    """What the later statement means for the earlier one, given the cosine of their texts."""
    if similarity < MIN_SIMILARITY:
        return COEXISTS
    touched = lost = False
    for old in earlier.claims:
        verdicts = [_compare(old, new, similarity) for new in later.claims if new.who == old.who]
        if not verdicts or any(_restates(old, new) for new in later.claims):
            verdicts = []
            lost = lost or not any(_restates(old, new) for new in later.claims)
        elif REPLACES not in verdicts:
            lost = True
        touched = touched or REPLACES in verdicts or CONFLICTS in verdicts
    if not touched:
        return COEXISTS
    return CONFLICTS if lost else REPLACES


def _restates(old: Claim, new: Claim) -> bool:
    return (
        old.frame == new.frame
        and old.who == new.who
        and old.words == new.words
        and (old.negated, old.current, old.intended) == (new.negated, new.current, new.intended)
    )


def _compare(old: Claim, new: Claim, similarity: float) -> Relation:
    if not (old.current and new.current) or old.intended != new.intended:
        return COEXISTS
    if old.negated != new.negated:
        verdict = _reversal(old, new, similarity)
    elif old.negated or new.added:
        return COEXISTS
    else:
        verdict = _other_value(old, new, similarity)
    doubtful = not (old.sure and new.sure) or old.dated or new.dated or new.added
    return CONFLICTS if verdict is REPLACES and doubtful else verdict


def _reversal(old: Claim, new: Claim, similarity: float) -> Relation:
    """One of the two denies something: is it what the other says?"""
    denial, assertion = (new, old) if new.negated else (old, new)
    same_frame = old.frame == new.frame or assertion.frame in ENDINGS.get(denial.frame, ())
    if not same_frame:
        tastes = old.frame in TASTES and new.frame in TASTES
        if tastes and old.words == new.words:
            return CONFLICTS
        return CONFLICTS if new.changed and _same_matter(old, new, similarity) else COEXISTS
    if old.value == new.value and old.details == new.details:
        return REPLACES if old.value or old.frame == new.frame else COEXISTS
    if new.words <= old.words:
        # "Stopped playing squash" ends "plays squash on Mondays"; "loves olives" allows "hates them on pizza".
        ended = new.negated and new.changed
        if ended and old.value == new.value and old.details == old.scope:
            return REPLACES
        return CONFLICTS if new.changed or (new.negated and new.words and not old.scope) else COEXISTS
    if not new.changed or (not new.scope <= old.words and new.negated and old.value <= new.value):
        return COEXISTS
    if old.value == new.value:
        return CONFLICTS
    if old.negated and old.words <= new.words:
        return CONFLICTS
    return COEXISTS


def _same_matter(old: Claim, new: Claim, similarity: float) -> bool:
    """Whether a stated change concerns what the earlier claim is about, in whatever words."""
    if old.frame in TASTES and new.frame not in TASTES and new.frame != "quit":
        return False
    if not new.words:
        return bool(new.who) or new.verb in old.words or (new.frame in ENDINGS and similarity >= _ALIKE)
    shared = (old.words | {old.verb}) & (new.value | {new.verb})
    return bool(shared) and similarity >= _RELATED and new.scope <= old.words


def _other_value(old: Claim, new: Claim, similarity: float) -> Relation:
    """Both assert something: is there room for only one of them?"""
    gone, come = old.words - new.words, new.words - old.words
    if new.rejected and new.rejected <= old.value and not new.rejected <= new.value:
        comparable = old.frame == new.frame or (new.changed and old.frame not in TASTES)
        if comparable and new.scope == old.scope:
            plain = new.changed or new.value == old.rejected
            return REPLACES if plain and old.details <= new.details and old.frame != "like" else CONFLICTS
    if not gone or not come:
        return CONFLICTS if come and new.changed and _counted(come) and old.frame == new.frame else COEXISTS
    if old.value != new.value and old.scope != new.scope and not _only_times_differ(old, new):
        return CONFLICTS if new.changed and _may_span_scopes(old, new, similarity) else COEXISTS
    frame = _shared_frame(old, new)
    if frame is None:
        return CONFLICTS if _suspected_change(old, new, gone, come, similarity) else COEXISTS
    if frame in ONE_AT_A_TIME and old.value != new.value:
        return _one_at_a_time(frame, old, new, similarity)
    kinds, rest = _contrast(gone, come)
    attribute = not ATTRIBUTES.isdisjoint(old.who if frame == "be" else ()) and old.value != new.value
    if kinds and not rest and (frame != "like" or "number" not in kinds):
        exclusive = not kinds.isdisjoint(EXCLUSIVE_KINDS)
        if exclusive and new.changed and (frame != "like" or new.switched) and not _adds_up(old, new, kinds):
            return REPLACES
        if new.switched and old.frame not in ("like", "have"):
            return REPLACES
        if exclusive or new.changed or frame == "prefer" or attribute or (old.who and frame in ("use", "be")):
            return CONFLICTS
    if attribute and (old.named == new.named or "favourit" in old.who):
        return REPLACES if new.changed and old.named and old.details == new.details else CONFLICTS
    return CONFLICTS if _looks_exclusive(frame, old, new, kinds, similarity) else COEXISTS


def _counted(words: Stems) -> bool:
    return all(word[0].isdigit() for word in words)


def _adds_up(old: Claim, new: Claim, kinds: set[str]) -> bool:
    """ "Now swims on Fridays" may be as well as on Mondays."""
    return "weekday" in kinds and not old.who and not new.switched


def _only_times_differ(old: Claim, new: Claim) -> bool:
    kinds, rest = _contrast(old.words - new.words, new.words - old.words)
    return bool(old.who) and bool(kinds) and not rest


def _may_span_scopes(old: Claim, new: Claim, similarity: float) -> bool:
    """A change that names no occasion may hold for the old one's; a move "for work" is still a move."""
    frame = _shared_frame(old, new)
    if frame in ONE_AT_A_TIME:
        return not (old.scope and new.scope) and old.named == new.named
    return not new.scope and (frame is not None or new.switched) and similarity >= _ALIKE


def _shared_frame(old: Claim, new: Claim) -> str | None:
    """The frame in which both speak, if there is one. "Switched to" and "moved to" fit several."""
    frames = {old.frame, new.frame}
    if frames == {"move"}:
        return "home" if old.named and not old.who else "be"
    if len(frames) == 1 or frames == TASTES:
        return "prefer" if "prefer" in frames else old.frame
    known = frames - OPEN_BEGINNINGS
    if len(known) != 1:
        return None if known else "switch"
    (frame,), (opening,) = known, frames - known
    if opening == "join":
        return frame if frame == "employer" else None
    if opening == "move":
        return frame if frame in ("home", "be", "use", "employer", "workplace") else None
    return frame if opening == "switch" and frame != "home" else None


def _one_at_a_time(frame: str, old: Claim, new: Claim, similarity: float) -> Relation:
    if old.value <= new.value or new.value <= old.value:
        return CONFLICTS if new.changed and frame == "role" else COEXISTS
    if old.named != new.named and frame not in ("role", "car"):
        return COEXISTS  # "lives in Leeds", "lives in a flat"
    if old.frame != new.frame:
        if similarity < _RELATED or (frame == "home" and any(word in OPTIONS for word in new.value)):
            return COEXISTS
        if frame != "home" or similarity < _ALIKE:
            return CONFLICTS
    if frame == "home" and REGIONS.isdisjoint(old.value) != REGIONS.isdisjoint(new.value):
        return CONFLICTS if new.changed else COEXISTS
    plain = new.changed and old.details <= new.details and (old.named or frame == "role")
    return REPLACES if plain and frame != "origin" else CONFLICTS


def _contrast(gone: Stems, come: Stems) -> tuple[set[str], int]:
    """The kinds in which the two sides name different options, and how many other words differ."""
    old, new = _options(gone), _options(come)
    kinds = {kind for kind in old.keys() & new.keys() if old[kind].isdisjoint(new[kind])}
    rest = sum(_kind(word) not in old.keys() & new.keys() for word in gone | come)
    return kinds, rest


def _kind(word: str) -> str:
    if option := OPTIONS.get(word):
        return option.kind
    return "number" if word[0].isdigit() or (word[0] in "vq" and word[1:2].isdigit()) else ""


def _options(words: Stems) -> dict[str, set[int | str]]:
    found: dict[str, set[int | str]] = {}
    for word in words:
        if kind := _kind(word):
            found.setdefault(kind, set()).add(
                word.rstrip("stndrh") if kind == "number" else OPTIONS[word].index
            )
    return found


def _looks_exclusive(frame: str, old: Claim, new: Claim, kinds: set[str], similarity: float) -> bool:
    shared = old.words & new.words
    if any(word[0] == "#" for word in old.words ^ new.words):
        return False
    if old.who and frame == "be" and (kinds or (old.named and new.named and new.changed)):
        return True
    if frame == "prefer":
        short = len(old.words) <= 3 and len(new.words) <= 3
        return (
            (similarity >= _RELATED
            and bool(kinds)
            and (short or similarity >= _CLOSE))
            or (short and similarity >= (_ALIKE if new.changed else _CLOSE))
        )
    if frame == "like":
        return new.switched and similarity >= _ALIKE
    if not kinds.isdisjoint(EXCLUSIVE_KINDS - {"number", "weekday", "month"}) and similarity >= _ALIKE:
        return True
    if not ATTRIBUTES.isdisjoint(shared) and similarity >= _ALIKE:
        return True
    if new.switched:
        return similarity >= _RELATED
    if new.changed and new.verb not in ("buy", "adopt", "get"):
        return similarity >= _ALIKE or (bool(kinds) and similarity >= _RELATED)
    return frame == "use" and old.named and new.named and bool(old.scope or old.who) and similarity >= _ALIKE


def _suspected_change(old: Claim, new: Claim, gone: Stems, come: Stems, similarity: float) -> bool:
    """Different verbs may still speak of one thing: "takes the bus", "now cycles"."""
    if old.frame == "like" or new.frame == "like":
        return False
    kinds, _ = _contrast(gone | {old.verb}, come | {new.verb})
    return bool(kinds) and new.changed and similarity >= _RELATED
