"""The app's live state beats a memory with the same key."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from django.utils import timezone

from apps.accounts.models import Subject
from apps.accounts.subjects import lock_subject
from apps.core.text import normalised
from apps.recall.questions import Item
from apps.records.models import Memory


def overrule(subject: Subject, items: Sequence[Item], state: Mapping[str, Any]) -> None:
    """Flags the items that the state contradicts, here and for later recalls."""
    losers = []
    for item in items:
        if item.key and item.key in state and not _agrees(item.content, value := as_text(state[item.key])):
            if not item.possibly_outdated:
                losers.append(item.id)
            item.live_value, item.possibly_outdated = value, True
    if losers and lock_subject(subject):
        Memory.objects.filter(id__in=losers).update(outdated_at=timezone.now())


def as_text(value: object) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()


def _agrees(content: str, value: str) -> bool:
    said, wanted = normalised(content), normalised(value)
    if re.search(r"\b(?:not|no longer|never|from|was|used to)\b|n't\b", said):
        return said == wanted
    return bool(wanted) and re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", said) is not None
