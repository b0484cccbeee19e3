"""Times recall and one write through each interface, against the plain API, at 200 memories."""

import argparse
import asyncio
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from importlib import import_module
from inspect import isawaitable
from pathlib import Path
from typing import Any

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from benchmarks.json_client import JsonClient
from benchmarks.public_data import everyday_sentences, questions
from benchmarks.tables import p50, p50_and_p95, print_table
from tests.support.adapters import CLIENT_FOLDER, MCP_COMMAND, mcp_over_http
from tests.support.server import Server, running_server

STORED = 200
CALLS = 100
CALLS_IN_A_TURN = 10
PLAIN = "Plain API (http.client)"

Interface = tuple[Callable[[str], Any], Callable[[str], Any]]  # recall, write


async def open_interfaces(server: Server, stack: AsyncExitStack, stored: list[str]) -> dict[str, Interface]:
    """All but LangGraph's recall from the same memories; it finds only its own items."""
    os.environ.update(MEM0_TELEMETRY="false", MEM0_DIR=str(server.folder), LANGSMITH_TRACING="false")
    sys.path.append(str(CLIENT_FOLDER))
    ours, key = import_module("memory_console_client"), server.create_key()
    api, client, waiting = (
        JsonClient(server.port, "/api/v1", key),
        ours.Client(server.url, key),
        ours.AsyncClient(server.url, key),
    )
    mem0 = import_module("mem0").MemoryClient(api_key=key, host=f"{server.url}/mem0")
    store = import_module("memory_console_client.langgraph_store").MemoryConsoleStore(
        client, subject_at=0, on_unsaved=bool
    )
    plain = {"category": "preference", "source": {"kind": "user", "id": "chat"}}

    def fill(subject: str) -> str:
        client.remember_many([{"subject": subject, "content": text, **plain} for text in stored])
        return subject

    def through_mcp(session: mcp.Client) -> Interface:
        return (
            lambda query: session.call_tool("recall", {"query": query}),
            lambda text: session.call_tool("remember", {"content": text, "category": "preference"}),
        )

    for number, text in enumerate(stored):
        store.put(("graph",), str(number), {"text": text})
    for subject in ("plain", "sync", "async", "mem0"):
        fill(subject)
    variables = {
        "MEMORY_CONSOLE_URL": server.url,
        "MEMORY_CONSOLE_TOKEN": client.subject_token(fill("stdio"))["token"],
    }
    stdio = mcp.StdioServerParameters(
        command=MCP_COMMAND[0], args=MCP_COMMAND[1:], env=variables, cwd=CLIENT_FOLDER
    )
    http = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {client.subject_token(fill('http'))['token']}"}
    )
    streamable = streamable_http_client(stack.enter_context(mcp_over_http(server.url)), http_client=http)
    return {
        PLAIN: (
            lambda query: api("POST", "/recall", {"subject": "plain", "query": query}),
            lambda text: api("POST", "/memories", {"subject": "plain", "content": text, **plain}),
        ),
        "Client": (
            lambda query: client.recall("sync", query),
            lambda text: client.remember("sync", text, **plain),
        ),
        "AsyncClient": (
            lambda query: waiting.recall("async", query),
            lambda text: waiting.remember("async", text, **plain),
        ),
        "mem0's client": (
            lambda query: mem0.search(query, filters={"user_id": "mem0"}),
            lambda text: mem0.add(text, user_id="mem0", infer=False),
        ),
        "LangGraph store": (
            lambda query: store.search(("graph",), query=query),
            lambda text: store.put(("graph",), f"{time.monotonic():.3f}", {"text": text}),
        ),
        "MCP, stdio": through_mcp(await stack.enter_async_context(mcp.Client(stdio))),
        "MCP, HTTP": through_mcp(await stack.enter_async_context(mcp.Client(streamable))),
    }


async def take_turns(calls: dict[str, Callable[[str], Any]], texts: Iterator[str]) -> dict[str, list[float]]:
    times = defaultdict(list)
    for _ in range(CALLS // CALLS_IN_A_TURN):
        turn = [next(texts) for _ in range(CALLS_IN_A_TURN)]
        for name, call in calls.items():
            for text in turn:
                started = time.perf_counter()
                if isawaitable(result := call(text)):
                    assert not getattr(await result, "is_error", False)
                times[name].append((time.perf_counter() - started) * 1000)
    return times


async def measure(server: Server, data: Path) -> None:
    sentences = [record["text"] for record in everyday_sentences(data)]
    async with AsyncExitStack() as stack:
        interfaces = await open_interfaces(server, stack, sentences[:STORED])
        recalls = await take_turns(
            {name: each[0] for name, each in interfaces.items()}, iter(questions(data))
        )
        writes = await take_turns(
            {name: each[1] for name, each in interfaces.items()}, iter(sentences[STORED:])
        )
    rows = [
        [
            name,
            *(
                cell
                for times in (recalls, writes)
                for cell in (p50_and_p95(times[name]), f"{p50(times[name]) - p50(times[PLAIN]):+.1f}")
            ),
        ]
        for name in interfaces
    ]
    print_table(
        "Interfaces, ms",
        ["Interface", "Recall, p50 / p95", "Over plain", "Write, p50 / p95", "Over plain"],
        rows,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    with running_server() as server:
        asyncio.run(measure(server, parser.parse_args().data))


if __name__ == "__main__":
    main()
