"""Keeps a request's body out of memory until a view asks for it, which it does after authentication."""

from io import BytesIO, RawIOBase
from typing import BinaryIO

from django.conf import settings
from django.core.exceptions import RequestDataTooBig

PIECE = 32 * 1024


class UnmeasuredBody(RawIOBase):
    """A body sent in chunks. `longest` is its length if it is short, and otherwise the limit."""

    def __init__(self, stream: BinaryIO) -> None:
        start = stream.read(PIECE)
        self._start, self._stream = BytesIO(start), stream
        self.longest = self._left = len(start) if len(start) < PIECE else settings.DATA_UPLOAD_MAX_MEMORY_SIZE

    def read(self, size: int = -1, /) -> bytes:
        size = self._left if size < 0 else min(size, self._left)
        data = self._start.read(size)
        if len(data) < size:
            data += self._stream.read(size - len(data))
        self._left -= len(data)
        if not self._left and self._stream.read(1):
            raise RequestDataTooBig
        return data


def skip_rest(stream: BinaryIO) -> None:
    """granian drops a connection whose request was not read to the end, and with it the answer."""
    for _ in range(2 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE // PIECE):
        if len(stream.read(PIECE)) < PIECE:
            return
