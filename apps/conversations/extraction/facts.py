"""What extraction finds, with or without an LLM."""

from dataclasses import dataclass

from apps.core.sentences import Span


@dataclass(frozen=True, slots=True, repr=False)
class Ending:
    """A fact ends the live value of `key`, if that value has all of `words`."""

    key: str
    words: str = ""


@dataclass(frozen=True, slots=True, repr=False)  # no repr: it would carry personal text into logs
class Fact:
    content: str
    span: Span  # the words that state it
    category: str
    key: str = ""
    confidence: float = 0.9
    ends: Ending | None = None
