"""Steady load over many subjects in two tenants, and then one tenant floods the server."""

import argparse
import asyncio
import random
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count

import orjson

from benchmarks.reliability.crowd import Connection, Tally
from benchmarks.reliability.population import TENANTS, Owner, populate
from benchmarks.reliability.report import Report
from benchmarks.reliability.texts import question
from benchmarks.speed import megabytes
from benchmarks.tables import p50, p50_and_p95, print_table
from tests.support.server import Server, running_server

WRITE_SHARE = 0.05
INTERVALS = 10
WARM_UP_RECALLS = 100
TARGET_RATE = 200
MOST_MEGABYTES = 1_000
MOST_GROWTH = 0.05
QUIET_RATE = 5
QUIET_SUCCESS = 0.99
FLOOD_PAUSE_SECONDS = 0.1  # after a refusal: a tenth of what Retry-After asks for

_GROUNDS_OF_REFLECTIONS = """
    SELECT reflection.id::text, array_agg(DISTINCT cited.source_id) FROM records_memory reflection
    JOIN records_citation ON memory_id = reflection.id JOIN records_memory cited ON cited.id = cited_id
    WHERE reflection.source_id = 'reflection' GROUP BY reflection.id
"""
_REFLECT_NOW = "UPDATE django_q_schedule SET next_run = now() WHERE func LIKE '%.reflect_on_changes'"


@dataclass(frozen=True)
class Plan:
    seconds: float = 300
    clients: int = 32
    subjects: int = 1_000
    memories: int = 100
    flood_seconds: float = 20
    flood_connections: int = 300
    flood_batchers: int = 20
    flood_batch: int = 1_000
    reflect: int = 0  # 1 makes the hourly reflection due at the start


class Load:
    def __init__(self, server: Server, plan: Plan) -> None:
        self._server, self._plan = server, plan
        self._owners = populate(server, plan.subjects, plan.memories)
        self._random = random.Random(1)
        self._numbers = count(plan.memories)
        self.recalls, self.writes = Tally(), Tally()
        self.quiet, self.flood_recalls, self.flood_batches = Tally(), Tally(), Tally()
        self.rows = self.strays = self.reflections = 0
        self._unmarked: list[tuple[str, str]] = []  # ids, and who was given them
        self.rates: list[float] = []
        self.megabytes: list[float] = []

    async def warm_up(self) -> None:
        """Setting up sent one tenant's requests only, so the server would at first take it for a flooder."""
        for _ in range(WARM_UP_RECALLS):
            with closing(Connection(self._server.port)) as connection:
                await self._recall(connection, self._random.choice(self._owners), Tally())

    async def steady(self) -> None:
        end = time.monotonic() + self._plan.seconds
        await asyncio.gather(self._sample(), *(self._client(end) for _ in range(self._plan.clients)))

    async def flood(self) -> None:
        plan = self._plan
        loud, quiet = ([each for each in self._owners if each.tenant == tenant] for tenant in TENANTS)
        end = time.monotonic() + plan.flood_seconds
        await asyncio.gather(
            *(self._flooder(loud, end, 0) for _ in range(plan.flood_connections)),
            *(self._flooder(loud, end, plan.flood_batch) for _ in range(plan.flood_batchers)),
            *(self._visit(quiet, each / QUIET_RATE) for each in range(int(plan.flood_seconds * QUIET_RATE))),
        )

    async def _client(self, end: float) -> None:
        with closing(Connection(self._server.port)) as connection:
            while time.monotonic() < end:
                owner = self._random.choice(self._owners)
                if self._random.random() < WRITE_SHARE:
                    await connection.post(
                        owner.secret, "/memories", owner.liking(next(self._numbers)), self.writes
                    )
                else:
                    await self._recall(connection, owner, self.recalls)

    async def _recall(self, connection: Connection, owner: Owner, tally: Tally) -> bytes | None:
        asked = {"subject": owner.subject, "query": question(next(self._numbers))}
        if answer := await connection.post(owner.secret, "/recall", asked, tally):
            for item in orjson.loads(answer)["items"]:
                self.rows += 1
                if item["source"]["id"].startswith(TENANTS):
                    self.strays += item["source"]["id"] != owner.mark
                else:
                    self._unmarked.append((item["id"], owner.mark))
        return answer

    def trace_unmarked_rows(self) -> None:
        """A row without a mark is a stray, unless it is a reflection on its receiver's memories alone."""
        with self._server.superuser() as database:
            grounds = dict(database.execute(_GROUNDS_OF_REFLECTIONS).fetchall())
        self.reflections = sum(grounds.get(row) == [mark] for row, mark in self._unmarked)
        self.strays += len(self._unmarked) - self.reflections

    async def _sample(self) -> None:
        started = since = time.monotonic()
        before = 0
        for interval in range(1, INTERVALS + 1):
            await asyncio.sleep(started + interval * self._plan.seconds / INTERVALS - time.monotonic())
            now, answered = time.monotonic(), self.recalls.statuses[200]
            self.rates.append((answered - before) / (now - since))
            since, before = now, answered
            self.megabytes.append(await asyncio.to_thread(megabytes, self._server))

    async def _flooder(self, owners: Sequence[Owner], end: float, batch: int) -> None:
        with closing(Connection(self._server.port)) as connection:
            items = None
            while time.monotonic() < end:
                owner = self._random.choice(owners)
                if batch:
                    items = items or [owner.liking(next(self._numbers)) for _ in range(batch)]
                    answer = await connection.post(
                        owner.secret, "/memories/batch", {"items": items}, self.flood_batches
                    )
                else:
                    answer = await self._recall(connection, owner, self.flood_recalls)
                if answer:
                    items = None
                else:
                    await asyncio.sleep(FLOOD_PAUSE_SECONDS)

    async def _visit(self, owners: Sequence[Owner], after: float) -> None:
        """On time however slow the earlier ones are, and never repeated."""
        await asyncio.sleep(after)
        with closing(Connection(self._server.port)) as connection:
            await self._recall(connection, self._random.choice(owners), self.quiet)


