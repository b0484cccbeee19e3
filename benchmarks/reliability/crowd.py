"""A load generator light enough to share the server's cores: one thread, and HTTP written by hand."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass, field

import orjson

PATIENCE_SECONDS = 60
NO_ANSWER = 0
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass
class Tally:
    statuses: Counter[int] = field(default_factory=Counter)
    milliseconds: list[float] = field(default_factory=list)  # of the answers with status 200

    @property
    def failures(self) -> int:
        return sum(total for status, total in self.statuses.items() if status not in (200, 429, 503))

    def __str__(self) -> str:
        counts = sorted(self.statuses.items())
        return ", ".join(f"{total:,} × {status or 'no answer'}" for status, total in counts)


class Connection:
    """Kept alive, and opened again when the server closes it."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def post(self, secret: str, path: str, body: object, tally: Tally) -> bytes | None:
        """The body of the answer, if its status is 200."""
        content = orjson.dumps(body)
        head = (
            f"POST /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {secret}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        started = time.perf_counter()
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                status, answer = await self._exchange(head.encode() + content)
        except OSError, asyncio.IncompleteReadError:
            self.close()
            status, answer = NO_ANSWER, b""
        tally.statuses[status] += 1
        if status != 200:
            return None
        tally.milliseconds.append(1000 * (time.perf_counter() - started))
        return answer

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def _exchange(self, request: bytes) -> tuple[int, bytes]:
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self._port)
        reader, writer = self._streams
        writer.write(request)
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        length = _LENGTH.search(head)
        answer = await reader.readexactly(int(length[1])) if length else b""
        if b"connection: close" in head or not length:
            self.close()
        return int(head[9:12]), answer
