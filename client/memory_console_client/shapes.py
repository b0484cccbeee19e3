"""The API's JSON, as types. Times in answers are ISO 8601 strings."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

type Time = datetime | str
SourceKind = Literal["user", "assistant", "tool", "document", "app", "import"]


class Source(TypedDict):
    kind: SourceKind
    id: str


class Details(TypedDict, total=False):
    key: str | None
    scope: str | None
    confidence: float
    importance: float
    confirmed: bool
    observed_at: Time | None
    expires_at: Time | None
    supersedes: str | Sequence[str]
    metadata: Mapping[str, Any]


class Proposal(Details):
    subject: NotRequired[str | None]
    content: str
    category: str
    source: Source


class Edit(TypedDict, total=False):
    content: str
    scope: str | None
    metadata: Mapping[str, Any]


class Memory(TypedDict):
    id: str
    content: str
    category: str
    key: str | None
    scope: str | None
    status: Literal["pending", "active", "paused", "superseded", "revoked"]
    source: Source
    confirmed: bool
    confidence: float
    importance: float
    metadata: dict[str, Any]
    observed_at: str
    created_at: str
    expires_at: str
    superseded_by: str | None


class MemoryWithHistory(Memory):
    history: list[Memory]


class GateAnswer(TypedDict):
    outcome: Literal["saved", "duplicate", "queued", "needs_confirmation", "rejected", "invalid"]
    memory: Memory | None
    reasons: list[str]
    message: str
    superseded: list[str]
    conflicts: list[str]


class Page[Entry](TypedDict):
    items: list[Entry]
    next: str | None


class Listing(TypedDict, total=False):
    key: str
    scope: str
    status: str
    cursor: str | None
    limit: int


class Setting(TypedDict, total=False):
    scope: str | None
    state: Mapping[str, Any]
    groups: Sequence[str]


class RecallOptions(Setting, total=False):
    limit: int
    token_budget: int
    layers: Sequence[Literal["memories", "summaries", "documents", "turns"]]
    now: Time
    as_of: Time
    metadata: Mapping[str, Any]


class Item(TypedDict):
    id: str
    layer: str
    content: str
    category: str
    source: dict[str, str]
    observed_at: str
    score: float
    why: dict[str, float]
    key: str | None
    scope: str | None
    confirmed: bool
    metadata: dict[str, Any]
    expires_at: str | None
    expires_soon: bool
    possibly_outdated: bool
    conflicts: list[str]


class Recollection(TypedDict):
    request_id: str
    abstained: bool
    items: list[Item]
    dropped: list[dict[str, Any]]
    prompt: str
    tokens: int


class ContextOptions(Setting, total=False):
    system: str
    reserve_output: int
    budgets: Mapping[str, int]
    notes_role: Literal["system", "user"]


class Context(TypedDict):
    request_id: str
    messages: list[Any]
    tokens: int
    tokens_by_source: dict[str, int]
    used: list[str]
    dropped: list[dict[str, Any]]


class Turn(TypedDict):
    id: str
    role: str
    content: str
    speaker: NotRequired[str]
    at: NotRequired[Time]


class StoredTurns(TypedDict):
    stored: int
    job: str | None


class Job(TypedDict):
    status: Literal["pending", "done", "failed"]
    results: list[GateAnswer]


class Settings(TypedDict, total=False):
    memory_enabled: bool
    paused_categories: list[str]
    blocked_topics: list[str]
    max_lifetime_days: int | None


class Receipt(TypedDict):
    id: str
    completed_at: str
    counts: dict[str, int]
    pending: list[dict[str, Any]]
    signature: dict[str, str]


class SubjectToken(TypedDict):
    id: str
    token: str
    expires_at: str
