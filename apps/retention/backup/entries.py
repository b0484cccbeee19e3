from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from apps.accounts.actors import Actor


@dataclass(frozen=True)
class Entry:
    """A line of the ledger, as a handler sees it."""

    actor: Actor
    object_id: UUID
    details: dict[str, Any]
    notes: Counter[str]  # what the operator has to be told


type Handler = Callable[[Entry], None]
