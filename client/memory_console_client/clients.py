"""Sends calls, with and without blocking."""

import asyncio
import json
import os
import time
from copy import copy
from datetime import date
from itertools import count
from typing import Any, Self
from uuid import UUID

import httpx

from memory_console_client.calls import Call
from memory_console_client.operations import Operations

DEFAULT_URL = "http://127.0.0.1:8000"

Outcome = httpx.Response | httpx.TransportError


class _Connection[Http: (httpx.Client, httpx.AsyncClient)](Operations):
    _http_type: type[Http]

    def __init__(
        self,
        url: str | None = None,
        secret: str | None = None,
        *,
        timeout: float = 60,
        retries: int = 3,
        **httpx_options: Any,
    ) -> None:
        """`secret` is an API key or a subject token. Defaults: MEMORY_CONSOLE_URL, MEMORY_CONSOLE_KEY."""
        self.url = (url or os.environ.get("MEMORY_CONSOLE_URL") or DEFAULT_URL).rstrip("/")
        self._secret = os.environ.get("MEMORY_CONSOLE_KEY", "") if secret is None else secret
        self._retries = retries
        self._http: Http = self._http_type(timeout=timeout, **httpx_options)

    def acting_as(self, secret: str) -> Self:
        """A client with another credential, on the same connections."""
        other = copy(self)
        other._secret = secret
        return other

    def _request(self, call: Call[Any]) -> httpx.Request:
        return self._http.build_request(
            call.method,
            f"{self.url}/api/v1{call.path}",
            params={name: value for name, value in (call.query or {}).items() if value is not None},
            content=None if call.body is None else json.dumps(call.body, default=_as_text),
            headers={"Authorization": f"Bearer {self._secret}".strip(), "Content-Type": "application/json"},
        )

    def _wait(self, call: Call[Any], outcome: Outcome, attempt: int) -> float | None:
        return call.wait_before_retry(outcome, attempt) if attempt < self._retries else None


class Client(_Connection[httpx.Client]):
    _http_type = httpx.Client

    def send[Result](self, call: Call[Result]) -> Result:
        for attempt in count():
            try:
                outcome: Outcome = self._http.send(self._request(call))
            except httpx.TransportError as error:
                outcome = error
            if (wait := self._wait(call, outcome, attempt)) is None:
                break
            time.sleep(wait)
        return call.result_of(outcome)

    dispatch = send

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Connection[httpx.AsyncClient]):
    _http_type = httpx.AsyncClient

    async def send_async[Result](self, call: Call[Result]) -> Result:
        for attempt in count():
            try:
                outcome: Outcome = await self._http.send(self._request(call))
            except httpx.TransportError as error:
                outcome = error
            if (wait := self._wait(call, outcome, attempt)) is None:
                break
            await asyncio.sleep(wait)
        return call.result_of(outcome)

    dispatch = send_async

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _as_text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON")
