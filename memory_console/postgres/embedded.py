"""The PostgreSQL server in the data folder. It runs for as long as any process uses it.

Three file locks coordinate those processes: each holds `users` shared, whoever starts or stops the server
holds `control`, and the server's own processes inherit `server`, which so tells whether any is alive.
"""

import fcntl
import hashlib
import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from psycopg import pq
from psycopg.conninfo import make_conninfo

from memory_console.errors import StartupError
from memory_console.files import lock_file, stored_secret, try_lock
from memory_console.postgres import programs

logger = logging.getLogger(__name__)

USER = "postgres"
DATABASE = "postgres"
PORT = 5432
LONGEST_SOCKET_FOLDER = 85
PATIENCE_SECONDS = 300

CONFIGURATION = {
    # No TCP. The socket lies in the cluster's folder, which only its owner can enter.
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "port": PORT,
    "fsync": "on",
    # Erasure relies on these: old WAL is removed instead of reused, and no statement or row is logged.
    "wal_recycle": "off",
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    # Above errors, whose messages may quote a value.
    "log_min_messages": "log",
    "log_checkpoints": "off",
    "shared_buffers": "128MB",
    "work_mem": "16MB",
    "min_wal_size": "32MB",
    "max_wal_size": "512MB",
    "max_connections": 200,
    "random_page_cost": 1.1,
    # Parallel queries need more of /dev/shm than a container has.
    "max_parallel_workers_per_gather": 0,
    "io_method": "sync",
}

# Stops the server if its last user is killed. It waits in a bare interpreter, which costs little memory.
_WATCHER = """
import fcntl, os, sys
os.fork() and os._exit(0)
data_dir, *sys.path = sys.argv[1:]
with open(f"{data_dir}/locks/users") as users, open(f"{data_dir}/locks/server") as server:
    while True:
        fcntl.flock(users, fcntl.LOCK_EX)
        fcntl.flock(users, fcntl.LOCK_UN)
        try:
            fcntl.flock(server, fcntl.LOCK_SH | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            from memory_console.postgres.embedded import EmbeddedServer, Path
            if EmbeddedServer(Path(data_dir)).stop_if_unused():
                break
"""


