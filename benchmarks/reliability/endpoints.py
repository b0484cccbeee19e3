"""Loopback stand-ins for an LLM, an embedding model and an app's webhook receiver, which can fall ill."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from tests.support.scripted_llm import Reply, Request, ScriptedServer, vector_for


class Endpoint(ScriptedServer):
    request_queue_size = 128

    def __init__(self, answer: Callable[[Request], object]) -> None:
        super().__init__([])
        self._answer = answer
        self._dead = False
        self._well = threading.Event()
        self._well.set()
        self.calls_while_ill = 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    @contextmanager
    def ill(self, *, dead: bool) -> Iterator[None]:
        """Dead, it hangs up on every call. Otherwise it keeps them all waiting until the block ends."""
        self._dead, self.calls_while_ill = dead, 0
        self._well.clear()
        try:
            yield
        finally:
            self._well.set()

    def reply_to(self, request: Request) -> Reply:
        if not self._well.is_set():
            self.calls_while_ill += 1
            if self._dead:
                raise ConnectionAbortedError
            self._well.wait()
        return Reply(self._answer(request))

    def handle_error(self, *_: object) -> None:
        """A call that was hung up on, by either side."""

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


def finding_nothing(request: Request) -> object:
    """The LLM's answer to screening, or to extraction, where the rules still find their facts."""
    if isinstance(request.data, list):
        return {"verdicts": [{"number": each["number"], "topics": []} for each in request.data]}
    return {"facts": [], "lines": []}


def hashed_words(request: Request) -> object:
    """Texts that share words get similar vectors."""
    texts = [text.lower().strip("?.").split() or [""] for text in request.body["input"]]
    return [np.sum([vector_for(word, 32) for word in words], axis=0).tolist() for words in texts]
