"""A subject's vectors, terms and filter columns as arrays, for exact search. It holds none of their text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from apps.core import sql
from apps.core.embedding import Vectors, embedder
from apps.records.search_data import TERM_TYPE, model_number

type Positions = NDArray[np.intp]
type Mask = NDArray[np.bool_]

_POSTGRES_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
MICROSECONDS_A_DAY = 86_400_000_000
_MAX_BLOCKS = 8
_ROWS_IN_A_CHUNK = 128


def instant(moment: datetime) -> int:
    """A time as the columns hold it."""
    return (moment - _POSTGRES_EPOCH) // timedelta(microseconds=1)


def day_number(day: date) -> int:
    return (day - _POSTGRES_EPOCH.date()).days


class Label(NamedTuple):
    """The traits that many rows share, so that filters look at each combination once."""

    status: str
    layer: str
    category: str
    scope: str
    source_kind: str
    confirmed: str
    speaker: str


class Table:
    """How a table's rows become columns: each is (name, numpy type, SQL that gives its bytes)."""

    def __init__(
        self,
        name: str,
        label: Label,
        own_columns: list[tuple[str, str, str]],
        where: str = "true",
        owner: str = "subject_id",
    ) -> None:
        columns = [
            ("id", "V16", "uuid_send(id)"),
            ("observed", ">i8", "timestamptz_send(observed_at)"),
            ("mentions_from", ">i4", "date_send(coalesce(mentions_from, 'infinity'))"),
            ("mentions_until", ">i4", "date_send(coalesce(mentions_until, '-infinity'))"),
            *own_columns,
        ]
        self.name = name
        self.kinds = {column: np.dtype(kind) for column, kind, _ in columns}
        self.record = np.dtype(list(self.kinds.items()))
        # Row by row: one large aggregate costs the server more in fresh memory than it saves us in objects.
        self.statement = f"""
            SELECT {" || ".join(source for _, _, source in columns)}, concat_ws(chr(31), {", ".join(label)}),
                   terms, CASE WHEN embedded_by = %s THEN embedding END
            FROM {name} WHERE {owner} = %s AND revision > %s AND {where}"""


_EXPIRES = ("expires", ">i8", "timestamptz_send(expires_at)")
MEMORIES = Table(
    "records_memory",
    Label("status", "layer", "category", "scope", "source_kind", "confirmed::text", "''"),
    [
        _EXPIRES,
        ("valid_until", ">i8", "timestamptz_send(coalesce(valid_until, 'infinity'))"),
        ("weight", ">f4", "float4send((importance * confidence)::real)"),
    ],
    "status <> 'revoked'",
)
TURNS = Table(
    "records_turn",
    Label("'active'", "'turns'", "'conversation'", "scope", "role", "'false'", "speaker"),
    [
        _EXPIRES,
        ("thread", ">i4", "int4send(hashtext(conversation))"),
        ("position", ">i4", "int4send(position)"),
    ],
)


