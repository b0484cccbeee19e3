"""The ONNX graph that a model's weights run as. A second output, if there is one, holds inner states."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from huggingface_hub import cached_assets_path

GRAPH_VERSION = 2  # Raise it when the same weights get a different graph.
# The tensor two thirds of the way up, in each published graph that screening reads.
INNER_STATES = {"Xenova/all-MiniLM-L6-v2": "/encoder/layer.3/output/LayerNorm/Add_1_output_0"}


def graph_of(name: str, weights: Path) -> Path:
    if weights.suffix != ".onnx":
        return _built_once(weights, _convert)
    if name in INNER_STATES:
        return _built_once(weights, partial(_add_output, INNER_STATES[name]))
    return weights


def _convert(weights: Path, target: Path) -> None:
    from apps.core.embedding.bert import convert  # onnx is large, and needed this once.

    convert(weights, target)


def _add_output(tensor: str, weights: Path, target: Path) -> None:
    import onnx

    model = onnx.load(weights)
    model.graph.output.append(onnx.helper.make_tensor_value_info(tensor, onnx.TensorProto.FLOAT, None))
    onnx.save(model, target)


def _built_once(weights: Path, build: Callable[[Path, Path], None]) -> Path:
    """By the first process that needs it."""
    status = weights.stat()
    identity = f"{GRAPH_VERSION} {weights.resolve()} {status.st_size} {status.st_mtime_ns}"
    cache = cached_assets_path("memory-console", "graphs")
    graph = cache / hashlib.sha256(identity.encode()).hexdigest()[:16] / "model.onnx"
    if graph.is_file():
        return graph
    with FileLock(cache / "build.lock"), TemporaryDirectory(dir=cache) as scratch:
        if not graph.is_file():
            built = Path(scratch, "graph")
            built.mkdir()
            build(weights, built / graph.name)
            built.rename(graph.parent)
    return graph
