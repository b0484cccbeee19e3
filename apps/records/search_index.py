"""A subject's vectors, terms and filter columns as arrays, for exact search. It holds none of their text."""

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

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

_POSTGRES_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)
MICROSECONDS_A_DAY = 86_400_000_000
_MAX_BLOCKS = 8
# A look-up turns PostgreSQL's big-endian half floats into floats several times faster than numpy's cast.
_FLOAT_OF_HALF = np.arange(1 << 16, dtype=np.uint16).view(">f2").astype(np.float32)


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

    def __init__(self, name: str, label: Label, own_columns: list[tuple[str, str, str]], where: str) -> None:
        columns = [
            ("id", "V16", "uuid_send(id)"),
            ("observed", ">i8", "timestamptz_send(observed_at)"),
            ("expires", ">i8", "timestamptz_send(expires_at)"),
            ("mentions_from", ">i4", "date_send(coalesce(mentions_from, 'infinity'))"),
            ("mentions_until", ">i4", "date_send(coalesce(mentions_until, '-infinity'))"),
            ("term_bytes", ">i4", "int4send(octet_length(terms))"),
            ("embedded_by", ">i4", "int4send(embedded_by)"),
            *own_columns,
        ]
        self.name = name
        self.record = np.dtype([(column, kind) for column, kind, _ in columns])
        self.statement = f"""
            SELECT string_agg({" || ".join(source for _, _, source in columns)}, ''),
                   string_agg({" || chr(31) || ".join(label)}, chr(30)),
                   string_agg(terms, ''),
                   string_agg(halfvec_send(embedding), '') FILTER (WHERE embedded_by = %s)
            FROM {name} WHERE subject_id = %s AND revision > %s AND {where}"""


MEMORIES = Table(
    "records_memory",
    Label("status", "layer", "category", "scope", "source_kind", "confirmed::text", "''"),
    [
        ("valid_until", ">i8", "timestamptz_send(coalesce(valid_until, 'infinity'))"),
        ("weight", ">f4", "float4send((importance * confidence)::real)"),
    ],
    "status <> 'revoked'",
)
TURNS = Table(
    "records_turn",
    Label("'active'", "'turns'", "'conversation'", "scope", "role", "'false'", "speaker"),
    [("thread", ">i4", "int4send(hashtext(conversation))"), ("position", ">i4", "int4send(position)")],
    "true",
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

    def id_at(self, position: int) -> UUID:
        return UUID(bytes=self.columns["id"][position].tobytes())

    def cosines(self, vectors: Vectors) -> Vectors:
        """A row of similarities for each of the index's rows."""
        return np.concatenate([block @ vectors.T for block in self.blocks])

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

    def with_changes(self, changed: "SearchIndex") -> "SearchIndex":
        if not len(changed):
            return self
        labels = {label: number for number, label in enumerate(self.labels)}
        renumbered = np.array([labels.setdefault(label, len(labels)) for label in changed.labels])
        blocks = (*self.blocks, *changed.blocks)
        if len(blocks) > _MAX_BLOCKS:
            # Leave the large first block alone until the others together outgrow it.
            kept = 1 if 2 * len(blocks[0]) > len(self) else 0
            blocks = (*blocks[:kept], np.concatenate(blocks[kept:]))
        still_current = self.current & ~np.isin(self._random_bits(), changed._random_bits())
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

    def _random_bits(self) -> NDArray[np.uint64]:
        return self.columns["id"].view(np.uint64)[1::2]


def read_rows(table: Table, subject_id: UUID, after_revision: int) -> SearchIndex:
    model = model_number()
    packed, label_text, terms, halves = sql.row(table.statement, [model, subject_id, after_revision])
    records = np.frombuffer(packed or b"", table.record)
    columns = {
        name: records[name].astype(records[name].dtype.newbyteorder("=")) for name in table.record.names or ()
    }
    numbers: dict[str, int] = {}
    texts = label_text.split("\x1e") if label_text else []
    label_of = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.intp)
    return SearchIndex(
        columns=columns,
        current=np.ones(len(records), bool),
        labels=tuple(Label(*text.split("\x1f")) for text in numbers),
        label_of=label_of,
        terms=np.frombuffer(terms or b"", TERM_TYPE),
        term_rows=np.arange(len(records), dtype=np.int32).repeat(
            columns.pop("term_bytes") // TERM_TYPE.itemsize
        ),
        blocks=(_vectors(halves or b"", columns["embedded_by"] == model),),
    )


def _vectors(halves: bytes, by_this_model: Mask) -> Vectors:
    """A row that another model embedded gets zeros: it is found by its words until it is embedded again."""
    dimensions = embedder().dimensions
    header = 2  # halfvec_send starts with the length and an unused word
    found = _FLOAT_OF_HALF.take(np.frombuffer(halves, np.uint16), mode="clip").reshape(
        -1, header + dimensions
    )
    if by_this_model.all():
        return found[:, header:]
    vectors = np.zeros((len(by_this_model), dimensions), np.float32)
    vectors[by_this_model] = found[:, header:]
    return vectors
