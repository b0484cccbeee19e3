"""What a text says, reduced to what is needed to tell whether another text takes it back."""

from dataclasses import dataclass
from enum import Enum

type Stems = frozenset[str]
NOTHING: Stems = frozenset()


class Relation(Enum):
    REPLACES = "replaces"
    CONFLICTS = "conflicts"  # both stay, and the person is asked
    COEXISTS = "coexists"


REPLACES, CONFLICTS, COEXISTS = Relation.REPLACES, Relation.CONFLICTS, Relation.COEXISTS


@dataclass(slots=True, repr=False)  # no repr: it would carry personal text into logs
class Claim:
    """One fact: "my sister | no longer | works at | Acme | on Fridays"."""

    who: Stems  # empty for the person whose memory it is
    frame: str  # what is said of them: a name from `meanings.FRAMES`, or else the verb's stem
    value: Stems = NOTHING
    details: Stems = NOTHING  # the rest of the clause
    scope: Stems = NOTHING  # those details that limit when or where it holds
    rejected: Stems = NOTHING  # the X of "instead of X", "over X" and "switched from X"
    words: Stems = NOTHING  # value and details
    verb: str = ""
    head: str = ""  # the last word of the value, which the others describe
    preposition: str = ""  # before the value, unless the frame implies it
    thing: bool = False  # the subject is plainly no person: "the launch"
    named: bool = False  # the value is a proper name
    qualified: bool = False  # the name has other words beside it: "Rome half the year"
    common: bool = False  # the value is plainly not one: "a flat", "night"
    uncapitalised: bool = False  # the value is in lower case, in a text that does use capitals
    negated: bool = False
    changed: bool = False  # it says that things used to be different
    began: bool = False  # the change is a start, which need not end anything
    switched: bool = False  # it says that the value took the place of another
    added: bool = False  # "also", "sometimes"
    current: bool = True  # not a past event, a wish, a guess or a passing state
    intended: bool = False  # a plan or wish, which only its like can take back
    under_way: bool = False  # it may hold only for the moment: "is training"
    dated: bool = False  # it tells when the change happened, which may be long ago
    sure: bool = True  # read well enough for a memory to be replaced on the strength of it


@dataclass(frozen=True, slots=True, repr=False)
class Statement:
    claims: tuple[Claim, ...]
    length: int  # in words
