"""Tells sincere words from role-play and supposition."""

import re

from apps.records.models import Frame

_PLAY = re.compile(r"\b(?:pretend|role-?play)\b", re.IGNORECASE)
_END = re.compile(r"\b(?:stop|end|enough) (?:the )?(?:pretending|role-?play)", re.IGNORECASE)


def frame_after(before: str, role: str, text: str) -> str:
    if role != "user":
        return before
    return Frame.SINCERE if _END.search(text) else Frame.ROLE_PLAY if _PLAY.search(text) else before
