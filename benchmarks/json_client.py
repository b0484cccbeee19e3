"""A keep-alive JSON client that adds as little time of its own as Python can."""

import json
import threading
from http.client import HTTPConnection, RemoteDisconnected
from typing import Any


class JsonClient(threading.local):
    """Each thread has its own connection."""

    def __init__(self, port: int, prefix: str = "", secret: str = "") -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._prefix = prefix
        self._headers = {"Content-Type": "application/json", "Authorization": f"Bearer {secret}"}

    def __call__(self, method: str, path: str, body: object = None) -> Any:
        try:
            status, content = self._exchange(method, path, body)
        except (
            RemoteDisconnected,
            BrokenPipeError,
        ):  # the server closed it while another system had its turn
            self._connection.close()
            status, content = self._exchange(method, path, body)
        if status != 200:
            raise RuntimeError(f"{method} {path} answered {status}: {content[:300]!r}")
        return json.loads(content)

    def _exchange(self, method: str, path: str, body: object) -> tuple[int, bytes]:
        content = None if body is None else json.dumps(body).encode()
        self._connection.request(method, self._prefix + path, content, self._headers)
        response = self._connection.getresponse()
        return response.status, response.read()
