"""mem0 in process: no LLM, spaCy on, exact search, and an index on its user id."""

import tempfile

import psycopg
import spacy
from mem0 import Memory

from apps.core.embedding import Embedder
from benchmarks.systems import TOP, Record, copy_rows, full_text


class _Embeddings:
    def __init__(self, model: Embedder) -> None:
        self._model = model

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return self._model.embed(texts).tolist()


class Peer:
    def __init__(self, database_url: str, model: Embedder) -> None:
        if not spacy.util.is_package("en_core_web_sm"):
            raise SystemExit("mem0 is at its best with spaCy's en_core_web_sm, which is not installed.")
        self._folder = tempfile.TemporaryDirectory()
        # It insists on these two clients. Neither is ever called.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"connection_string": database_url, "embedding_model_dims": model.dimensions, "hnsw": False}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": {**store, "collection_name": "mem0"}},
                "embedder": unused,
                "llm": unused,
                "history_db_path": f"{self._folder.name}/history.db",
            }
        )
        self._memory.embedding_model = _Embeddings(model)
        self._memory.vector_store.create_col()
        self._database = psycopg.connect(database_url, autocommit=True)
        self._database.execute("CREATE INDEX ON mem0 ((payload->>'user_id'))")

    def load(self, subject: str, records: list[Record]) -> None:
        messages = [
            {"role": "user", "content": full_text(record), "name": str(place)}
            for place, record in enumerate(records)
        ]
        self._memory.add(messages, user_id=subject, infer=False)

    def add(self, subject: str, record: Record) -> None:
        self.load(subject, [record])

    def search(self, subject: str, query: str, now: str | None) -> list[int]:
        found = self._memory.search(query, top_k=TOP, filters={"user_id": subject})
        return [int(result["actor_id"]) for result in found["results"]]

    def erase(self, subject: str) -> None:
        self._memory.delete_all(user_id=subject)

    def clone(self, subject: str, copies: list[str]) -> None:
        payload = "payload || jsonb_build_object('user_id', copy)"
        copy_rows(
            self._database,
            "mem0",
            "payload->>'user_id'",
            subject,
            copies,
            id="gen_random_uuid()",
            payload=payload,
        )
