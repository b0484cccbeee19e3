"""Pages by cursor, for lists that may change while they are read."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet


def page_of[Row, Cursor](
    rows: QuerySet[Any, Row], limit: int, cursor_of: Callable[[Row], Cursor]
) -> tuple[list[Row], Cursor | None]:
    """The first rows, and the cursor of the last of them if more follow."""
    found = list(rows[: limit + 1])
    return found[:limit], cursor_of(found[limit - 1]) if len(found) > limit else None
