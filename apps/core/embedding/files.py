"""Finds a model's files, in a folder or on the Hugging Face hub."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_cached_repo_tree, list_repo_files, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

from apps.core.errors import Unavailable

# Best first: 8-bit graphs as Transformers.js and sentence-transformers name them, then full precision.
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "model_quantized.onnx",
    "onnx/model.onnx",
    "model.onnx",
    "model.safetensors",
)
# Screening reads this model's inner states, which only the graph that we build puts out.
ALWAYS_CONVERTED = ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",)
SMALL_FILES = (
    "1_Pooling/config.json",
    "config.json",
    "modules.json",
    "sentence_bert_config.json",
    "sentencepiece.bpe.model",
    "tokenizer.json",
)

# A timeout that stands for "never" overflows epoll in the hub's HTTP client, and no download would start.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


def unusable(reason: str) -> Unavailable:
    return Unavailable(f"The embedding model {reason}: set MEMORY_CONSOLE_EMBEDDING_MODEL to another model.")


def locate(name: str) -> tuple[Path, Path]:
    """The model's folder and its weights, downloaded if need be."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder, folder / _best_weights(lambda file: (folder / file).is_file())
    try:
        # Asking the hub about a model that we already have would phone out at every start.
        with suppress(CachedRepoTreeNotFoundError, LocalEntryNotFoundError):
            return _snapshot(name, [file.path for file in get_cached_repo_tree(name)], cached=True)
        return _snapshot(name, list_repo_files(name), cached=False)
    except Unavailable:
        raise
    except Exception as error:
        raise Unavailable(
            f"The embedding model {name} is not a folder and could not be downloaded: check the network, "
            "or set MEMORY_CONSOLE_EMBEDDING_MODEL to a model's hub name or folder."
        ) from error


def read_config(path: Path) -> Any:
    """Most of a model's JSON files are optional."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _best_weights(exists: Callable[[str], bool]) -> str:
    weights = next(filter(exists, WEIGHTS), None)
    if weights is None:
        raise unusable("has neither ONNX nor safetensors weights")
    return weights


def _snapshot(name: str, files: list[str], *, cached: bool) -> tuple[Path, Path]:
    weights = WEIGHTS[-1] if name in ALWAYS_CONVERTED else _best_weights(files.__contains__)
    folder = Path(snapshot_download(name, allow_patterns=[*SMALL_FILES, weights], local_files_only=cached))
    return folder, folder / weights
