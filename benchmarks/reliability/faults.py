"""Injects faults into a real server during mixed traffic, and then checks that nothing was lost."""

import argparse
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, cycle, islice

from benchmarks.reliability import aftermath
from benchmarks.reliability.caller import BARE_503, CUT, REFUSED, TIMED_OUT, Caller
from benchmarks.reliability.endpoints import Endpoint, finding_nothing, hashed_words
from benchmarks.reliability.injuries import MODEL_TIMEOUT_SECONDS, WORKERS, Injuries
from benchmarks.reliability.report import Report
from benchmarks.reliability.traffic import Client
from benchmarks.tables import p50, print_table
from tests.support.server import Server, running_server, wait_until

CLIENTS = 4
CALM_SECONDS = 0.3

_SET_UP = """
from apps.accounts.actors import as_system
from apps.accounts.api_keys import create_api_key
from apps.core.scope import system_scope
from apps.policy.tenants import create_tenant
from apps.webhooks.endpoints import add_endpoint
with system_scope():
    actor = as_system(create_tenant("faults"))
    add_endpoint(actor, "app", {url!r}, ["memory.deleted", "subject.erased", "case.decided"])
    print(create_api_key(actor)[1], create_api_key(actor, "reviewer", ["review"])[1])
"""
_UNFINISHED = """
    SELECT FROM conversations_job WHERE status = 'pending'
    UNION ALL SELECT FROM audit_delivery WHERE status = 'pending'
"""
_END_WAITS = """
from django.core.cache import cache
from django.utils import timezone
from apps.audit.outbox.models import Delivery
from apps.conversations.jobs import Job, resume_jobs
from apps.core.scope import system_scope
with system_scope():
    Job.objects.filter(status="pending").update(run_after=timezone.now())
    Delivery.objects.filter(status="pending").update(due_at=timezone.now())
cache.clear()
resume_jobs()
"""


def run(faults: int, *, unaided_seconds: float, client_count: int = CLIENTS) -> Report:
    report, received = Report(), set[str]()
    with (
        Endpoint(finding_nothing) as llm,
        Endpoint(hashed_words) as embedding,
        Endpoint(lambda request: received.add(request.headers["webhook-id"])) as webhook,
        running_server("--workers", str(WORKERS), environment=_environment(llm, embedding)) as server,
    ):
        seen, numbers = list[str](), count()
        keys = server.run("shell", "-v", "0", "-c", _SET_UP.format(url=webhook.url)).stdout.split()
        api, reviewer = (Caller(server.port, key, seen) for key in keys)
        clients = [Client(number, api, reviewer, numbers) for number in range(client_count)]
        injuries = Injuries(server, api, numbers, llm, embedding, webhook, received)
        _injure_during_traffic(report, injuries, faults, clients, seen)
        _check_answers(report, Counter(seen), server.output)
        done = sum((client.done for client in clients), Counter())
        print("\nAcknowledged:", ", ".join(f"{total:,} {kind}" for kind, total in done.most_common()) + ".")
        with server.superuser() as database:
            _let_work_finish(server, database, unaided_seconds)
            aftermath.check_data(report, database, clients)
            aftermath.check_background(report, database, received)
            aftermath.check_log(report, server, database)
    return report


def _environment(llm: Endpoint, embedding: Endpoint) -> dict[str, str]:
    environment = {"MEMORY_CONSOLE_WEBHOOK_NETWORKS": "127.0.0.1"}
    for name, endpoint in (("LLM", llm), ("EMBEDDING", embedding)):
        values = {"URL": endpoint.url, "MODEL": "stand-in", "TIMEOUT": str(MODEL_TIMEOUT_SECONDS)}
        environment |= {f"MEMORY_CONSOLE_{name}_{setting}": value for setting, value in values.items()}
    return environment


def _injure_during_traffic(
    report: Report, injuries: Injuries, faults: int, clients: Sequence[Client], seen: list[str]
) -> None:
    wait_until(lambda: len(injuries.web_workers()) == WORKERS and injuries.serves())
    seconds, met = defaultdict(list), defaultdict(Counter)
    stopping = threading.Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.run, stopping) for client in clients]
        try:
            for name, injure in islice(cycle(injuries.by_name().items()), faults):
                time.sleep(CALM_SECONDS)
                before = len(seen)
                recovered, ended = injure(), time.monotonic()
                wait_until(recovered)
                seconds[name].append(time.monotonic() - ended)
                met[name].update(seen[before:])
        finally:
            stopping.set()
            for client in running:
                client.result()
    outcomes = ("503", CUT, REFUSED)
    rows = [
        [name, len(times), f"{p50(times):.1f} / {max(times):.1f}", *(met[name][each] for each in outcomes)]
        for name, times in seconds.items()
    ]
    head = ["Fault", "Times", "Seconds to recover, median / longest", "503", "Cut off", "Refused"]
    print_table("Faults, and the requests that met them", head, rows)
    report.promise("Service resumes by itself", True, f"{faults} times, or the run would have stopped")


def _check_answers(report: Report, seen: Counter[str], log: str) -> None:
    failures = sum(total for outcome, total in seen.items() if outcome.startswith("5"))
    report.none_of("No 5xx is other than a 503 with `Retry-After`", failures - seen["503"], failures)
    report.none_of("No request hangs", seen[TIMED_OUT], seen.total())
    if failures > seen["503"] + seen[BARE_503]:
        print(log)


def _let_work_finish(server: Server, database: aftermath.Database, unaided_seconds: float) -> None:
    """Retries back off for minutes. What still waits after a while is made due, and must then finish."""

    def unfinished() -> int:
        return database.execute(_UNFINISHED).rowcount

    at_first, started = unfinished(), time.monotonic()
    with suppress(TimeoutError):
        wait_until(lambda: not unfinished(), unaided_seconds)
    left, waited = unfinished(), time.monotonic() - started
    print(
        f"{at_first} jobs and webhooks were waiting when the traffic ended, and {left} after {waited:.0f} s."
    )
    if left:
        server.run("shell", "-c", _END_WAITS)
        with suppress(TimeoutError):
            wait_until(lambda: not unfinished())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument(
        "--wait", type=float, default=45, help="seconds for retries to come due by themselves"
    )
    options = parser.parse_args()
    run(options.faults, unaided_seconds=options.wait).print_and_exit(f"After {options.faults} faults")