@dataclass(frozen=True)
class SearchIndex:
    """Never altered, so threads share it. A row that changed is added again, and its old place masked."""

    columns: dict[str, NDArray[Any]]
    current: Mask
    labels: tuple[Label, ...]
    label_of: Positions
    terms: NDArray[np.uint32]
    term_rows: NDArray[np.int32]
    blocks: tuple[Vectors, ...]

    def __len__(self) -> int:
        return len(self.current)

    def ids_at(self, rows: Positions) -> list[UUID]:
        return [UUID(bytes=each) for each in self.columns["id"][rows].tolist()]

    def has_id(self, packed_ids: bytes) -> Mask:
        """Compares the random halves of the ids, which is several times quicker and as good."""
        own, wanted = self.columns["id"].view(np.uint64), np.frombuffer(packed_ids, np.uint64)
        return np.isin(own[1::2], wanted[1::2])

    def cosines(self, vectors: Vectors) -> Vectors:
        """A row of similarities for each of the index's rows."""
        first, *later = [block @ vectors.T for block in self.blocks]
        return np.concatenate([first, *later]) if later else first

    def vectors_at(self, rows: Positions) -> Vectors:
        first, *later = self.blocks
        if not later:
            return first[rows]
        found, start = np.empty((len(rows), first.shape[1]), np.float32), 0
        for block in self.blocks:
            inside = (rows >= start) & (rows < start + len(block))
            found[inside] = block[rows[inside] - start]
            start += len(block)
        return found

    @cached_property
    def neighbours(self) -> dict[int, Positions]:
        """By offset: for each turn, the row of the turn that many places on in its conversation, or -1."""
        places = self.columns["thread"].astype(np.int64) << 32 | self.columns["position"]
        order = np.lexsort((~self.current, places))
        by_offset = {}
        for offset in (-2, -1, 1, 2):
            found = order[np.searchsorted(places, places + offset, sorter=order).clip(max=len(order) - 1)]
            by_offset[offset] = np.where(places[found] == places + offset, found, -1)
        return by_offset

    @cached_property
    def size_in_bytes(self) -> int:
        arrays = [*self.columns.values(), *self.blocks, self.label_of, self.terms, self.term_rows]
        return sum(array.nbytes for array in arrays) + 4_096

    def with_changes(self, changed: SearchIndex) -> SearchIndex:
        if not len(changed):
            return self
        labels = {label: number for number, label in enumerate(self.labels)}
        renumbered = np.array([labels.setdefault(label, len(labels)) for label in changed.labels])
        blocks = (*self.blocks, *changed.blocks)
        if len(blocks) > _MAX_BLOCKS:
            # Leave the large first block alone until the others together outgrow it.
            kept = 1 if 2 * len(blocks[0]) > len(self) else 0
            blocks = (*blocks[:kept], np.concatenate(blocks[kept:]))
        still_current = self.current & ~self.has_id(changed.columns["id"].tobytes())
        return replace(
            self,
            columns={
                name: np.concatenate([old, changed.columns[name]]) for name, old in self.columns.items()
            },
            current=np.concatenate([still_current, changed.current]),
            labels=tuple(labels),
            label_of=np.concatenate([self.label_of, renumbered[changed.label_of]]),
            terms=np.concatenate([self.terms, changed.terms]),
            term_rows=np.concatenate([self.term_rows, changed.term_rows + len(self)]),
            blocks=blocks,
        )


def read_rows(table: Table, owner_id: UUID, after_revision: int) -> SearchIndex:
    width = embedder().dimensions
    found: list[tuple[bytes, str, bytes]] = []
    floats = bytearray()
    # Vectors are most of the work, and each chunk's are unpacked while the server prepares the next.
    for chunk in sql.chunks(table.statement, [model_number(), owner_id, after_revision], _ROWS_IN_A_CHUNK):
        floats += _vectors([row[3] for row in chunk], width).data
        found += [row[:3] for row in chunk]
    packed, label_texts, terms = zip(*found, strict=True) if found else ((), (), ())
    records = np.frombuffer(b"".join(packed), table.record)
    columns = {name: records[name].astype(kind.newbyteorder("=")) for name, kind in table.kinds.items()}
    numbers = {text: number for number, text in enumerate(dict.fromkeys(label_texts))}
    term_counts = np.fromiter(map(len, terms), np.intp, len(found)) // TERM_TYPE.itemsize
    return SearchIndex(
        columns=columns,
        current=np.ones(len(found), bool),
        labels=tuple(Label(*text.split("\x1f")) for text in numbers),
        label_of=np.fromiter(map(numbers.__getitem__, label_texts), np.intp, len(found)),
        terms=np.frombuffer(b"".join(terms), TERM_TYPE),
        term_rows=np.arange(len(found), dtype=np.int32).repeat(term_counts),
        blocks=(np.frombuffer(floats, np.float32).reshape(-1, width),),
    )


def _vectors(sent: Sequence[bytes | None], dimensions: int) -> Vectors:
    """A row that another model embedded gets zeros: it is found by its words until it is embedded again."""
    header = 2  # a halfvec in binary starts with the length and an unused word
    width = header + dimensions
    zeros = bytes(2 * width)
    halves = np.frombuffer(b"".join([vector or zeros for vector in sent]), ">i2").reshape(-1, width)
    # numpy's own cast is four times slower. Line the sign, exponent and fraction up with a float's, then
    # make up for the exponent's other bias.
    bits = halves[:, header:].astype(np.int32)
    bits <<= 13
    bits &= ~0x7000_0000
    vectors = bits.view(np.float32)
    vectors *= 2.0**112
    return vectors
