"""Times recall, writes and erasure, embedding included. The systems take turns, so noise falls on all."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

import psutil

from benchmarks.field import OURS, Field
from benchmarks.public_data import everyday_sentences, questions
from benchmarks.reliability.texts import question
from benchmarks.systems import Timed
from benchmarks.tables import p50, p50_and_p95, print_table
from tests.support.server import Server

SUBJECTS = {200: 100, 5_000: 16}  # by size; 100,000 rows in all
QUERIES = 150
WRITES = 100
BATCH = 1_000
CALLS_IN_A_TURN = 10
SERVERS = (OURS, "Hindsight")
CLIENTS = 32
CROWDED_TURNS = 3
CROWDED_SECONDS = 10

Times = dict[str, list[float]]


def speed(field: Field, data: Path, *, million: bool) -> dict[str, Times]:
    sentences, queries = everyday_sentences(data), iter(questions(data))
    for size, copies in SUBJECTS.items():
        for system in field.systems.values():
            system.call("load", _name(size), sentences[:size])
        field.ours.approve_held()
        for system in field.systems.values():
            system.call("clone", _name(size), [_name(size, copy) for copy in range(1, copies)])
    _settle(field)

    times = _recalls(field.systems, queries)
    for size in SUBJECTS:
        firsts = [("search", _name(size, copy), next(queries), None) for copy in range(1, 16)]
        times[f"First recall, {size:,} memories"] = _take_turns(field.systems, firsts)
    fresh = iter(sentences[max(SUBJECTS) :])
    for size in SUBJECTS:
        writes = [("add", _name(size, 1), record) for record in islice(fresh, WRITES)]
        times[f"One write, {size:,} memories"] = _take_turns(field.systems, writes)
    batches = [("load", f"batch-{run}", sentences[run * BATCH : (run + 1) * BATCH]) for run in range(3)]
    times[f"Batch of {BATCH:,}"] = _take_turns(field.systems, batches)
    times[f"Erase {BATCH:,}"] = _take_turns(field.systems, [("erase", subject) for _, subject, _ in batches])

    rows = [[title, *map(p50_and_p95, by_system.values())] for title, by_system in times.items()]
    print_table("Milliseconds, p50 / p95, on 100,000 rows", ["Operation", *field.systems], rows)
    if peers := [name for name in field.systems if name != OURS]:
        rows = [
            [title, *(f"{p50(each[peer]) / p50(each[OURS]):.1f}" for peer in peers)]
            for title, each in times.items()
        ]
        print_table("Times as fast as each peer, by p50", ["Operation", *peers], rows)
    _in_a_crowd({name: system for name, system in field.systems.items() if name in SERVERS})
    if million:
        _at_a_million(field, queries)
    return times


def memory_use(field: Field) -> None:
    print(f"\n`serve` with all its processes, PostgreSQL included: {megabytes(field.ours.server):.0f} MB")


def megabytes(server: Server) -> float:
    """Proportional set size, which counts shared pages once."""
    postgres = server.child("postgres")
    total = 0
    for process in {*server.processes(), postgres, *postgres.children()}:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def _in_a_crowd(servers: dict[str, Timed]) -> None:
    numbers = count()

    def client(server: Timed, end: float) -> int:
        answered = 0
        while time.monotonic() < end:
            number = next(numbers)
            server.call("search", _name(200, number % SUBJECTS[200]), question(number), None)
            answered += 1
        return answered

    rates: Times = defaultdict(list)
    for _ in range(CROWDED_TURNS):
        for name, server in servers.items():
            started = time.monotonic()
            with ThreadPoolExecutor(CLIENTS) as pool:
                answered = sum(pool.map(client, [server] * CLIENTS, [started + CROWDED_SECONDS] * CLIENTS))
            rates[name].append(answered / (time.monotonic() - started))
    rows = [[name, f"{p50(each):.0f}"] for name, each in rates.items()]
    print_table(f"{CLIENTS} clients at once", ["Server", "Recalls a second"], rows)


def _at_a_million(field: Field, queries: Iterator[str]) -> None:
    ours = {OURS: field.systems[OURS]}
    before = _recalls(ours, queries)
    field.ours.clone(_name(5_000), [_name(5_000, copy) for copy in range(100, 280)])
    _settle(field)
    after = _recalls(ours, queries)
    rows = []
    for title in before:
        small, large = p50(before[title][OURS]), p50(after[title][OURS])
        rows.append([title, f"{small:.1f}", f"{large:.1f}", f"{100 * (large / small - 1):+.0f}%"])
    print_table(
        "Memory Console as its table grows, p50 ms",
        ["Operation", "100,000 rows", "1,000,000 rows", "Change"],
        rows,
    )


def _recalls(systems: dict[str, Timed], queries: Iterator[str]) -> dict[str, Times]:
    times = {}
    for size in SUBJECTS:
        calls = [("search", _name(size), query, None) for query in islice(queries, QUERIES + CALLS_IN_A_TURN)]
        _take_turns(systems, calls[:CALLS_IN_A_TURN])
        times[f"Recall, {size:,} memories"] = _take_turns(systems, calls[CALLS_IN_A_TURN:])
    return times


def _take_turns(systems: dict[str, Timed], calls: Sequence[tuple[object, ...]]) -> Times:
    times: Times = defaultdict(list)
    for start in range(0, len(calls), CALLS_IN_A_TURN):
        for name, system in systems.items():
            for method, *arguments in calls[start : start + CALLS_IN_A_TURN]:
                times[name].append(system.call(str(method), *arguments)[1])
    return times


def _settle(field: Field) -> None:
    with field.ours.server.superuser() as database:
        database.execute("VACUUM ANALYZE")
        database.execute("CHECKPOINT")


def _name(size: int, copy: int = 0) -> str:
    # Of one length, because LangGraph matches a namespace by its prefix.
    return f"size{size:04}-{copy:03}"
