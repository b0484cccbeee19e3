"""Starts every system. Ours runs as installed, on its embedded PostgreSQL.

The peers share another of the same major version and settings, over a socket too. They need pgvector's
distance operators, which the embedded build has only for processors with AVX-512.
"""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.outside_postgres import outside_postgres
from benchmarks.systems import Stopwatch, Timed
from benchmarks.systems.hindsight import hindsight
from benchmarks.systems.memory_console import MemoryConsole
from benchmarks.systems.worker import library
from tests.support.server import running_server

OURS = "Memory Console"
PEERS = ("mem0", "LangGraph", "Hindsight")


@dataclass
class Field:
    ours: MemoryConsole
    systems: dict[str, Timed]  # ours among them


@contextmanager
def field(environments: Path, peers: Collection[str]) -> Iterator[Field]:
    with ExitStack() as stack:
        server = stack.enter_context(running_server())
        ours = MemoryConsole(server)
        systems: dict[str, Timed] = {OURS: Stopwatch(ours)}
        if peers:
            postgres = stack.enter_context(outside_postgres(environments / "postgres/bin"))
        for name in peers:
            with postgres.superuser() as database:
                database.execute(f"CREATE DATABASE {name}")
            url = postgres.url(name.lower(), by_socket=True)
            if name == "Hindsight":
                systems[name] = Stopwatch(
                    stack.enter_context(hindsight(environments / "hindsight", url, server.folder))
                )
            else:
                module = f"{name.lower()}_library"
                systems[name] = stack.enter_context(
                    library(environments / "libraries", module, url, server.folder)
                )
        yield Field(ours, systems)
