"""Compares two statements. Replacing needs a plain retraction; what only looks like a change is flagged."""

from apps.gate.statements.claims import COEXISTS, CONFLICTS, REPLACES, Claim, Relation, Statement
from apps.gate.statements.meanings import ENDINGS, TASTES
from apps.gate.statements.nouns import TIMES
from apps.gate.statements.rivalry import rivalry
from apps.gate.statements.similarity import MIN_SIMILARITY
from apps.gate.statements.suspicion import another_figure, rules_out, suspected

_FADING = 0.92
# When two texts together have more words, a word of change and a shared subject matter meet mostly by chance.
_TERSE_PAIR = 20
# Frames so near that denying one casts doubt on the other.
_AKIN = (TASTES, {"wear", "need"}, {"have", "use"}, {"have", "car"}, {"use", "need"})


def relation(earlier: Statement, later: Statement, similarity: float) -> Relation:
    """What the later statement means for the earlier one, given the cosine of their texts."""
    if similarity < MIN_SIMILARITY:
        return COEXISTS
    # The cosine is of whole texts: the more they hold, the less it says about any two claims.
    similarity *= _FADING ** min(len(earlier.claims) + len(later.claims) - 2, 3)
    terse = earlier.length + later.length <= _TERSE_PAIR
    touched = lost = False
    for old in earlier.claims:
        verdicts = [_compare(old, new, similarity, terse=terse) for new in later.claims]
        replaced = REPLACES in verdicts
        if replaced or CONFLICTS in verdicts:
            if not _restated(old, later):
                touched, lost = True, lost or not replaced
        elif len(earlier.claims) > 1 and not lost:
            lost = not _restated(old, later)
    if not touched:
        return COEXISTS
    return CONFLICTS if lost else REPLACES


def _restated(old: Claim, later: Statement) -> bool:
    return any(
        old.words == new.words
        and (old.who, old.frame, old.rejected) == (new.who, new.frame, new.rejected)
        and (old.negated, old.current, old.intended) == (new.negated, new.current, new.intended)
        for new in later.claims
    )


def _compare(old: Claim, new: Claim, similarity: float, *, terse: bool) -> Relation:
    if not (old.current and new.current) or new.added:
        return COEXISTS
    verdict = None
    if old.who == new.who and old.intended == new.intended:
        if old.negated != new.negated:
            verdict = _reversal(old, new)
        elif not old.negated:
            verdict = rivalry(old, new, similarity)
    if old.who == new.who and verdict is not REPLACES and (rules_out(old, new) or rules_out(new, old)):
        return CONFLICTS
    if verdict is None:
        suspect = terse and new.changed and suspected(old, new, similarity)
        doubt = suspect or another_figure(old, new, similarity)
        return CONFLICTS if doubt else COEXISTS
    doubtful = not (old.sure and new.sure) or old.dated or new.dated or old.added or _namesakes(old, new)
    if old.under_way or new.under_way:
        called_off = old.under_way and old.verb == new.verb and new.negated and new.changed
        doubtful = doubtful or not called_off
    return CONFLICTS if verdict is REPLACES and doubtful else verdict


def _namesakes(old: Claim, new: Claim) -> bool:
    """Whether one word is a name on one side only: "likes turkey", "hates Turkey"."""
    differ = (old.named and new.uncapitalised) or (new.named and old.uncapitalised)
    return differ and old.value == new.value


def _reversal(old: Claim, new: Claim) -> Relation | None:
    """One of the two denies something: is it what the other says? None if their words leave that open."""
    denial, assertion = (new, old) if new.negated else (old, new)
    if old.frame != new.frame and assertion.frame not in ENDINGS.get(denial.frame, ()):
        same_thing = bool(old.words) and old.words == new.words
        return CONFLICTS if same_thing and {old.frame, new.frame} in _AKIN else None
    same_value = old.value == new.value and old.preposition == new.preposition
    if same_value and (old.details, old.rejected) == (new.details, new.rejected):
        return REPLACES if old.value or old.frame == new.frame else None
    if new.words <= old.words:
        # "Stopped playing" ends "plays on Mondays", but "loves olives" allows "hates olives on pizza".
        if same_value and new.negated and new.changed and old.details <= TIMES:
            return REPLACES
        return CONFLICTS if new.changed or (new.negated and new.words and not old.scope) else COEXISTS
    if old.words <= new.words:
        # A narrower denial leaves the wider fact standing; one instance is enough to disprove "never".
        if new.negated:
            narrower = not new.changed or bool(new.scope) or (new.value != old.value and new.head == old.head)
        else:
            narrower = bool(new.scope) and not new.changed
        return COEXISTS if narrower or (old.frame in TASTES and not new.changed) else CONFLICTS
    return COEXISTS if old.named and new.named and old.value.isdisjoint(new.value) else None
