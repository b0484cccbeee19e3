"""Counts tokens without knowing the app's model. It errs high, so that a budget is not overrun."""

import re

_PIECE = re.compile(r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|\S|\n|[^\S\n]{2,4}")


def count_tokens(text: str) -> int:
    """Never more for a text than for its lines, counted apart and added up."""
    extra_bytes = len(text.encode()) - len(text)
    _, pieces = _PIECE.subn("", text)
    return max(pieces, (len(text) + 3) // 4) + (extra_bytes + 3) // 4
