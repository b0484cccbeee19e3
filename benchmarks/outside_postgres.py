"""A throw-away PostgreSQL server from another build, with the embedded server's settings."""

import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

from memory_console.postgres import embedded, programs
from tests.support.server import free_port


class OutsidePostgres:
    def __init__(self, programs_folder: Path, folder: Path) -> None:
        self._programs = programs_folder
        self.folder = folder
        self.port = free_port()
        self.password = secrets.token_hex(16)

    def url(self, database: str = "postgres", user: str = "postgres", *, by_socket: bool = False) -> str:
        if by_socket:
            return f"postgresql://{user}:{self.password}@/{database}?host={self.folder}&port={self.port}"
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def superuser(self, database: str = "postgres") -> psycopg.Connection[Any]:
        return psycopg.connect(self.url(database), autocommit=True)

    def create(self) -> None:
        (self.folder / "password").write_text(self.password)
        if programs.is_root():
            shutil.chown(self.folder, programs.initdb_uid())
        self._run("initdb", "-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "--locale=C.UTF-8")
        place = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": self.folder}
        with (self.folder / "data/postgresql.conf").open("a") as configuration:
            configuration.writelines(
                f"{name} = '{value}'\n" for name, value in (embedded.CONFIGURATION | place).items()
            )

    def start(self) -> None:
        self._run("pg_ctl", "start", "--wait", "--log", "log")

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def _run(self, program: str, *arguments: str) -> None:
        user = programs.initdb_uid() if programs.is_root() else None
        command = [str(self._programs / program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def outside_postgres(programs_folder: Path) -> Iterator[OutsidePostgres]:
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        server = OutsidePostgres(programs_folder, Path(folder))
        server.create()
        server.start()
        try:
            yield server
        finally:
            server.stop()
