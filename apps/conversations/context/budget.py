"""Shares a window out. No part exceeds its own budget, and together they leave the reserved output free."""

from apps.conversations.context.requests import ContextRequest
from apps.core.errors import Invalid

# Each part's share of the window, and the most that it is worth spending on it in a large one.
SHARES: dict[str, tuple[float, int | None]] = {
    "system": (0.5, None),
    "state": (0.1, 2_000),
    "memories": (0.2, 2_000),
    "documents": (0.2, 4_000),
    "summary": (0.15, 2_000),
    "history": (0.4, None),
}
MOST_RESERVED_BY_DEFAULT = 4_096


class Budget:
    def __init__(self, request: ContextRequest) -> None:
        window, chosen = (
            request.window,
            request.budgets.model_dump(exclude_none=True) if request.budgets else {},
        )
        reserved = request.reserve_output
        if reserved is None:
            reserved = min(window // 8, MOST_RESERVED_BY_DEFAULT)
        if reserved >= window:
            raise Invalid("reserve_output", "It should be less than the window")
        shares = {part: min(int(window * share), most or window) for part, (share, most) in SHARES.items()}
        self.limits: dict[str, int] = shares | chosen | {"output": reserved}
        self.spent: dict[str, int] = {}
        self.left = window - reserved

    def room_for(self, part: str) -> int:
        return max(0, min(self.left, self.limits[part] - self.spent.get(part, 0)))

    def spend(self, part: str, tokens: int) -> None:
        if tokens:
            self.spent[part] = self.spent.get(part, 0) + tokens
            self.left -= tokens
