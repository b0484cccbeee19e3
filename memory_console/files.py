"""The data folder's secrets and locks."""

import fcntl
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memory_console.errors import StartupError


def stored_secret(path: Path) -> str:
    """Reads a secret, which the first caller generates. Simultaneous callers all get the same one."""
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(48))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        return path.read_text().strip()
    except OSError as error:
        raise StartupError(
            f"Cannot use the data folder {path.parent} ({error.strerror}): "
            "set MEMORY_CONSOLE_DATA_DIR to a folder that this user owns."
        ) from error


@contextmanager
def lock_file(path: Path) -> Iterator[int]:
    """A descriptor to call flock on. The kernel releases the lock however its holders end."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
