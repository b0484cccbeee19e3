"""What goes into a recall, and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from pydantic import Field

from apps.core.inputs import IS_PROSE, Input, Moment, Name, OutsideId, SmallJson
from apps.records.models import Layer

MAX_QUERY = 8_000
DEFAULT_LAYERS = [Layer.MEMORIES, Layer.SUMMARIES, Layer.DOCUMENTS]


class Question(Input):
    subject: OutsideId | None = Field(None, description="Required, except with a subject token.")
    query: Annotated[str, Field(min_length=1, max_length=MAX_QUERY), IS_PROSE]
    limit: int = Field(10, ge=1, le=200)
    token_budget: int = Field(2_000, ge=0, le=1_000_000, description="Covers the whole of `prompt`.")
    scope: Name | None = Field(
        None, description="Without it, only memories that apply everywhere are returned."
    )
    layers: list[Layer] = Field(DEFAULT_LAYERS, min_length=1, max_length=8)
    now: Moment | None = Field(None, description='Anchors words such as "last week". It revives nothing.')
    as_of: Moment | None = Field(None, description="Asks what was current at this time.")
    state: SmallJson | None = Field(
        None, description="The app's live values. They beat memories with the same key."
    )
    groups: list[Name] | None = Field(
        None, max_length=200, description="Opens documents kept for these groups."
    )
    metadata: SmallJson | None = Field(None, description="Only memories whose metadata contains this.")


@dataclass(slots=True)
class Item:
    id: UUID
    layer: str
    content: str
    category: str
    source: dict[str, str]
    observed_at: datetime
    score: float = 0
    why: dict[str, float] = field(default_factory=dict)
    key: str | None = None
    scope: str | None = None
    confirmed: bool = False
    speaker: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    expires_at: datetime | None = None
    expires_soon: bool = False
    possibly_outdated: bool = False
    conflicts: list[UUID] = field(default_factory=list)
    live_value: str | None = None  # the app's state, when it says otherwise


@dataclass(frozen=True, slots=True)
class Dropped:
    id: UUID | None  # none for the app's own messages and state
    layer: str
    reason: str
    tokens: int
    count: int = 1


@dataclass(slots=True)
class Findings:
    """The ranked items, and the text-free account of how they were chosen."""

    items: list[Item] = field(default_factory=list)
    considered: int = 0
    filtered: dict[str, int] = field(default_factory=dict)
    near_misses: list[tuple[UUID, str, float]] = field(
        default_factory=list
    )  # id, what kept it out, its score

    def count_filtered(self, counts: dict[str, int]) -> None:
        for reason, count in counts.items():
            self.filtered[reason] = self.filtered.get(reason, 0) + count

    def absorb(self, other: Findings) -> None:
        self.items += other.items
        self.considered += other.considered
        self.count_filtered(
            {reason: count for reason, count in other.filtered.items() if reason != "memory_off"}
        )
        self.near_misses += other.near_misses


@dataclass(slots=True)
class Recollection:
    request_id: UUID
    abstained: bool
    items: list[Item]
    dropped: list[Dropped]
    prompt: str
    tokens: int
