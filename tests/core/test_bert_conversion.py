"""The converted graph against BERT's arithmetic written out in full precision, on a tiny random model."""

import json
import math

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from apps.core.embedding import embed
from apps.core.embedding.files import locate
from apps.core.embedding.local import load_model
from apps.core.embedding.vectors import unit_rows

WIDTH, HEADS, LAYERS = 32, 4, 3
TEXTS = ["Tea", "The dog chased the cat", "The cat chased the dog", "Zebras graze " * 20]
MATRICES = {
    "attention.self.query": (WIDTH, WIDTH),
    "attention.self.key": (WIDTH, WIDTH),
    "attention.self.value": (WIDTH, WIDTH),
    "attention.output.dense": (WIDTH, WIDTH),
    "intermediate.dense": (2 * WIDTH, WIDTH),
    "output.dense": (WIDTH, 2 * WIDTH),
}


def random_weights(seed):
    random = np.random.default_rng(seed)
    tables = {"word": 30522, "position": 512, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(size=(rows, WIDTH))
        for name, rows in tables.items()
    }
    norms = ["embeddings"]
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for name, shape in MATRICES.items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.2, shape)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.2, shape[0])
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.2, WIDTH)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def reference_states(weights, ids, layers):
    def dense(states, name):
        return states @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(states, name):
        standard = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": slice(len(ids)), "token_type": 0}
    states = norm(
        sum(weights[f"embeddings.{name}_embeddings.weight"][rows[name]] for name in rows), "embeddings"
    )
    for layer in (f"encoder.layer.{number}" for number in range(layers)):
        query, key, value = (
            dense(states, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1)
            for part in ("query", "key", "value")
        )
        shares = np.exp(np.einsum("qhd,khd->hqk", query, key) / math.sqrt(WIDTH / HEADS))
        mixed = np.einsum("hqk,khd->qhd", shares / shares.sum(2, keepdims=True), value).reshape(-1, WIDTH)
        states = norm(states + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(states, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        states = norm(states + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return states


@pytest.fixture
def folder(tmp_path, settings, monkeypatch):
    (tmp_path / "tokenizer.json").symlink_to(locate(settings.EMBEDDING_MODEL)[0] / "tokenizer.json")
    sizes = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12, **sizes}
    (tmp_path / "config.json").write_text(json.dumps(config))
    save_file(random_weights(0), tmp_path / "model.safetensors")
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    settings.EMBEDDING_MODEL = str(tmp_path)
    return tmp_path


def states_of_texts(folder, layers):
    tokenizer, weights = Tokenizer.from_file(folder / "tokenizer.json").compile(), random_weights(0)
    return [reference_states(weights, tokenizer.encode(text, padding=None).ids, layers) for text in TEXTS]


def test_a_converted_model_gives_the_vectors_of_the_original(folder):
    expected = unit_rows(np.array([states.mean(0) for states in states_of_texts(folder, LAYERS)]))
    assert np.vecdot(embed(TEXTS), expected).min() > 0.999


def test_it_also_shows_each_token_two_thirds_of_the_way_up(folder):
    vectors, inner = load_model(str(folder)).read(TEXTS, unit_rows)
    expected = unit_rows(np.concatenate(states_of_texts(folder, 2)))
    assert np.vecdot(np.concatenate(inner), expected).min() > 0.99
    assert np.array_equal(vectors, embed(TEXTS))


def test_a_model_is_converted_again_only_when_its_weights_change(folder):
    def graphs():
        return {path: path.stat().st_mtime_ns for path in folder.glob("assets/**/model.onnx")}

    before = load_model(str(folder)).embed(TEXTS)
    built = graphs()
    load_model(str(folder))
    assert len(built) == 1
    assert graphs() == built
    save_file(random_weights(1), folder / "model.safetensors")
    assert (load_model(str(folder)).embed(TEXTS) * before).sum(axis=1).max() < 0.9
