import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.support.server import free_port, listens, wait_until

ROOT = Path(__file__).resolve().parents[2]
CLIENT_FOLDER = ROOT / "client"
MCP_COMMAND = [sys.executable, "-m", "memory_console_client.mcp_server"]


def run(coroutine):
    """In a thread of its own, because Playwright may have an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


@contextmanager
def mcp_over_http(server_url):
    port, environment = free_port(), os.environ | {"MEMORY_CONSOLE_URL": server_url}
    with subprocess.Popen(
        [*MCP_COMMAND, "--http", "--port", str(port)], env=environment, cwd=CLIENT_FOLDER
    ) as process:
        try:
            wait_until(lambda: listens(port) or process.poll() is not None)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.terminate()
