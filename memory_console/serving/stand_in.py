"""Answers 503 on the web server's port while none of its workers listens there."""

import json
import select
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NoReturn

from memory_console.errors import StartupError
from memory_console.failures import RETRY_AFTER_SECONDS
from memory_console.serving.address import Address

SECONDS_BETWEEN_LOOKS = 0.05
_NAME = "stand-in"
_BODY = json.dumps({"code": "unavailable", "detail": "The server is restarting. Try again shortly."}).encode()


class _Handler(BaseHTTPRequestHandler):
    timeout = 2

    def refuse(self) -> None:
        self.send_response_only(503)
        self.send_header("Server", _NAME)
        self.send_header("Retry-After", str(RETRY_AFTER_SECONDS))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_BODY)))
        self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(_BODY)
        # Closing on an unread body would reset the connection, and the caller would lose the answer.
        while self.connection.recv(65_536):
            pass

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = refuse

    def log_message(self, *_: object) -> None:
        """A path may hold a token."""


class _StandIn(ThreadingTCPServer):
    # granian's workers set these too, and so can start listening beside it.
    allow_reuse_address = allow_reuse_port = True
    daemon_threads = True
    request_queue_size = 1024

    def __init__(self, address: Address) -> None:
        self.address_family = address.family
        super().__init__((address.ip, address.port), _Handler)

    def handle_error(self, request: socket.socket | tuple[bytes, socket.socket], client_address: str) -> None:
        """The caller has hung up or gone quiet."""


def stand_in(address: Address) -> NoReturn:
    while True:
        time.sleep(SECONDS_BETWEEN_LOOKS)
        with suppress(StartupError, OSError):
            address.check_free()
            _answer_until_relieved(address)


def _answer_until_relieved(address: Address) -> None:
    with _StandIn(address) as server:
        threading.Thread(target=server.serve_forever, args=[SECONDS_BETWEEN_LOOKS], daemon=True).start()
        while not (answer := address.ask_health()) or answer.getheader("Server") == _NAME:
            time.sleep(SECONDS_BETWEEN_LOOKS)
        server.shutdown()
        while select.select([server], [], [], 0)[0]:
            server.handle_request()
