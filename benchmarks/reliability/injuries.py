"""The faults. Each returns when its cause is over, with a test of whether the service has recovered."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import psutil

from benchmarks.reliability.caller import Caller
from benchmarks.reliability.endpoints import Endpoint
from benchmarks.reliability.texts import proposal, things
from benchmarks.reliability.traffic import send_turn
from tests.support.server import Server, wait_until

WORKERS = 2
MODEL_TIMEOUT_SECONDS = 1
ILL_SECONDS = 1.2 * MODEL_TIMEOUT_SECONDS
HANG_UPS = 12
PROBE = "probe"

Recovered = Callable[[], bool]


@dataclass
class Injuries:
    server: Server
    api: Caller
    numbers: Iterator[int]
    llm: Endpoint
    embedding: Endpoint
    webhook: Endpoint
    webhooks_received: set[str]

    def by_name(self) -> dict[str, Callable[[], Recovered]]:
        return {
            "kill -9 of the web server": self._kill_web_server,
            "Dead LLM": partial(self._sicken, self.llm, dead=True),
            "kill -9 of PostgreSQL": self._kill_postgres,
            "Slow embedding endpoint": partial(self._sicken, self.embedding, dead=False),
            "kill -9 of a job worker": self._kill_job_worker,
            "Dropped database connections": self._drop_connections,
            "Dead webhook endpoint": partial(self._sicken, self.webhook, dead=True),
            "Clients that hang up": self._hang_up,
            "kill -9 of a web worker": self._kill_web_worker,
            "Slow LLM": partial(self._sicken, self.llm, dead=False),
            "Dead embedding endpoint": partial(self._sicken, self.embedding, dead=True),
            "Slow webhook endpoint": partial(self._sicken, self.webhook, dead=False),
        }

    def serves(self) -> bool:
        """A new memory is saved, and then recalled."""
        content = f"Likes {things(next(self.numbers))}"
        written = self.api.ok("POST", "/memories", proposal(PROBE, content))
        items = self.api.ok("POST", "/recall", {"subject": PROBE, "query": content})["items"]
        return bool(written["memory"]) and written["memory"]["id"] in [item["id"] for item in items]

    def web_workers(self) -> set[psutil.Process]:
        with suppress(psutil.Error):
            if web := self.server.child("web"):
                return {
                    worker
                    for worker in web.children()
                    if any(each.status == psutil.CONN_LISTEN for each in worker.net_connections("tcp"))
                }
        return set()

    def _kill_web_server(self) -> Recovered:
        doomed = self.web_workers()
        self.server.child("web").kill()
        return partial(self._workers_replaced, doomed)

    def _kill_web_worker(self) -> Recovered:
        worker = self.web_workers().pop()
        worker.kill()
        return partial(self._workers_replaced, {worker})

    def _workers_replaced(self, doomed: set[psutil.Process]) -> bool:
        return len(self.web_workers() - doomed) == WORKERS and self.serves()

    def _kill_job_worker(self) -> Recovered:
        cluster = wait_until(lambda: self.server.child("cluster"))
        # The workers are the cluster's first children.
        min(wait_until(cluster.children), key=lambda child: (child.create_time(), child.pid)).kill()
        return lambda: self.server.child("cluster") not in (None, cluster) and self._extracts()

    def _extracts(self) -> bool:
        job = send_turn(self.api, PROBE, next(self.numbers))[1]
        path = f"/jobs/{job}?subject={PROBE}"
        return bool(job and wait_until(lambda: self.api.ok("GET", path)["attempts"]))

    def _kill_postgres(self) -> Recovered:
        postgres = self.server.child("postgres")
        postgres.kill()
        return lambda: not postgres.is_running() and self.serves()

    def _drop_connections(self) -> Recovered:
        with self.server.superuser() as database:
            for _ in range(3):
                time.sleep(0.2)
                database.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    " WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
                )
        return self.serves

    def _hang_up(self) -> Recovered:
        """In the middle of the body, or while the server works. Such a write may or may not be made."""
        chance = random.Random(next(self.numbers))
        for attempt in range(HANG_UPS):
            items = [proposal("hasty", f"Likes {things(next(self.numbers))}") for _ in range(5)]
            share = 1 if attempt % 2 else chance.random()
            self.api.hang_up(
                "/memories/batch", {"items": items}, share_sent=share, after=chance.random() / 20
            )
        return self.serves

    def _sicken(self, endpoint: Endpoint, *, dead: bool) -> Recovered:
        seen = len(self.api.seen)
        with endpoint.ill(dead=dead):
            wait_until(lambda: endpoint.calls_while_ill)
            time.sleep(ILL_SECONDS)
            if endpoint is self.embedding:  # until the server's own retries no longer hide it
                wait_until(lambda: "503" in self.api.seen[seen:])
        if endpoint is not self.webhook:
            return self.serves
        before = len(self.webhooks_received)
        return lambda: len(self.webhooks_received) > before
