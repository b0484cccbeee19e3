"""The bodies that mem0's client sends, and the memories that it expects back."""

import math
from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from apps.api.mem0.filters import ALSO, ENTITIES, Filter, read_filter
from apps.conversations.batches import MAX_TURNS, Role, TurnText
from apps.core.errors import Invalid
from apps.core.inputs import Input, Moment, Name, OutsideId, SmallJson, small_json
from apps.gate.proposals import Content, Expiry, Observed
from apps.recall.questions import Item
from apps.records.models import Memory

MAX_IN_A_BATCH = 1_000


def _from_seconds(value: object) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool):
        if not 0 <= value < 2**35:
            raise ValueError("Input should be seconds since 1970")
        return datetime.fromtimestamp(value, UTC)
    return value


def _end_of_day(value: object) -> object:
    return f"{value}T23:59:59Z" if isinstance(value, str) and len(value) == len("2027-01-31") else value


def _text_parts(content: object) -> object:
    if isinstance(content, list) and all(
        isinstance(part, dict) and part.get("type") == "text" for part in content
    ):
        return "\n".join(str(part.get("text", "")) for part in content)
    return content


Filters = Annotated[dict[str, Any], AfterValidator(lambda tree: small_json(tree, depth=10))]


class Call(Input):
    user_id: OutsideId | None = None
    agent_id: OutsideId | None = None
    app_id: OutsideId | None = None
    run_id: OutsideId | None = None
    filters: Filters | None = None
    # These choose among mem0's own formats and back ends, and change nothing here.
    version: Any = None
    output_format: Any = None
    source: Any = None
    org_id: Any = None
    project_id: Any = None

    def named(self) -> dict[str, str]:
        return {name: value for name in ("user_id", *ENTITIES) if (value := getattr(self, name))}


class Message(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)

    role: Role
    content: Annotated[TurnText | None, BeforeValidator(_text_parts)] = None
    name: Name | None = None


class Add(Call):
    messages: Annotated[list[Message], Field(min_length=1, max_length=MAX_TURNS, fail_fast=True)]
    metadata: SmallJson | None = None
    infer: bool = True
    timestamp: Annotated[Observed, BeforeValidator(_from_seconds)] | None = None
    expiration_date: Annotated[Expiry, BeforeValidator(_end_of_day)] | None = None
    async_mode: Any = None


class Selection(Call):
    metadata: SmallJson | None = None
    categories: list[Name] | None = Field(None, max_length=100)
    start_date: Name | None = None
    end_date: Name | None = None
    latest_only: Literal[True] = True
    show_expired: Literal[False] = False

    def filter(self) -> Filter:
        period = {name: value for name, value in (("gte", self.start_date), ("lte", self.end_date)) if value}
        beside = {"metadata": self.metadata, "categories": self.categories, "created_at": period}
        return read_filter(
            {
                "AND": [
                    self.named(),
                    self.filters or {},
                    {name: value for name, value in beside.items() if value},
                ]
            }
        )


class Search(Selection):
    query: str
    top_k: int = Field(10, ge=1, le=200)
    threshold: float = Field(0, ge=0, le=1)
    reference_date: Annotated[Moment, BeforeValidator(_from_seconds)] | None = None
    rerank: Any = None
    keyword_search: Any = None
    fields: Any = None


class Update(Input):
    text: Content | None = None
    metadata: SmallJson | None = None


class Named(Update):
    memory_id: UUID


class Batch(Input):
    memories: Annotated[list[Named], Field(min_length=1, max_length=MAX_IN_A_BATCH, fail_fast=True)]


def one_subject(named: Filter, *, has_own: bool) -> str | None:
    if named.subject is None and not has_own:
        raise Invalid("user_id", "Name exactly one. Memories belong to a person, not to an agent or a run")
    return named.subject


def as_mem0(memory: Memory | Item, user_id: str | None) -> dict[str, Any]:
    own = {name: value for name, value in memory.metadata.items() if name not in (*ENTITIES, ALSO)}
    shown = {
        "id": memory.id,
        "memory": memory.content,
        "user_id": user_id,
        **{name: memory.metadata[name] for name in ENTITIES if name in memory.metadata},
        "metadata": own or None,
        "categories": [memory.category],
        "created_at": memory.observed_at,
        "updated_at": memory.observed_at,
        "expiration_date": memory.expires_at.date() if memory.expires_at else None,
    }
    if isinstance(memory, Item):
        return shown | {"score": unit_score(memory.score), "possibly_outdated": memory.possibly_outdated}
    return shown


def unit_score(score: float) -> float:
    """mem0's scores lie between 0 and 1."""
    return round(1 - math.exp(-max(score, 0)), 4)
