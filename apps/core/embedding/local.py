"""A sentence-embedding model on the CPU."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from filelock import FileLock
from huggingface_hub import cached_assets_path

from apps.core.embedding.files import locate, read_config, unusable
from apps.core.embedding.tokens import load_tokenizer
from apps.core.embedding.vectors import Vectors, unit_rows
from apps.core.errors import Unavailable

MAX_TOKENS = 256
THREADS = min(4, os.cpu_count() or 1)
# Below this, starting threads costs more than it saves.
TEXTS_FOR_THREADS = 8
GRAPH_VERSION = 1  # Raise it when bert.py builds a different graph.


def load_model(name: str) -> "LocalModel":
    folder, weights = locate(name)
    try:
        return LocalModel(name, folder, weights if weights.suffix == ".onnx" else _converted(weights))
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
        self._output = self._session.get_outputs()[0].name
        # Also proves that the graph runs, before any user's text reaches it.
        self.dimensions = int(unit_rows(self._pooled("size")[None]).shape[1])

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One text a run. The model is quantised as it runs, so neighbours in a run would shift a text's
        # vector, and a batch could get other verdicts than its texts would one by one.
        if len(texts) < TEXTS_FOR_THREADS:
            pooled = list(map(self._pooled, texts))
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                pooled = list(pool.map(self._pooled, texts))
        return unit_rows(np.array(pooled, np.float32).reshape(len(texts), self.dimensions))

    def _pooled(self, text: str) -> Vectors:
        ids = np.array([self._tokenize(text)], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run([self._output], {name: known[name] for name in self._inputs})[0][
            0
        ]
        return states[0] if self._first_token_only else np.asarray(states.mean(axis=0))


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


def _converted(weights: Path) -> Path:
    """The graph for a safetensors file, built by the first process that needs it."""
    status = weights.stat()
    identity = f"{GRAPH_VERSION} {weights.resolve()} {status.st_size} {status.st_mtime_ns}"
    cache = cached_assets_path("memory-console", "graphs")
    graph = cache / hashlib.sha256(identity.encode()).hexdigest()[:16] / "model.onnx"
    if graph.is_file():
        return graph
    from apps.core.embedding.bert import convert  # onnx is large, and needed this once.

    with FileLock(cache / "build.lock"), TemporaryDirectory(dir=cache) as scratch:
        if not graph.is_file():
            built = Path(scratch, "graph")
            built.mkdir()
            convert(weights, built / graph.name)
            built.rename(graph.parent)
    return graph
