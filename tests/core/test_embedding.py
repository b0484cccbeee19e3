import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.test import override_settings
from tokenizers import Tokenizer

from apps.core.embedding import embed, embedder, local_embedder
from apps.core.embedding.files import locate
from apps.core.embedding.tokens import load_tokenizer
from apps.core.errors import Unavailable
from tests.support.scripted_llm import Reply, scripted_embeddings, vector_for

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS = ["Has two cats", "Drinks green tea every single morning", "Plays the cello", "Rides a bike to work"]


@pytest.fixture
def folder(tmp_path, settings):
    """The default model as a folder, and configured."""
    source, weights = locate(settings.EMBEDDING_MODEL)
    (tmp_path / "tokenizer.json").symlink_to(source / "tokenizer.json")
    (tmp_path / "model.onnx").symlink_to(weights)
    settings.EMBEDDING_MODEL = str(tmp_path)
    return tmp_path


def write(path, config):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(config))


def run_python(code, **variables):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"} | variables
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)


def test_a_question_is_nearest_to_its_answer():
    assert (embed(TEXTS) @ embed(["Which instrument?"])[0]).argmax() == 2


def test_any_text_gives_a_unit_row():
    vectors = embed(["", " ", "[SEP] [PAD]", "😀", "word " * 5000])
    assert vectors.shape == (5, embedder().dimensions) == (5, 384)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_no_texts_give_no_rows():
    assert embed([]).shape == (0, 384)


def test_a_large_batch_keeps_its_order():
    alone = np.concatenate([embed([text]) for text in TEXTS])
    assert (embed(TEXTS * 10) @ alone.T).argmax(axis=1).tolist() == [0, 1, 2, 3] * 10


def test_threads_share_one_model_and_get_their_own_answers(folder):
    with ThreadPoolExecutor(4) as pool:
        models, vectors = zip(*pool.map(lambda text: (embedder(), embed([text])), TEXTS), strict=True)
    assert len(set(models)) == 1
    assert np.array_equal(vectors, [embed([text]) for text in TEXTS])


def test_a_cached_model_loads_quietly_without_the_network_or_unused_libraries():
    embedder()
    result = run_python(
        "import sys\n"
        "network = 'socket.connect', 'socket.getaddrinfo'\n"
        "sys.addaudithook(lambda event, _: event in network and print(event))\n"
        "import apps.core.llm, apps.core.embedding\n"
        "print('onnxruntime' in sys.modules, apps.core.embedding.embed(['tea']).shape)\n"
        "print([name for name in ('onnxruntime', 'onnx', 'openai') if name in sys.modules])"
    )
    assert (result.stdout, result.stderr) == ("False (1, 384)\n['onnxruntime']\n", "")


def test_an_endless_hub_timeout_still_lets_a_download_start(tmp_path):
    code = "import apps.core.embedding.files, huggingface_hub as hub; hub.hf_hub_download('a/b', 'c')"
    with socket.create_server(("127.0.0.1", 0)) as hub, ThreadPoolExecutor(1) as pool:
        hub.settimeout(60)
        variables = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}", "HF_HOME": str(tmp_path)}
        pool.submit(run_python, code, HF_HUB_ETAG_TIMEOUT="2000000000", **variables)
        with hub.accept()[0] as caller:
            assert caller.recv(4096).startswith(b"HEAD /a/b/")
            caller.sendall(
                b"HTTP/1.1 404 Not Found\r\nX-Error-Code: EntryNotFound\r\nContent-Length: 0\r\n\r\n"
            )


def test_a_model_that_cannot_be_downloaded_names_the_setting(tmp_path):
    code = "from apps.core.embedding import embed; embed(['tea'])"
    last_line = run_python(code, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)).stderr.splitlines()[-1]
    assert "Unavailable" in last_line
    assert "MEMORY_CONSOLE_EMBEDDING_MODEL" in last_line


