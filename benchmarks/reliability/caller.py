"""An API client that retries as docs/api.md tells apps to, and notes every answer."""

import json
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

PATIENCE_SECONDS = 90
PAUSE_SECONDS = 0.1
REFUSED, CUT, TIMED_OUT, BARE_503 = "refused", "cut off", "timed out", "503 without Retry-After"


class Answer(NamedTuple):
    status: int
    body: Any
    retried: bool  # an earlier attempt may have taken effect


@dataclass
class Caller:
    port: int
    secret: str
    seen: list[str]  # what became of each attempt; callers may share it

    def __call__(self, method: str, path: str, body: object = None) -> Answer:
        deadline, retried = time.monotonic() + PATIENCE_SECONDS, False
        while time.monotonic() < deadline:
            outcome, status, content = self._attempt(method, path, body)
            self.seen.append(outcome)
            if 0 < status < 500 and status != 429:
                return Answer(status, json.loads(content), retried)
            retried = True
            time.sleep(PAUSE_SECONDS)
        raise TimeoutError(f"{method} {path} got no answer: {Counter(self.seen[-20:])}")

    def ok(self, method: str, path: str, body: object = None) -> Any:
        answer = self(method, path, body)
        if answer.status != 200:
            raise RuntimeError(f"{method} {path} answered {answer.status}: {answer.body}")
        return answer.body

    def hang_up(self, path: str, body: object, *, share_sent: float, after: float) -> None:
        content = json.dumps(body).encode()
        with closing(self._connection()) as connection:
            headers = self._headers() | {"Content-Length": str(len(content))}
            connection.request("POST", f"/api/v1{path}", content[: int(share_sent * len(content))], headers)
            time.sleep(after)

    def _attempt(self, method: str, path: str, body: object) -> tuple[str, int, bytes]:
        content = None if body is None else json.dumps(body).encode()
        try:
            with closing(self._connection()) as connection:
                connection.request(method, f"/api/v1{path}", content, self._headers())
                response = connection.getresponse()
                bare = response.status == 503 and not response.getheader("Retry-After")
                return BARE_503 if bare else str(response.status), response.status, response.read()
        except ConnectionRefusedError:
            return REFUSED, 0, b""
        except TimeoutError:
            return TIMED_OUT, 0, b""
        except OSError, HTTPException:
            return CUT, 0, b""

    def _connection(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def _headers(self) -> dict[str, str]:
        return {"Content-Type": "application/json", "Authorization": f"Bearer {self.secret}"}
