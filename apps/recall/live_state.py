"""The app's live state beats a memory with the same key."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from django.utils import timezone

from apps.accounts.models import Subject
from apps.accounts.subjects import lock_subject
from apps.core.terms import UNSPACED
from apps.core.text import normalised
from apps.recall.questions import Item
from apps.records.models import Memory

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# "4.5", "-5" and "C++" are one piece each, and so is a character of a script without spaces.
_PIECE = re.compile(rf"(?:(?<!\w)-(?=\d))?(?:[^\W{UNSPACED}]|(?<=\d)[.,:](?=\d))+[+#]*|\S")
_DOUBT = re.compile(r"\b(?:not|no longer|never|from|was|used to)\b|n ' t\b|[不没沒않]|な い|ま せ ん")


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
    """Whether the text names the value, in whole words, and nothing beside it could take that back."""
    before, named, after = _spaced(content).partition(_spaced(value))
    return bool(named.strip()) and not _DOUBT.search(f"{before} {after}")


def _spaced(text: str) -> str:
    return f" {' '.join(_PIECE.findall(_THOUSANDS.sub('', normalised(text))))} "
