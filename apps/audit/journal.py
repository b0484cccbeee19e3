"""The append-only files of JSON lines that are kept outside the database, and the node that keeps them."""

import fcntl
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from uuid import UUID, uuid4

import orjson
from django.conf import settings

from apps.audit.chain.models import Node

_BLOCK = 4096


class Journal:
    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def path(self) -> Path:
        return Path(settings.AUDIT_DIR) / self.name

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def read(self, offset: int = 0) -> Iterator[tuple[int, Any]]:
        """Each whole line's offset and value. The value of a damaged line is None."""
        if self.path.exists():
            with self.path.open("rb") as file:
                file.seek(offset)
                for line in file:
                    if line.endswith(b"\n"):
                        yield offset, _parsed(line)
                    offset += len(line)

    def last(self) -> Any:
        if not self.path.exists():
            return None
        with self.path.open("rb") as file:
            end = _line_start(file, file.seek(0, os.SEEK_END))
            file.seek(_line_start(file, end - 1))
            return _parsed(file.readline()) if end else None

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Writers take turns, also across nodes that share the folder."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self.path.with_suffix(".lock"), "ab", opener=private) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def append(self, values: Iterable[Mapping[str, Any]]) -> None:
        """Returns once they are on disk. Call it inside `locked`."""
        with open(self.path, "a+b", opener=private) as file:
            size = file.seek(0, os.SEEK_END)
            # Half a line, left by a crash, was never acknowledged, and will be copied again.
            if (whole := _line_start(file, size)) < size:
                file.truncate(whole)
            file.writelines(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE) for value in values)
            file.flush()
            os.fsync(file.fileno())
        if not size:
            sync(self.path.parent)

    def replace(self, values: Iterable[Mapping[str, Any]]) -> None:
        """Call it inside `locked`."""
        draft = Journal(f"{self.name}.new")
        draft.path.unlink(missing_ok=True)
        draft.append(values)
        draft.path.replace(self.path)
        sync(self.path.parent)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def this_node() -> Node:
    """Its id lies outside the audit folder, which may be shared, and must outlast that folder's loss."""
    path = Path(settings.DATA_DIR) / "node-id"
    with open(path, "a+", opener=private) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not file.seek(0, os.SEEK_END):
            file.write(str(uuid4()))
        file.seek(0)
        return Node.objects.get_or_create(id=UUID(file.read().strip()))[0]


def _line_start(file: BinaryIO, end: int) -> int:
    """The offset after the last line break before `end`."""
    while end > 0:
        start = file.seek(max(0, end - _BLOCK))
        if (found := file.read(end - start).rfind(b"\n")) >= 0:
            return start + found + 1
        end = start
    return 0


def _parsed(line: bytes) -> Any:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None
