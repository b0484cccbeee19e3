"""A sentence-embedding model on the CPU."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 256
TOKENS_PER_RUN = 512


def _model_file(name: str, filename: str) -> str:
    # Asking the hub about a file that we already have would phone out at every start.
    cached = try_to_load_from_cache(name, filename)
    return cached if isinstance(cached, str) else hf_hub_download(name, filename)


class LocalModel:
    def __init__(self, name: str) -> None:
        self.name = name
        self._tokenizer = Tokenizer.from_file(_model_file(name, "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _model_file(name, "onnx/model_quantized.onnx"), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch(
            texts, encode_special_tokens=True, padding=None, truncation=Truncation(max_length=MAX_TOKENS)
        )
        tokens = [encoding.ids for encoding in encodings]
        # Texts of one length run together, so that no time goes into padding.
        order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        pooled = []
        for length, group in groupby(order, key=lambda row: len(tokens[row])):
            ids = np.array([tokens[row] for row in group], dtype=np.int64)
            step = max(1, TOKENS_PER_RUN // length)
            pooled += [self._mean_state(ids[start : start + step]) for start in range(0, len(ids), step)]
        vectors = np.concatenate(pooled)[np.argsort(order)]
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32, copy=False)

    def _mean_state(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: NDArray[np.float32] = self._session.run(None, inputs)[0]
        return np.asarray(states.mean(axis=1))
