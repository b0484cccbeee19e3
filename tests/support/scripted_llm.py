"""A loopback OpenAI-compatible server that answers as a test tells it to.

with scripted_llm({"topic": "health"}, Reply(status=429)) as server:
    ...
assert server.requests[0].data == {"text": "..."}

A step is a `Reply`, a bare answer, or a function from the `Request` to either. Each request takes the
next step, and the last one repeats. The client tries a timeout, 429 or 5xx three times.
"""

import json
import random
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.test import override_settings


@dataclass
class Reply:
    answer: object = None  # Chat: a string as it is, anything else as JSON. Embeddings: the vectors.
    status: int = 200
    delay: float = 0
    cut_off: bool = False  # Half of the answer, with finish_reason "length".
    body: bytes | None = None  # Replaces the whole HTTP body.
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def data(self):
        return json.loads(self.body["messages"][-1]["content"])


def vector_for(text, dimensions=8):
    """What the server answers for a text when no vectors are scripted."""
    numbers = random.Random(text)
    return [numbers.gauss(0, 1) for _ in range(dimensions)]


def _payload(request, reply):
    if reply.status != 200:
        # Real servers quote the request in their errors too.
        return {"error": {"message": f"Could not handle {request.body}"}}
    if request.path.endswith("/embeddings"):
        vectors = reply.answer or [vector_for(text) for text in request.body["input"]]
        # Reversed, as only `index` says which text a vector belongs to.
        return {"data": [{"index": index, "embedding": row} for index, row in enumerate(vectors)][::-1]}
    content = reply.answer if isinstance(reply.answer, str) else json.dumps(reply.answer)
    message = {"role": "assistant", "content": content[: len(content) // 2] if reply.cut_off else content}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if reply.cut_off else "stop"}]
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, sent)
        reply = self.server.reply_to(request)
        self.server.closing.wait(reply.delay)
        body = json.dumps(_payload(request, reply)).encode() if reply.body is None else reply.body
        headers = {"Content-Type": "application/json", "Content-Length": len(body), "Retry-After-Ms": 1}
        with suppress(ConnectionError):  # The client may have timed out.
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *args):
        pass


class ScriptedServer(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self.script(*steps)

    def script(self, *steps):
        """Replace the remaining steps."""
        self._steps = list(steps) or [Reply()]

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            step = self._steps.pop(0) if len(self._steps) > 1 else self._steps[0]
        reply = step(request) if callable(step) else step
        return reply if isinstance(reply, Reply) else Reply(reply)


@contextmanager
def _serving(steps, prefix, model, timeout):
    with ScriptedServer(steps) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        values = {"URL": server.url, "MODEL": model, "API_KEY": "scripted-key", "TIMEOUT": timeout}
        try:
            with override_settings(**{f"{prefix}_{name}": value for name, value in values.items()}):
                yield server
        finally:
            server.closing.set()
            server.shutdown()


def scripted_llm(*steps, timeout=10):
    """Serve chat completions, and make this server the configured LLM."""
    return _serving(steps, "LLM", "scripted-llm", timeout)


def scripted_embeddings(*steps, model="scripted-embeddings", timeout=10):
    """Serve embeddings, and make this server the configured embedding model."""
    return _serving(steps, "EMBEDDING", model, timeout)