class EmbeddedServer:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self.cluster = data_dir / "postgres"
        self.log = data_dir / "postgres.log"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def password(self) -> str:
        return stored_secret(self.data_dir / "postgres-password")

    @property
    def host(self) -> Path:
        """The socket's folder, or a short link to it where a socket path or libpq could not take it."""
        path = os.fsencode(self.cluster)
        if len(path) <= LONGEST_SOCKET_FOLDER and b"," not in path and path.isascii():
            return self.cluster
        return Path(f"/tmp/memory-console-{os.geteuid()}") / hashlib.sha256(path).hexdigest()[:24]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._check_owner()
        (self.data_dir / "locks").mkdir(mode=0o700, exist_ok=True)
        with self._lock("users") as users:
            try:
                with self._control():
                    fcntl.flock(users, fcntl.LOCK_SH)
                    if not self._is_alive():
                        self._start_watcher()
                    self._bring_up()
                yield
            finally:
                with self._control():
                    if try_lock(users):
                        self._stop()

    def revive(self) -> None:
        """Starts the server again if it has died. Call it while the server is in use."""
        self._link_socket_folder()
        if not self._is_alive():
            logger.error("The embedded PostgreSQL has stopped; restarting it")
            with self._control():
                self._bring_up()

    def stop_if_unused(self) -> bool:
        with self._control(), self._lock("users") as users:
            if unused := try_lock(users):
                self._stop()
            return unused

    def _lock(self, name: str) -> AbstractContextManager[int]:
        return lock_file(self.data_dir / "locks" / name)

    @contextmanager
    def _control(self) -> Iterator[None]:
        with self._lock("control") as control:
            fcntl.flock(control, fcntl.LOCK_EX)
            yield

    def _is_alive(self) -> bool:
        if self._process:
            self._process.poll()
        with self._lock("server") as server:
            try:
                fcntl.flock(server, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
            return False

    def _bring_up(self) -> None:
        if not self.cluster.exists():
            with self._lock("server") as server:
                # This also waits for an initdb that outlived a killed start.
                fcntl.flock(server, fcntl.LOCK_EX)
                self._create_cluster(server)
        self._check_version()
        self._link_socket_folder()
        address = make_conninfo(host=str(self.host), port=PORT, user=USER, connect_timeout=2).encode()
        deadline = time.monotonic() + PATIENCE_SECONDS
        started = False
        while pq.PGconn.ping(address) != pq.Ping.OK:
            alive = self._is_alive()
            if (started and not alive) or time.monotonic() > deadline:
                raise StartupError(f"The embedded PostgreSQL did not start: {self.log} says what to fix.")
            if not alive:
                self._start()
                started = True
            time.sleep(0.02)

    def _check_owner(self) -> None:
        """Root would take the files over, and their owner could no longer start the server."""
        if programs.is_root() and self.cluster.exists():
            owner = self.cluster.stat().st_uid
            if owner not in {0, programs.SERVER_UID, programs.initdb_uid()}:
                raise StartupError(
                    f"{self.cluster} belongs to user {owner}: run as that user, or `chown -R root` it."
                )

    def _check_version(self) -> None:
        found = (self.cluster / "PG_VERSION").read_text().strip()
        if found != programs.MAJOR_VERSION:
            raise StartupError(
                f"{self.cluster} holds data of PostgreSQL {found}, not {programs.MAJOR_VERSION}: run "
                "`backup` with the release that wrote it, move that folder away, and `restore` with this one."
            )

    def _create_cluster(self, server_lock: int) -> None:
        # Built aside and then moved, so that an interrupted first start leaves no half-made cluster.
        draft = self.data_dir / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        (draft / "cluster").mkdir(mode=0o700, parents=True)
        draft.chmod(0o700)
        (draft / "password").write_text(self.password)
        uid = programs.initdb_uid()
        with programs.handed_over(draft, uid) as (path, descriptor), self.log.open("ab") as log:
            initdb = programs.start(
                "initdb",
                f"--pgdata={path}/cluster",
                f"--pwfile={path}/password",
                f"--username={USER}",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--locale-provider=builtin",
                "--builtin-locale=C.UTF-8",
                "--no-instructions",
                uid=uid,
                pass_fds=(server_lock, descriptor),
                stdout=log,
            )
            if initdb.wait():
                raise StartupError(
                    f"The embedded database could not be created: {self.log} says what to fix."
                )
        (draft / "cluster").rename(self.cluster)
        shutil.rmtree(draft)

    def _start(self) -> None:
        with (
            self._lock("server") as server,
            programs.handed_over(self.cluster, programs.SERVER_UID) as (path, descriptor),
            self.log.open("ab") as log,
        ):
            fcntl.flock(server, fcntl.LOCK_EX)
            # The lock proves these stale, though the process id in them may be in use again.
            for name in ("postmaster.pid", f".s.PGSQL.{PORT}.lock"):
                (self.cluster / name).unlink(missing_ok=True)
            options = [f"--{name}={value}" for name, value in CONFIGURATION.items()]
            self._process = programs.start(
                "postgres",
                "-D",
                path,
                *options,
                uid=programs.SERVER_UID,
                pass_fds=(server, descriptor),
                stdout=log,
            )

    def _start_watcher(self) -> None:
        subprocess.run(
            [sys.executable, "-I", "-S", "-c", _WATCHER, self.data_dir, *map(os.path.abspath, sys.path)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            check=True,
        )

    def _stop(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._is_alive() and time.monotonic() < deadline:
            # A server that is only just starting has not written its id yet.
            with suppress(FileNotFoundError, IndexError, ProcessLookupError):
                os.kill(int((self.cluster / "postmaster.pid").read_text().split()[0]), signal.SIGINT)
            time.sleep(0.02)
        if self._process:
            self._process.wait(PATIENCE_SECONDS)
        if self.host != self.cluster:
            self.host.unlink(missing_ok=True)

    def _link_socket_folder(self) -> None:
        link = self.host
        if link == self.cluster:
            return
        link.parent.mkdir(mode=0o700, exist_ok=True)
        status = link.parent.lstat()
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise StartupError(
                f"{link.parent} is not private to this user: "
                "remove it, or choose a shorter MEMORY_CONSOLE_DATA_DIR."
            )
        with suppress(FileExistsError):
            link.symlink_to(self.cluster)
