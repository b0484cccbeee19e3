"""Describes a request without sending it, so that the sync and the async client share all their logic."""

import random
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any, Protocol, overload

import httpx

from memory_console_client.errors import Unavailable, error_of

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 20


@dataclass(frozen=True)
class Call[Result]:
    method: str
    path: str
    body: Mapping[str, Any] | None = None
    query: Mapping[str, Any] | None = None
    field: str | None = None  # the part of the answer that is the result
    repeatable: bool = True  # sending it twice has the effect, and the answer, of sending it once

    def result_of(self, outcome: httpx.Response | httpx.TransportError) -> Result:
        if isinstance(outcome, httpx.TransportError):
            raise Unavailable(f"Memory Console did not answer ({type(outcome).__name__}).") from outcome
        if not outcome.is_success or "json" not in outcome.headers.get("Content-Type", ""):
            raise error_of(outcome)
        result: Result = outcome.json()[self.field] if self.field else outcome.json()
        return result

    def wait_before_retry(self, outcome: httpx.Response | httpx.TransportError, attempt: int) -> float | None:
        """None if the outcome is final. What may have been carried out is retried only if that is safe."""
        wait: float = FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.5, 1)
        if isinstance(outcome, httpx.TransportError):
            unsent = isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout)
            return wait if unsent or self.repeatable else None
        if outcome.status_code != 429 and not (self.repeatable and outcome.status_code in (502, 503, 504)):
            return None
        asked = outcome.headers.get("Retry-After", "")
        wait += int(asked) if asked.isdecimal() else 0
        return wait if wait <= LONGEST_WAIT_SECONDS else None


class Sends(Protocol):
    def send[Result](self, call: Call[Result]) -> Result: ...


class SendsAsync(Protocol):
    async def send_async[Result](self, call: Call[Result]) -> Result: ...


class operation[**Arguments, Result]:
    """Makes a method of a function that describes a call: plain on `Client`, async on `AsyncClient`."""

    def __init__(self, describe: Callable[Arguments, Call[Result]]) -> None:
        self.describe = describe

    @overload
    def __get__(self, client: None, owner: type) -> Callable[Arguments, Call[Result]]: ...
    @overload
    def __get__(self, client: Sends, owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(
        self, client: SendsAsync, owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    def __get__(self, client: Any, owner: type) -> Any:
        if client is None:
            return self.describe

        @wraps(self.describe)
        def method(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            return client.dispatch(self.describe(*args, **kwargs))

        return method
