import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    """An app's webhook endpoint on loopback."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/hooks?app=1"
        self.status, self.calls = 204, []
        self.may_answer = threading.Event()
        self.may_answer.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def payloads(self):
        return [json.loads(body) for _, body in self.calls]

    def __exit__(self, *_):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """The sender may have hung up."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.calls.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
        self.server.may_answer.wait(30)
        self.send_response(self.server.status)
        self.send_header("location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass
