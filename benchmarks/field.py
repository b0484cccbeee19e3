"""Starts every system, each with a database of its own in one PostgreSQL server."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from benchmarks.systems import Stopwatch, Timed
from benchmarks.systems.hindsight import hindsight
from benchmarks.systems.memory_console import MemoryConsole
from benchmarks.systems.worker import library
from tests.support.server import Server, running_server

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
        for name in peers:
            url = _new_database(server, name.lower())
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


def _new_database(server: Server, name: str) -> str:
    with server.superuser() as database:
        database.execute(f"CREATE DATABASE {name}")
        login = database.info
        return f"postgresql://{login.user}:{quote(login.password)}@/{name}?host={login.host}"