def run(plan: Plan, *serve_options: str) -> Load:
    with running_server(*serve_options) as server:
        load = Load(server, plan)
        if plan.reflect:
            with server.superuser() as database:
                database.execute(_REFLECT_NOW)
        asyncio.run(load.warm_up())
        asyncio.run(load.steady())
        asyncio.run(load.flood())
        load.trace_unmarked_rows()
        print(f"After the flood, `serve` uses {megabytes(server):.0f} MB.")
    return load


def check_answers(report: Report, load: Load) -> None:
    steady = load.recalls.statuses + load.writes.statuses
    report.none_of("No request of the steady load fails", steady.total() - steady[200], steady.total())
    report.none_of("No recalled row is another subject's or tenant's", load.strays, load.rows)
    flood = (load.flood_recalls, load.flood_batches, load.quiet)
    failed, sent = sum(each.failures for each in flood), sum(each.statuses.total() for each in flood)
    report.none_of("In the flood, no answer is other than 200, 429 or 503", failed, sent)
    shed = sum(each.statuses[429] + each.statuses[503] for each in flood[:2])
    report.promise("The flood is shed", shed, f"{shed:,} requests")
    served, asked = load.quiet.statuses[200], load.quiet.statuses.total()
    report.promise("The quiet tenant is served", served >= QUIET_SUCCESS * asked, f"{served} of {asked}")


def check_figures(report: Report, load: Load) -> None:
    rate = sum(load.rates) / INTERVALS
    report.promise(f"At least {TARGET_RATE} recalls a second", rate >= TARGET_RATE, f"{rate:.0f}")
    peak = max(load.megabytes)
    report.promise("Memory stays under 1 GB", peak < MOST_MEGABYTES, f"{peak:.0f} MB")
    growth = p50(load.megabytes[-3:]) / p50(load.megabytes[-6:-3]) - 1
    report.promise("Memory is flat once warm", growth <= MOST_GROWTH, f"{growth:+.1%}")


def print_figures(load: Load, plan: Plan) -> None:
    print_table(
        f"{plan.clients} clients over {plan.subjects:,} subjects of {plan.memories} memories",
        ["Second", *(f"{each * plan.seconds / INTERVALS:g}" for each in range(1, INTERVALS + 1))],
        [
            ["Recalls a second", *(f"{each:.0f}" for each in load.rates)],
            ["Memory, MB", *(f"{each:.0f}" for each in load.megabytes)],
        ],
    )
    tallies = {
        "Steady: recalls": load.recalls,
        "Steady: writes": load.writes,
        "Flood: recalls": load.flood_recalls,
        "Flood: batches": load.flood_batches,
        "Flood: the quiet tenant's recalls": load.quiet,
    }
    rows = [
        [name, tally, p50_and_p95(tally.milliseconds) if tally.milliseconds else ""]
        for name, tally in tallies.items()
    ]
    print_table("Answers", ["Requests", "Statuses", "Milliseconds, p50 / p95"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in vars(Plan()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default, help="%(default)s")
    plan, report = Plan(**vars(parser.parse_args())), Report()
    load = run(plan)
    print_figures(load, plan)
    check_answers(report, load)
    if plan.reflect:
        report.promise("Reflections were among the rows", load.reflections, f"{load.reflections:,}")
    check_figures(report, load)
    report.print_and_exit("Under load")


if __name__ == "__main__":
    main()
