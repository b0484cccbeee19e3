"""Hindsight's server over HTTP: no LLM, no reranker, and its graph step off, where it recalls best."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from apps.core.embedding.files import locate
from benchmarks.json_client import JsonClient
from benchmarks.systems import EMBEDDING_MODEL, TOP, Record, copy_rows, full_text
from benchmarks.systems.worker import QUIET
from tests.support.server import free_port, listens, wait_until

BATCH = 200


class Hindsight:
    def __init__(self, port: int, database_url: str) -> None:
        self._api = JsonClient(port, "/v1/default/banks")
        self._database_url = database_url

    def load(self, subject: str, records: list[Record]) -> None:
        items = [_item(record, place) for place, record in enumerate(records)]
        for start in range(0, len(items), BATCH):
            self._api("POST", f"/{subject}/memories", {"items": items[start : start + BATCH]})

    def add(self, subject: str, record: Record) -> None:
        self._api("POST", f"/{subject}/memories", {"items": [_item(record, -1)]})

    def search(self, subject: str, query: str, now: str | None) -> list[int]:
        question = {"query": query, "query_timestamp": now, "budget": "low", "max_tokens": 1_000}
        results = self._api("POST", f"/{subject}/memories/recall", question)["results"]
        return [int(result["metadata"]["place"]) for result in results[:TOP]]

    def erase(self, subject: str) -> None:
        self._api("DELETE", f"/{subject}")

    def clone(self, subject: str, copies: list[str]) -> None:
        for copy in copies:
            self._api("PUT", f"/{copy}", {})
        with psycopg.connect(self._database_url, autocommit=True) as database:
            fresh = {"id": "gen_random_uuid()", "bank_id": "copy", "document_id": "NULL", "chunk_id": "NULL"}
            copy_rows(database, "memory_units", "bank_id", subject, copies, **fresh)


def _item(record: Record, place: int) -> dict[str, object]:
    return {"content": full_text(record), "timestamp": record["at"], "metadata": {"place": str(place)}}


@contextmanager
def hindsight(environment: Path, database_url: str, scratch: Path) -> Iterator[Hindsight]:
    folder, weights = locate(EMBEDDING_MODEL)
    port, log = free_port(), scratch / "hindsight.log"
    options = {
        "DATABASE_URL": database_url,
        "LLM_PROVIDER": "none",
        "RERANKER_PROVIDER": "rrf",
        "ENABLE_GRAPH_RETRIEVAL": "false",
        "MCP_ENABLED": "false",
        "WORKERS": "2",
        "LOG_LEVEL": "warning",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_PATH": str(weights),
        "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(folder),
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    }
    variables = {f"HINDSIGHT_API_{name}": value for name, value in options.items()}
    with log.open("w") as output:
        process = subprocess.Popen(
            [environment / "bin/hindsight-api", "--host", "127.0.0.1", "--port", str(port)],
            env=os.environ | QUIET | variables | {"LITELLM_LOCAL_MODEL_COST_MAP": "true"},
            cwd=scratch,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        wait_until(lambda: process.poll() is not None or listens(port), seconds=300)
        if process.poll() is not None:
            raise RuntimeError(f"Hindsight did not start:\n{log.read_text()[-3000:]}")
        yield Hindsight(port, database_url)
    finally:
        process.terminate()
        process.wait()
