"""Runs a library in its own environment, and times each call there, in process."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from apps.core.embedding.local import load_model
from benchmarks.systems import EMBEDDING_MODEL, Stopwatch

QUIET = {
    "MEM0_TELEMETRY": "false",
    "LANGSMITH_TRACING": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Worker:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def call(self, method: str, *arguments: object) -> tuple[Any, float]:
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps([method, *arguments]), file=self._process.stdin, flush=True)
        result, milliseconds = json.loads(self._process.stdout.readline())
        return result, milliseconds


@contextmanager
def library(environment: Path, module: str, database_url: str, scratch: Path) -> Iterator[Worker]:
    with subprocess.Popen(
        [environment / "bin/python", "-m", __name__, module],
        env=os.environ | QUIET | {"DATABASE_URL": database_url, "MEM0_DIR": str(scratch)},
        cwd=Path(__file__).parents[2],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Worker(process)


def _serve(module: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    peer = import_module(f"benchmarks.systems.{module}").Peer(
        os.environ["DATABASE_URL"], load_model(EMBEDDING_MODEL)
    )
    for line in sys.stdin:
        print(json.dumps(Stopwatch(peer).call(*json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    _serve(sys.argv[1])
