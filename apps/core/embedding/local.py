"""A sentence-embedding model on the CPU."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from apps.core.embedding.files import locate, read_config, unusable
from apps.core.embedding.graphs import graph_of
from apps.core.embedding.tokens import load_tokenizer
from apps.core.embedding.vectors import Vectors, unit_rows
from apps.core.errors import Unavailable

MAX_TOKENS = 256
THREADS = min(4, os.cpu_count() or 1)
# Below this, starting threads costs more than it saves.
TEXTS_FOR_THREADS = 8


def load_model(name: str) -> LocalModel:
    folder, weights = locate(name)
    try:
        return LocalModel(name, folder, graph_of(name, weights))
    except Unavailable:
        raise
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise Unavailable(
            f"The embedding model {name} could not be loaded: replace its missing or damaged files, "
            "or set MEMORY_CONSOLE_EMBEDDING_MODEL to another model."
        ) from error


class LocalModel:
    def __init__(self, name: str, folder: Path, graph: Path) -> None:
        self.name = name
        self._first_token_only = _pools_first_token(folder)
        trained_on = read_config(folder / "sentence_bert_config.json").get("max_seq_length") or MAX_TOKENS
        self._tokenize = load_tokenizer(folder, min(trained_on, MAX_TOKENS))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # an arena never gives back what its busiest moment took
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]
        # Also proves that the graph runs, before any user's text reaches it.
        self.dimensions = int(unit_rows(self._run("size", 1)[0][None]).shape[1])

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._stacked(_each(lambda text: self._run(text, 1)[0], texts))

    def read[T](self, texts: Sequence[str], digest: Callable[[Vectors], T]) -> tuple[Vectors, list[T]]:
        """The vectors, and what `digest` makes of each text's inner states, which have a row a token."""

        def read_one(text: str) -> tuple[Vectors, T]:
            pooled, inner = self._run(text, 2)
            return pooled, digest(inner)

        results = _each(read_one, texts)
        return self._stacked([pooled for pooled, _ in results]), [digested for _, digested in results]

    def _run(self, text: str, outputs: int) -> list[Vectors]:
        # One text a run. The model is quantised as it runs, so neighbours in a run would shift a text's
        # vector, and a batch could get other verdicts than its texts would one by one.
        ids = np.array([self._tokenize(text)], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = {name: known[name] for name in self._inputs}
        states, *inner = (batch[0] for batch in self._session.run(self._outputs[:outputs], inputs))
        return [states[0] if self._first_token_only else states.mean(axis=0), *inner]

    def _stacked(self, pooled: list[Vectors]) -> Vectors:
        return unit_rows(np.array(pooled, np.float32).reshape(len(pooled), self.dimensions))


def _each[T](work: Callable[[str], T], texts: Sequence[str]) -> list[T]:
    if len(texts) < TEXTS_FOR_THREADS:
        return list(map(work, texts))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, texts))


def _pools_first_token(folder: Path) -> bool:
    steps = {module["type"].rpartition(".")[2] for module in read_config(folder / "modules.json")}
    if steps - {"Transformer", "Pooling", "Normalize"}:
        raise unusable("has layers after its pooling, which only an endpoint can run")
    config = read_config(folder / "1_Pooling/config.json")
    # sentence-transformers has written both {"pooling_mode": "cls"} and {"pooling_mode_cls_token": true}.
    modes = [
        chosen if key == "pooling_mode" else key.removeprefix("pooling_mode_")
        for key, chosen in config.items()
        if key.startswith("pooling_mode") and chosen
    ]
    if modes not in ([], ["mean"], ["mean_tokens"], ["cls"], ["cls_token"]):
        raise unusable("pools by neither mean nor CLS token")
    return modes in (["cls"], ["cls_token"])
