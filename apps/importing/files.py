"""Opens a file as text, as often as needed, without holding it in memory or copying it anywhere."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from apps.core.errors import Invalid
from apps.importing.rows import unreadable

MAX_LINE = 1_000_000
MAX_UNPACKED_BYTES = 2**30
MAX_EXPANSION = 200
_BLOCK = 65_536
# Other single-byte encodings cannot be told from Windows-1252 reliably, so they have to be named.
_RECOGNISED = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".md"}


class TextFile:
    def __init__(self, stream: IO[bytes], encoding: str = "", max_unpacked: int = MAX_UNPACKED_BYTES) -> None:
        with _damage_explained():
            zipped = stream.read(4) == b"PK\x03\x04"
            self._stream = _unpacked(stream, max_unpacked) if zipped else stream
            self.encoding = encoding or _encoding_of(self._stream)

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """From the top, with every kind of line end as \\n. One reader at a time."""
        with _damage_explained():
            self._stream.seek(0)
            text = io.TextIOWrapper(self._stream, self.encoding)
            try:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
            finally:
                if not self._stream.closed:
                    text.detach()

    def head(self) -> str:
        with self.text() as text:
            return text.read(_BLOCK)

    def lines(self) -> Iterator[str]:
        with self.text() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    reason = _("Line %(number)d has more than a million characters.")
                    raise unreadable(reason % {"number": number})
                yield line


def not_text() -> Invalid:
    reason = _("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV, JSON or text, in UTF-8.")
    return Invalid("encoding", reason, code="unreadable_file")


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise not_text() from None
    except BadZipFile, zlib.error, EOFError, NotImplementedError:
        raise _damaged_zip() from None


def _damaged_zip() -> Invalid:
    return unreadable(_("The ZIP file is damaged or cut short. Download it again."))


def _encoding_of(stream: IO[bytes]) -> str:
    found = from_bytes(_telling_part(stream), cp_isolation=_RECOGNISED, preemptive_behaviour=False).best()
    if found is None:
        raise not_text()
    return found.encoding


def _telling_part(stream: IO[bytes]) -> bytearray:
    """The first block that is not plain ASCII, up to a point that lies within no character."""
    stream.seek(0)
    blocks = iter(lambda: stream.read(_BLOCK), b"")
    part = bytearray(next((block for block in blocks if not block.isascii()), b""))
    while not part[-2:].isascii() and len(part) < 16 * _BLOCK and (more := stream.read(4)):
        part += more
    return part


def _unpacked(stream: IO[bytes], max_bytes: int) -> IO[bytes]:
    try:
        archive = ZipFile(stream)
        member = _memories_in(archive)
        # zipfile stops at the declared size, but only with these two methods does it unpack bit by bit.
        if member.flag_bits & 1 or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise unreadable(_("The ZIP file has a password or an unusual compression. Unpack it first."))
        if member.file_size > min(max_bytes, max(MAX_LINE, MAX_EXPANSION * member.compress_size)):
            raise unreadable(_("What the ZIP file holds is too large to unpack here."))
        return archive.open(member)
    except ValueError, OSError:  # an offset that leads outside the file
        raise _damaged_zip() from None


def _memories_in(archive: ZipFile) -> ZipInfo:
    paths = {member: PurePosixPath(member.filename.lower()) for member in archive.infolist()}
    if any(path.name in ("[content_types].xml", "mimetype") for path in paths.values()):
        raise unreadable(_("This is a workbook or a document. Save it as CSV or as plain text first."))
    readable = [each for each, path in paths.items() if path.suffix in _SUFFIXES and path.name[0] != "."]
    found = [member for member in readable if paths[member].stem == "memories"] or readable
    if len(found) != 1:
        raise unreadable(
            _("The ZIP file has no single memories.json. Unpack it and choose the file with the memories.")
        )
    return found[0]
