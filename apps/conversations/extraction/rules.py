"""Finds durable facts in what a user said, with no LLM."""

import re
from datetime import datetime

from apps.conversations.extraction.facts import Fact
from apps.core.dates import with_absolute_dates
from apps.records.passages import all_phrases

_KINDS = [
    (r"I (?:now )?work (?:at|for) ", "profile", "employer"),
    (r"I (?:now )?live in ", "profile", "home_city"),
    (r"My name is ", "profile", "name"),
    (r"I (?:like|love|prefer|hate|enjoy|dislike) ", "preference", ""),
    (r"I(?: am|'m) (?:an? |allergic )|I no longer |I moved ", "profile", ""),
]


def facts_in(text: str, said_at: datetime) -> list[Fact]:
    return [
        Fact(with_absolute_dates(text[start:end], said_at), (start, end), category, key)
        for start, end in all_phrases(text)
        for pattern, category, key in _KINDS
        if re.match(pattern, text[start:end], re.IGNORECASE) and text[end - 1] != "?" and end - start < 300
    ]
