"""Times erasure over HTTP, and the sweep while recall is being served, on a real `serve`.

Run with `python -m benchmarks.retention`. One subject is written through the API; the others are copies of
its rows, vectors included, made in SQL. Their expiry times are shuffled, so a batch spans many subjects.
"""

import argparse
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from typing import Any

import psutil
import psycopg

from benchmarks.json_client import JsonClient
from benchmarks.tables import p50_and_p95, print_table
from tests.support.server import Server, running_server

ERASED_MEMORIES = 1_000
ERASURES = 20
MEMORIES_EACH = 200
RECALL_PAUSE = 0.02

_LIKES = ("like", "enjoy", "prefer", "love", "collect")
_COLOURS = ("red", "green", "blue", "yellow", "grey", "black", "white", "orange", "purple", "brown")
_THINGS = "mugs chairs lamps kites rugs pens bikes hats scarves boats".split()
_PLACES = ("at home", "in summer")

Database = psycopg.Connection[Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[50_000, 250_000], help="sizes to sweep")
    sizes = parser.parse_args().rows
    with running_server() as server, server.superuser() as database:
        # The scheduled sweep would share the work of the one that is being timed.
        database.execute("UPDATE django_q_schedule SET next_run = now() + '1 day' WHERE name = 'sweep'")
        call = JsonClient(server.port, "/api/v1", server.create_key())
        _write(call, "original", ERASED_MEMORIES)
        _write(call, "reader", MEMORIES_EACH)
        _copy_subjects(database, "bystander", 500, MEMORIES_EACH)
        _time_erasures(call, database)
        idle = [_recall(call) for _ in range(200)]
        rows = [row for size in sizes for row in _time_sweeps(server, call, database, size)]
        head = ["Step", "Rows", "Rows a second", "Peak memory, MB", "Recall, ms, p50 / p95"]
        print_table("The sweep", head, [["None running", "", "", "", p50_and_p95(idle)], *rows])


def _write(call: JsonClient, subject: str, memories: int) -> None:
    sentences = list(product(_PLACES, _LIKES, _COLOURS, _THINGS))[:memories]
    items = [
        {
            "subject": subject,
            "content": f"I {likes} {colour} {things} {place}",
            "category": "preference",
            "source": {"kind": "user", "id": "benchmark"},
        }
        for place, likes, colour, things in sentences
    ]
    call("POST", "/memories/batch", {"items": items})


def _copy_subjects(
    database: Database, name: str, subjects: int, memories: int, expired: bool = False
) -> None:
    """Subjects that only SQL knows of."""
    database.execute(
        """
        INSERT INTO accounts_subject SELECT copy.*
        FROM accounts_subject AS original, generate_series(1, %s) AS n,
            jsonb_populate_record(original, jsonb_build_object(
                'id', md5(%s || n), 'digest', md5(%s || n), 'external_id', %s::text)) AS copy
        WHERE original.external_id = 'original'
        """,
        [subjects, name, name, name],
    )
    _copy_memories(database, name, memories, expired)


def _copy_memories(database: Database, name: str, memories: int, expired: bool = False) -> None:
    changed = {
        "id": "uuidv7()",
        "subject_id": "heir.id",
        "gist": "substr(sha256(memory.gist || heir.digest), 1, 16)",
        "expires_at": "now() - random() * interval '1 day'" if expired else "memory.expires_at",
    }
    columns = [column.name for column in database.execute("TABLE records_memory LIMIT 0").description or ()]
    database.execute(
        f"""
        INSERT INTO records_memory SELECT {", ".join(changed.get(each, f"memory.{each}") for each in columns)}
        FROM accounts_subject AS heir, (
            SELECT * FROM records_memory
            WHERE subject_id = (SELECT id FROM accounts_subject WHERE external_id = 'original') LIMIT %s
        ) AS memory
        WHERE heir.external_id LIKE %s
        """,
        [memories, f"{name}%"],
    )
    _settle(database)


def _settle(database: Database) -> None:
    database.execute("VACUUM ANALYZE")
    database.execute("CHECKPOINT")


def _time_erasures(call: JsonClient, database: Database) -> None:
    subjects = [f"erased-{number}" for number in range(ERASURES)]
    for subject in subjects:
        call("POST", "/subject-tokens", {"subject": subject})
    _copy_memories(database, "erased", ERASED_MEMORIES)
    times = []
    for subject in subjects:
        started = time.perf_counter()
        counts = call("POST", "/erasures", {"subject": subject})["counts"]
        times.append((time.perf_counter() - started) * 1000)
        assert counts["memories"] + counts["earlier_versions"] == ERASED_MEMORIES, counts
    row = [f"{ERASED_MEMORIES:,}", ERASURES, p50_and_p95(times)]
    print_table("Erasing a subject over HTTP", ["Memories", "Runs", "Milliseconds, p50 / p95"], [row])


def _time_sweeps(server: Server, call: JsonClient, database: Database, size: int) -> Iterator[list[str]]:
    _copy_subjects(database, f"swept-{size}-", size // MEMORIES_EACH, MEMORIES_EACH, expired=True)
    yield _time_sweep(server, call, database, "expired")
    database.execute("UPDATE records_memory SET purge_at = ended_at WHERE purge_at IS NOT NULL")
    _settle(database)
    yield _time_sweep(server, call, database, "purged")


def _time_sweep(server: Server, call: JsonClient, database: Database, step: str) -> list[str]:
    """The rate comes from the run's own record, so it leaves out the command's start."""
    command = psutil.Popen([*server.program, "sweep"], env=server.environment, stdout=subprocess.DEVNULL)
    peak, recalls = 0, []
    while command.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, command.memory_info().rss)
        recalls.append((time.time(), _recall(call)))
        time.sleep(RECALL_PAUSE)
    assert command.returncode == 0
    latest = (
        "SELECT (counts -> %s)::int, started_at, finished_at FROM retention_sweeprun ORDER BY started_at DESC"
    )
    rows, started, finished = database.execute(latest, [step]).fetchall()[0]
    during = [took for at, took in recalls if started.timestamp() <= at <= finished.timestamp()]
    rate = rows / (finished - started).total_seconds()
    return [step.capitalize(), f"{rows:,}", f"{rate:,.0f}", f"{peak / 2**20:.0f}", p50_and_p95(during)]


_queries = (f"Which {_THINGS[number % 10]} would suit room {number}?" for number in count())


def _recall(call: JsonClient) -> float:
    started = time.perf_counter()
    call("POST", "/recall", {"subject": "reader", "query": next(_queries)})
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    main()
