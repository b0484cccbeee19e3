"""Runs the real `serve` command, for tests and benchmarks. Needs neither pytest nor Django.

with running_server() as server:
    key = server.create_key("acme")
    httpx.post(f"{server.url}/api/v1/recall", ...)
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from memory_console.postgres import embedded

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[2] / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not true after {seconds} seconds: {condition}")
        time.sleep(0.05)
    return result


class Server:
    """One installation, which keeps its data and its log under `folder`."""

    def __init__(self, folder, *, environment=None, program=MANAGE):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.program = program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("MEMORY_CONSOLE_", "DJANGO_", "DATABASE_URL"))
        }
        self.environment = (
            inherited | {"MEMORY_CONSOLE_DATA_DIR": str(self.folder / "data")} | (environment or {})
        )
        self.data_dir = Path(self.environment["MEMORY_CONSOLE_DATA_DIR"]).resolve()
        self._log = self.folder / f"serve-{self.port}.log"

    def run(self, *arguments, check=True):
        """Runs any other command of the same installation."""
        result = subprocess.run(
            [*self.program, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        if check and result.returncode:
            raise RuntimeError(f"{arguments[0]} failed:\n{result.stderr}")
        return result

    def create_key(self, tenant="default", permissions="read,write,erase"):
        return self.run("create_key", "--tenant", tenant, "--permissions", permissions).stdout.strip()

    def start(self, *options):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(self.port), *options],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        wait_until(lambda: "is running at" in self.output or self.process.poll() is not None, seconds=300)
        if self.process.poll() is not None:
            raise RuntimeError(f"serve did not start:\n{self.output}")

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(60)

    @property
    def output(self):
        return self._log.read_text()

    def is_healthy(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", verify=False, trust_env=False).status_code == 200
        return False

    def child(self, name):
        """The main process of "web", "cluster", "duties" or "postgres"."""
        if name == "postgres":
            return psutil.Process(int((self.data_dir / "postgres/postmaster.pid").read_text().split()[0]))
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if child.name() == f"memory-{name}":
                    return child
        return None

    def processes(self):
        """`serve` and all that it started."""
        main = psutil.Process(self.process.pid)
        return [main, *main.children(recursive=True)]

    def superuser(self):
        """A connection to the embedded database that row-level security does not apply to."""
        server = embedded.EmbeddedServer(self.data_dir)
        return psycopg.connect(
            host=str(server.host),
            port=embedded.PORT,
            dbname=embedded.DATABASE,
            user=embedded.USER,
            password=server.password,
            autocommit=True,
        )


@contextmanager
def running_server(*options, **installation):
    with tempfile.TemporaryDirectory(prefix="memory-console-") as folder:
        server = Server(folder, **installation)
        try:
            server.start(*options)
            yield server
        finally:
            server.stop()
