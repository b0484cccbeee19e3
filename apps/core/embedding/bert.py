"""Builds an 8-bit ONNX graph from a BERT model that is published only as safetensors."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper
from safetensors import safe_open

from apps.core.embedding.files import read_config, unusable

DATA_FILE = "weights.bin"
FUSED = "com.microsoft"
ROWS_PER_STEP = 4096
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits, which larger weights would overflow.
MATRIX_LEVELS = 63
TABLE_LEVELS = 127


def convert(weights: Path, target: Path) -> None:
    """Write the graph to `target`, and its tensors to a file beside it that processes map and share."""
    config = read_config(weights.with_name("config.json"))
    kind = (
        config.get("model_type"),
        config.get("hidden_act"),
        config.get("position_embedding_type", "absolute"),
    )
    if kind != ("bert", "gelu", "absolute"):
        raise unusable("has no ONNX file and is not a plain BERT model")
    with safe_open(weights, "numpy") as source, target.with_name(DATA_FILE).open("wb") as data:
        onnx.save(_Builder(config, source, data).model(), target)


def _quantise(rows: NDArray[Any], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    rows = rows.astype(np.float32)
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / levels
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class _Builder:
    """Each method adds nodes or tensors, and returns the name of its result."""

    def __init__(self, config: dict[str, Any], source: Any, data: BinaryIO) -> None:
        self.config = config
        self.source = source
        self.data = data
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states = [self.embeddings("input_ids")]
        for layer in range(self.config["num_hidden_layers"]):
            states.append(self.layer(f"encoder.layer.{layer}", states[-1]))
        ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
        shape = ["texts", "tokens", self.config["hidden_size"]]
        # Two thirds of the way up, a token's state still tells of that token; at the top, of the whole text.
        shown = states[-1], states[self.config["num_hidden_layers"] * 2 // 3]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in shown]
        return helper.make_model(
            helper.make_graph(self.nodes, "bert", [ids], outputs, self.tensors),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )

    def embeddings(self, ids: str) -> str:
        table = self.source.get_slice("embeddings.word_embeddings.weight")
        size = table.get_shape()[0]
        steps = [
            _quantise(table[start : min(start + ROWS_PER_STEP, size)], TABLE_LEVELS)
            for start in range(0, size, ROWS_PER_STEP)
        ]
        rows, scales = (self.tensor(np.concatenate(parts)) for parts in zip(*steps, strict=True))
        words = self.node(
            "Mul",
            self.node("Cast", self.node("Gather", rows, ids), to=TensorProto.FLOAT),
            self.node("Unsqueeze", self.node("Gather", scales, ids), self.integers(2)),
        )
        first_segment = self.read("embeddings.token_type_embeddings.weight")[0]
        positions = self.tensor(self.read("embeddings.position_embeddings.weight") + first_segment)
        used = self.node("Slice", positions, self.integers(0), self.node("Shape", ids, start=1))
        return self.norm("embeddings", words, used)

    def layer(self, name: str, states: str) -> str:
        attended = self.dense(self.attention(name, states), f"{name}.attention.output.dense")
        states = self.norm(f"{name}.attention.output", attended, states)
        wide = self.node("Gelu", self.dense(states, f"{name}.intermediate.dense"), domain=FUSED)
        return self.norm(f"{name}.output", self.dense(wide, f"{name}.output.dense"), states)

    def attention(self, name: str, states: str) -> str:
        # No mask: only texts of one length run together.
        parts = [self.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        return self.node(
            "MultiHeadAttention", *parts, domain=FUSED, num_heads=self.config["num_attention_heads"]
        )

    def dense(self, states: str, name: str) -> str:
        matrix, scales = _quantise(self.read(f"{name}.weight"), MATRIX_LEVELS)
        inputs = self.tensor(matrix.T), self.tensor(scales), "", self.tensor(self.read(f"{name}.bias"))
        return self.node("DynamicQuantizeMatMul", states, *inputs, domain=FUSED)

    def norm(self, name: str, states: str, residual: str) -> str:
        scale, bias = (self.tensor(self.read(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        total = self.node("Add", states, residual)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self.config["layer_norm_eps"])

    def read(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.source.get_tensor(name), dtype=np.float32)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def integers(self, *values: int) -> str:
        return self.node("Constant", value_ints=values)

    def tensor(self, array: NDArray[Any]) -> str:
        tensor = TensorProto(
            name=f"tensor{len(self.tensors)}",
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        self.data.write(bytes(-self.data.tell() % 64))
        for key, value in ("location", DATA_FILE), ("offset", self.data.tell()), ("length", array.nbytes):
            tensor.external_data.add(key=key, value=str(value))
        self.data.write(np.ascontiguousarray(array).data)
        self.tensors.append(tensor)
        return str(tensor.name)
