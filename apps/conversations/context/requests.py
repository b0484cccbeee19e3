"""What goes into context assembly, and what comes out."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired
from uuid import UUID

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from apps.core.inputs import Input, Name, OutsideId, SmallJson
from apps.recall.questions import Dropped

MAX_MESSAGES = 20_000
Tokens = Annotated[int, Field(ge=0, le=10_000_000)]


@with_config(ConfigDict(extra="allow"))
class Message(TypedDict):
    """A chat message. Other fields, such as `tool_calls`, are counted and passed on."""

    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: NotRequired[str | list[dict[str, Any]] | None]


class Budgets(Input):
    """The most tokens for each part. One that is left out is a share of the window."""

    system: Tokens | None = None
    state: Tokens | None = None
    memories: Tokens | None = None
    documents: Tokens | None = None
    summary: Tokens | None = None
    history: Tokens | None = None


class ContextRequest(Input):
    subject: OutsideId | None = Field(None, description="Required, except with a subject token.")
    conversation: OutsideId
    messages: Annotated[list[Message], Field(min_length=1, max_length=MAX_MESSAGES, fail_fast=True)]
    window: int = Field(ge=1, le=10_000_000, description="The model's context window, in tokens.")
    system: str | None = None
    reserve_output: Tokens | None = Field(
        None, description="By default an eighth of the window, at most 4,096."
    )
    state: SmallJson | None = None
    scope: Name | None = None
    groups: list[Name] | None = Field(None, max_length=200)
    budgets: Budgets | None = None
    notes_role: Literal["system", "user"] = Field(
        "system", description="The role of the messages that we add."
    )


@dataclass(slots=True)
class Context:
    request_id: UUID
    messages: list[Message]
    tokens: int
    dropped: list[Dropped]
    tokens_by_source: dict[str, int]
    budgets: dict[str, int]
    used: list[UUID]  # the memories, summary lines, passages and turns in it
