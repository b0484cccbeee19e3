"""How close the best row must come before recall says that anything fits."""

import math
import re
from enum import Enum

from apps.core.text import normalised

ENOUGH_WORDS = 0.45

_ADVICE = re.compile(
    r"\b(?:recommend|suggest|advi[cs]e|ideas?\b|tips?\b|should (?:i|we)\b|help me\b|for (?:me|us)\b|plan\b)"
)
_STOCK_PHRASE = re.compile(
    r"\bhow (?:do|does|can|would) (?:i|you|we|one)\b"
    r"|\b(?:tell|show|give|teach) me\b|\b(?:can|could|would|do) you\b"
)
_PERSON = re.compile(r"\b(?:i|me|my|mine|myself|we|us|our|he|him|his|she|her|user|customer|you|remember)\b")
_ENGLISH_QUESTION = re.compile(
    r"(?:what|which|who|whom|whose|when|where|why|how|is|are|was|were|does|do|did|can|could|in wh\w+"
    r"|explain|describe|define|write|convert|calculate|solve|translate|summari[sz]e|list|name|tell|give|show)\b"
)


class Intent(Enum):
    """Each has an offset to the floor, its rise with the logarithm of the number of rows, and the share of it
    that further rows need once one row fits.

    Among more rows, some row comes closer by chance. A request for advice has a low floor all the
    same, because what bears on it often resembles it least ("Where to eat?" and "Is vegan").
    """

    ADVICE = -0.05, 0.0, 0.7
    ABOUT_SOMEBODY = 0.0, 0.008, 0.6
    GENERAL_KNOWLEDGE = 0.0, 0.025, 0.6
    REFERENCE = 0.0, 0.02, 0.95  # any query, put to documents: a passage that helps bears on it plainly

    def __init__(self, offset: float, rise: float, following_share: float) -> None:
        self.offset = offset
        self.rise = rise
        self.following_share = following_share

    @property
    def is_personal(self) -> bool:
        return self in (Intent.ADVICE, Intent.ABOUT_SOMEBODY)


def intent_of(query: str) -> Intent:
    text = normalised(query)
    if _ADVICE.search(text):
        return Intent.ADVICE
    if _ENGLISH_QUESTION.match(text) and not _PERSON.search(_STOCK_PHRASE.sub("", text)):
        return Intent.GENERAL_KNOWLEDGE
    return Intent.ABOUT_SOMEBODY


def meaning_floor(intent: Intent, base: float, rows: int) -> float:
    return base and base + intent.offset + intent.rise * math.log(max(rows, 1))
