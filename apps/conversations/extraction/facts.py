from dataclasses import dataclass

from apps.core.sentences import Span


@dataclass(frozen=True, slots=True)
class Fact:
    content: str
    span: Span  # the words that state it
    category: str
    key: str = ""
    confidence: float = 0.9
