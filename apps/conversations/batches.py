"""What an app sends of a conversation."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field

from apps.core.inputs import Input, Name, OutsideId, SmallJson, storable
from apps.core.text import without_hidden
from apps.gate.proposals import Expiry, Observed

MAX_TURNS = 1_000
MAX_TURN_LENGTH = 32_000


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    TOOL = "tool"


TurnText = Annotated[
    str, Field(max_length=MAX_TURN_LENGTH), AfterValidator(storable), AfterValidator(without_hidden)
]


class SentTurn(Input):
    id: OutsideId = Field(description="Unique within the conversation. A known id is not stored again.")
    role: Role
    content: TurnText | None
    speaker: Name | None = None
    at: Observed | None = Field(None, description="When it was said; now by default.")


class TurnBatch(Input):
    subject: OutsideId | None = Field(None, description="Required, except with a subject token.")
    conversation: OutsideId
    turns: Annotated[list[SentTurn], Field(max_length=MAX_TURNS, fail_fast=True)]
    scope: Name | None = Field(
        None, description="Where these turns, and all that is learned from them, apply."
    )
    extract: bool = True
    metadata: SmallJson | None = Field(None, description="For every fact that is extracted from these turns.")
    expires_at: Expiry | None = Field(None, description="For every fact that is extracted from these turns.")