def test_showing_inner_states_leaves_the_published_models_vectors_as_they_are(folder):
    vectors, shapes = local_embedder("Xenova/all-MiniLM-L6-v2").read(TEXTS, np.shape)
    assert np.array_equal(vectors, embed(TEXTS))
    assert shapes[0] == (5, 384)


@pytest.mark.parametrize("pooling", [{"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}])
def test_a_folder_is_pooled_as_its_config_says(folder, pooling):
    write(folder / "1_Pooling/config.json", pooling)
    first_token = embed(TEXTS)
    with override_settings(EMBEDDING_MODEL="Xenova/all-MiniLM-L6-v2"):
        likeness = first_token @ embed(TEXTS).T
    assert likeness.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert likeness.max() < 0.9


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("1_Pooling/config.json", {"pooling_mode_max_tokens": True}, "neither mean nor CLS"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense"}], "layers after its pooling"),
        ("onnx/model_quantized.onnx", "damaged", "could not be loaded"),
    ],
)
def test_an_unusable_model_is_refused_until_it_is_repaired(folder, file, content, reason):
    write(folder / file, content)
    with pytest.raises(Unavailable, match=reason):
        embed(TEXTS)
    (folder / file).unlink()
    assert embed(TEXTS).shape == (4, 384)


def test_a_folder_needs_weights_that_we_can_run(folder):
    (folder / "model.onnx").unlink()
    with pytest.raises(Unavailable, match="neither ONNX nor safetensors"):
        embedder()
    write(folder / "model.safetensors", "")
    write(folder / "config.json", {"model_type": "mpnet", "hidden_act": "gelu"})
    with pytest.raises(Unavailable, match="not a plain BERT"):
        embedder()


def test_the_multilingual_model_matches_meaning_across_languages(settings):
    settings.EMBEDDING_MODEL = MULTILINGUAL
    translations = [
        "猫を二匹飼っている",
        "Trinkt morgens grünen Tee",
        "Toca el violonchelo",
        "Va au travail à vélo",
    ]
    likeness = embed(translations) @ embed(TEXTS).T
    assert likeness.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert likeness.diagonal().min() > 0.7


def test_the_compact_multilingual_vocabulary_gives_the_published_token_ids():
    source, _ = locate(MULTILINGUAL)
    published = Tokenizer.from_file(source / "tokenizer.json").compile()
    compact = load_tokenizer(source, 128)
    for text in ["", "Größe  42,\tbitte", "¿Qué tal?", "ＡＢＣ と ｶﾀｶﾅ、𓀀", "très " * 300]:
        assert compact(text) == published.encode(text, padding=None).ids


def test_an_endpoint_gives_unit_rows_in_order():
    texts = [f"fact {number}" for number in range(70)]
    with scripted_embeddings() as server:
        vectors = embed(texts)
        assert (embedder().name, embedder().dimensions) == ("scripted-embeddings", 8)
        assert embed([]).shape == (0, 8)
    expected = np.array([vector_for(text) for text in texts])
    assert vectors == pytest.approx(expected / np.linalg.norm(expected, axis=1, keepdims=True), abs=1e-6)
    assert [len(request.body["input"]) for request in server.requests] == [32, 32, 6]
    assert server.requests[0].headers["authorization"] == "Bearer scripted-key"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(status=400),
        Reply([[1, 0]]),
        Reply([[1, 0], [1]]),
        Reply([[1, 0], [0, 0]]),
        Reply([[1, 0], [None, 1]]),
        Reply([[1, 0, 0], [0, 1, 0]]),
    ],
    ids=["refused", "too few", "ragged", "zero", "not numbers", "new size"],
)
def test_an_endpoints_bad_answer_is_never_used(reply):
    with scripted_embeddings([[1, 0], [0, 1]], reply):
        assert embed(["knee", "hip"]).shape == (2, 2)
        with pytest.raises(Unavailable, match="MEMORY_CONSOLE_EMBEDDING_MODEL") as raised:
            embed(["knee", "hip"])
    assert "knee" not in raised.value.detail
    assert raised.value.__context__ is None
