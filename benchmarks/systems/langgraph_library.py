"""LangGraph's PostgreSQL store in process, with exact search."""

from uuid import uuid4

import psycopg
from langgraph.store.base import PutOp
from langgraph.store.postgres import PostgresStore
from psycopg.rows import dict_row

from apps.core.embedding import Embedder
from benchmarks.systems import TOP, Record, copy_rows, full_text

BATCH = 1_000


class Peer:
    def __init__(self, database_url: str, model: Embedder) -> None:
        self._database = psycopg.connect(database_url, autocommit=True)
        index = {
            "dims": model.dimensions,
            "embed": lambda texts: model.embed(texts).tolist(),
            "fields": ["text"],
            "ann_index_config": {"kind": "flat"},
        }
        # Connected as its own `from_conn_string` does.
        connection = psycopg.connect(database_url, autocommit=True, prepare_threshold=0, row_factory=dict_row)
        self._store = PostgresStore(connection, index=index)
        self._store.setup()

    def load(self, subject: str, records: list[Record]) -> None:
        puts = [
            PutOp((subject,), str(place), {"text": full_text(record), "place": place})
            for place, record in enumerate(records)
        ]
        for start in range(0, len(puts), BATCH):
            self._store.batch(puts[start : start + BATCH])

    def add(self, subject: str, record: Record) -> None:
        self._store.put((subject,), uuid4().hex, {"text": full_text(record), "place": -1})

    def search(self, subject: str, query: str, now: str | None) -> list[int]:
        return [item.value["place"] for item in self._store.search((subject,), query=query, limit=TOP)]

    def erase(self, subject: str) -> None:
        stored = self._store.search((subject,), limit=1_000_000)
        self._store.batch([PutOp(item.namespace, item.key, None) for item in stored])

    def clone(self, subject: str, copies: list[str]) -> None:
        for table in ("store", "store_vectors"):
            copy_rows(self._database, table, "prefix", subject, copies, prefix="copy")
