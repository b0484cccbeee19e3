"""What screening is given, and what it answers."""

from dataclasses import dataclass

HARMLESS = "none"
HELD_TOPICS = ("health", "legal", "financial", "address", "third_party", "access")
REFUSED_TOPICS = ("special", "secret", "identifier", "override", "hypothetical")
TOPICS = HELD_TOPICS + REFUSED_TOPICS
CONFIDENTIAL_TOPICS = ("secret", "identifier")
UNREADABLE = "unreadable"


@dataclass(frozen=True, slots=True)
class Finding:
    topic: str  # one of TOPICS, or UNREADABLE
    detector: str  # pattern, checksum, model or llm
    certain: bool  # only a certain finding may refuse


@dataclass(frozen=True, slots=True)
class Candidate:
    content: str
    key: str = ""
    labels: tuple[str, ...] = ()  # scope, source id, and metadata as "name: value"


@dataclass(frozen=True, slots=True)
class Match:
    """A finding, and where in the text it is."""

    finding: Finding
    start: int
    end: int
