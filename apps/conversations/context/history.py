"""Measures an app's messages, and chooses the recent ones that stay word for word."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import orjson

from apps.conversations.context.requests import Message
from apps.core.errors import Invalid
from apps.core.tokens import count_tokens

FRAMING = 4  # what a chat template adds to each message
ATTACHMENT = 1_600  # an image or a file, whose real cost only the model knows
LOOK_BACK = 50  # messages, to find the user's turn before a cut
_ATTACHMENTS = ("image_url", "image", "input_image", "input_audio", "file", "input_file", "document")


def text_of(message: Message) -> str:
    content = message.get("content")
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    return content or ""


def is_tool_result(message: Message) -> bool:
    content = message.get("content")
    in_parts = isinstance(content, list) and any(part.get("type") == "tool_result" for part in content)
    return in_parts or message["role"] == "tool"


def cost_of(message: Message) -> int:
    content = message.get("content")
    other: dict[str, Any] = {
        name: value for name, value in message.items() if name not in ("role", "content")
    }
    try:
        if isinstance(content, list):
            tokens = sum(
                ATTACHMENT if part.get("type") in _ATTACHMENTS else _json_cost(part) for part in content
            )
            orjson.dumps(content)
        else:
            tokens = count_tokens(content or "")
        return FRAMING + tokens + (_json_cost(other) if other else 0)
    except UnicodeEncodeError, TypeError:
        raise Invalid(
            "messages", "One holds a broken surrogate pair, too large a number or too deep a nesting"
        ) from None


def ending_that_fits(messages: Sequence[Message], room: int) -> list[int]:
    """The cost of each message of the longest ending within `room`. A tool call stays with its results."""
    costs: list[int] = []
    whole, left = 0, room
    for at in range(len(messages) - 1, -1, -1):
        # A token is at most 8 characters or so: a huge message need not be counted to be turned down.
        if len(text_of(messages[at])) > 8 * room or (cost := cost_of(messages[at])) > left:
            break
        costs.append(cost)
        left -= cost
        if at == 0 or not is_tool_result(messages[at]):
            whole = len(costs)
    return costs[:whole][::-1]


def steady_start(messages: Sequence[Message], earliest: int, room: int) -> int:
    """Moves a cut forward to the next of some fixed places, so that it stays put for many turns in a row.

    A prompt cache pays only while a prompt's beginning is the same as last time. The places depend on nothing
    but the text before them: one about every third of the budget.
    """
    if earliest == 0:
        return 0
    latest = (earliest + len(messages)) // 2
    lengths = [len(text_of(message)) + 4 * FRAMING for message in messages[:latest]]
    before_each, stride = list(accumulate(lengths, initial=0)), max(room, 1)
    near = range(max(0, earliest - LOOK_BACK), min(latest + 1, len(messages)))
    openings = [at for at in near if messages[at]["role"] == "user" and not is_tool_result(messages[at])]
    for before, at in pairwise(openings):
        if earliest <= at <= latest and before_each[at] // stride > before_each[before] // stride:
            return at
    return next((at for at in openings if earliest <= at <= latest), earliest)


def rough_cost(messages: Sequence[Message]) -> int:
    """For reporting what was dropped, which may be far longer than the window."""
    return sum(FRAMING + len(text_of(message)) // 4 for message in messages)


def _json_cost(value: object) -> int:
    return count_tokens(orjson.dumps(value).decode())
