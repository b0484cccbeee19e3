"""Signs of a change between claims that are worded differently. They only ever raise a flag."""

from apps.gate.statements.claims import Claim
from apps.gate.statements.contrast import FIGURES, contrast
from apps.gate.statements.meanings import MANY_AT_A_TIME, ONE_AT_A_TIME, OPENINGS, TASTES
from apps.gate.statements.nouns import GROUPS, PEOPLE, RULED_OUT, TOPICS
from apps.gate.statements.similarity import ALIKE, CLOSE, LOOSELY_RELATED, RELATED, SAME_TOPIC, VERY_CLOSE

# Long clauses resemble one another for many reasons.
_SHORT = 5


def suspected(old: Claim, new: Claim, similarity: float) -> bool:
    """Whether the later claim's change may concern the earlier: "is vegan", "eats meat again"."""
    if not _could_undo(old, new):
        return False
    before, after = old.words | {old.verb}, new.words | new.rejected | {new.verb}
    shared = ((before | old.who) & (after | new.who)) - (old.who & new.who)
    if old.verb == new.verb:
        shared -= {old.verb}
    size = max(len(old.words), len(new.words))
    same_topic = similarity >= SAME_TOPIC and size <= _SHORT and not _topics(old).isdisjoint(_topics(new))
    if new.began:
        # One more thing rarely ends another: "plays guitar", "started playing piano".
        awaited = old.negated or old.intended or new.rejected or old.who != new.who or new.head in old.scope
        return bool(shared and awaited and size <= _SHORT) or (
            same_topic and old.frame != new.frame and new.frame != "join"
        )
    if same_topic or (shared and similarity >= RELATED and (size <= _SHORT or len(shared) * 3 > size)):
        return old.frame != new.frame or old.negated != new.negated or _is_rival(old, new, similarity)
    if size > _SHORT or "like" in (old.frame, new.frame):
        return False
    if new.switched or contrast(before, after).kinds:
        return similarity >= LOOSELY_RELATED
    if (
        old.named
        and new.named
        and not new.negated
        and {old.frame, new.frame}.isdisjoint(MANY_AT_A_TIME | ONE_AT_A_TIME)
    ):
        return similarity >= LOOSELY_RELATED  # "goes to PureGym", "now trains at Anytime"
    if old.who and old.frame != new.frame and new.words:
        return similarity >= CLOSE and old.frame == "be"
    return similarity >= ALIKE and not (new.negated and new.named) and _is_rival(old, new, similarity)


def another_figure(old: Claim, new: Claim, similarity: float) -> bool:
    """Nearly the same sentence with another number or date: "ends in April", "runs until October"."""
    if similarity < VERY_CLOSE or old.negated or new.negated or "like" in (old.frame, new.frame):
        return False
    if new.began and new.frame == "have":
        return False
    if (old.verb in OPENINGS) != (new.verb in OPENINGS) and "be" not in (old.verb, new.verb):
        return False  # "starts in May", "ends in July"
    before, after = old.who | old.words, new.who | new.words
    related = old.who <= after or new.who < old.who or old.who & new.words
    if not related or new.who - before - {old.verb} or not PEOPLE.isdisjoint(before ^ after):
        return False
    differ = contrast(before, after)
    return not differ.two_sided and not FIGURES.isdisjoint(differ.kinds)


def rules_out(claim: Claim, other: Claim) -> bool:
    """Claims such as "is single" and "has a girlfriend" need no word of change to disagree."""
    excluded = RULED_OUT.get((claim.head, claim.negated))
    if not excluded or other.negated or other.intended or claim.frame in TASTES or claim.details:
        return False
    plain = other.frame in ("have", "eat", "drink") and not other.scope and len(other.value) == 1
    return other.frame in excluded or (plain and other.head in excluded)


def _could_undo(old: Claim, new: Claim) -> bool:
    if (
        old.frame != new.frame
        and {old.frame, new.frame} <= ONE_AT_A_TIME
        and _topics(old).isdisjoint(_topics(new))
    ):
        return False
    if new.intended or (old.negated and new.negated) or not _may_be_one_subject(old, new):
        return False
    if new.scope and old.scope and new.scope.isdisjoint(old.words):
        return False
    # Giving a thing up does not end the liking for it, nor the other way round.
    one_taste = (old.frame in TASTES) != (new.frame in TASTES) and "like" in (old.frame, new.frame)
    return not (one_taste and old.words & new.words) or (
        old.frame == "like" and new.frame in ("be", "switch")
    )


def _is_rival(old: Claim, new: Claim, similarity: float) -> bool:
    """People have, like and are many things at once."""
    if old.frame in ONE_AT_A_TIME or new.switched or new.negated or old.who:
        return True
    return old.frame not in ("have", "like", "be") or old.negated or similarity >= CLOSE


def _may_be_one_subject(old: Claim, new: Claim) -> bool:
    """The same subject, or one that the other claim mentions: "has a dog", "the dog died"."""
    if old.who == new.who:
        return True
    if old.who and new.who:
        related = new.who < old.who or new.who <= old.words or old.who <= new.words
        return related and PEOPLE.isdisjoint(old.who ^ new.who)
    who, other = (old.who, new) if old.who else (new.who, old)
    if not who.isdisjoint(other.words):
        return other.frame not in ("like", "home", "employer") or (not old.who and not new.value)
    if not PEOPLE.isdisjoint(who):
        return False
    # "Switched carriers to O2"; "my laptop is a ThinkPad", "I sold the ThinkPad"
    named_again = old.frame == "be" and old.named and old.value <= new.words | new.rejected
    return who <= GROUPS or named_again or (new.switched and not old.who)


def _topics(claim: Claim) -> set[str]:
    words = (claim.frame, claim.verb, *claim.value, *claim.rejected)
    return {topic for word in words for topic in TOPICS.get(word, ())}
