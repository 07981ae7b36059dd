"""The local models. The default ones are downloaded on the first run; the others are made here."""

import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from core.errors import Unavailable
from infra.models import loading
from infra.models.local_embedder import LocalEmbedder
from infra.models.local_reranker import LocalReranker
from tests.support.shelf import Shelf


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder()


@pytest.fixture
def scratch_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def tiny_bert(folder, seed=0, **config):
    folder.mkdir(exist_ok=True)
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "dog": 1, "cat": 2, "query": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_hidden_layers": 0,
        "num_attention_heads": 1,
    } | config
    (folder / "config.json").write_text(json.dumps(config))
    shapes = {f"{name}_embeddings.weight": (512, 8) for name in ("word", "position", "token_type")}
    shapes |= {"LayerNorm.weight": (8,), "LayerNorm.bias": (8,)}
    random = np.random.default_rng(seed)
    tensors = {f"embeddings.{name}": random.normal(size=shape).astype("f2") for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    return str(folder)


def python(script, **env):
    return subprocess.run(
        [sys.executable, "-c", script], env=os.environ | env, capture_output=True, text=True
    )


def test_like_meanings_are_near_and_a_vector_does_not_depend_on_its_company(embedder):
    sick, ill, tax = vectors = embedder.embed(["my puppy is sick", "the dog is ill", "file the tax return"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert sick @ ill > 0.5 > sick @ tax
    assert embedder.embed(["the dog is ill"])[0] == pytest.approx(ill)


def test_odd_texts_are_embedded(embedder):
    assert np.isfinite(embedder.embed(["", "\ud800", "\x00", "word " * 100_000])).all()
    assert len(embedder.embed([])) == 0


def test_the_english_model_says_what_it_cannot_read(embedder):
    mixed, chinese = embedder.embed_tokens(["pear 北京大学", "北京"])
    assert (mixed.spans, mixed.legible, len(mixed.tokens)) == ([(0, 4)], 0.5, 1)
    assert (chinese.spans, chinese.legible) == ([], 0)


def test_search_with_the_default_embedder(embedder, tmp_path):
    shelf = Shelf(tmp_path, embedder=embedder)
    shelf.add("vet", "Took the spaniel to the vet about his paw.")
    shelf.add("fees", "We picked Stripe because Adyen's fees were higher.")
    shelf.add("beijing", "林晓雯搬到北京")
    shelf.add("soup", "汤需要更多的盐")
    shelf.add("hers", "Ines: I took up the cello.\nKofi: Nice.\nInes: It is hard.\nKofi: I bet.")
    shelf.add("his", "Kofi: I took up the oboe.\nInes: Nice.\nKofi: It is hard.\nInes: I bet.")
    assert shelf.found("is my dog injured?")[0] == "vet"
    assert shelf.found("which payment provider do we use?")[0] == "fees"
    assert shelf.found("Which instrument does Ines play?")[0] == "hers"
    assert shelf.found("Which instrument does Kofi play?")[0] == "his"
    assert shelf.found("北京") == ["beijing"]
    assert shelf.found("photosynthesis") == []


def test_the_reranker_tells_an_answer_from_its_neighbours_in_any_batch():
    reranker, question = LocalReranker(), "When does the lease end?"
    texts = ["The lease ends on 30 June.", "The soup needs more salt."]
    answer, other = reranker.relevance(question, texts)
    assert answer > 0.9 > 0.01 > other
    assert reranker.relevance(question, texts * 5) == pytest.approx([answer, other] * 5, abs=1e-4)
    assert reranker.relevance(question, []) == []
    assert 0 <= reranker.relevance("why? " * 2000, ["because " * 2000])[0] <= 1


def test_a_folder_of_safetensors_is_a_model_and_its_weights_name_its_space(tmp_path, scratch_cache):
    embedder = LocalEmbedder(tiny_bert(tmp_path / "tiny"))
    assert embedder.embed(["dog cat"]).shape == (1, 8)
    before = embedder.space
    assert LocalEmbedder(tiny_bert(tmp_path / "tiny", seed=1)).space != before


def test_an_e5_model_gets_its_prefixes_and_spans_leave_them_out(tmp_path, scratch_cache):
    embedder = LocalEmbedder(tiny_bert(tmp_path / "e5-tiny"))
    asked, stored = embedder.embed_tokens(["dog cat"], query=True)[0], embedder.embed_tokens(["dog cat"])[0]
    assert asked.spans == stored.spans == [(0, 3), (4, 7)]
    assert not np.allclose(asked.vector, stored.vector)


def test_an_unusable_folder_is_explained(tmp_path, scratch_cache):
    with pytest.raises(Unavailable, match=r"has no tokenizer\.json"):
        LocalEmbedder(str(tmp_path)).embed(["dog"])
    with pytest.raises(Unavailable, match="Choose a BERT"):
        LocalEmbedder(tiny_bert(tmp_path / "other", model_type="mpnet")).embed(["dog"])
    damaged = tiny_bert(tmp_path / "damaged")
    (tmp_path / "damaged" / "model.safetensors").write_bytes(b"nonsense" * 4)
    with pytest.raises(Unavailable, match="damaged"):
        LocalEmbedder(damaged).embed(["dog"])


def test_nothing_heavy_is_imported_until_needed_and_the_hub_not_at_all_once_cached(embedder):
    embedder.embed(["cached from here on"])
    script = """
import sys
import core.search.retrieval, core.search.indexing, infra.indexes.local
from infra.models.local_embedder import LocalEmbedder
from infra.models.local_reranker import LocalReranker
embedder, _ = LocalEmbedder(), LocalReranker()
print(embedder.space, {"numpy", "onnxruntime", "tokenizers"} & set(sys.modules))
embedder.embed(["dog"])
print("huggingface_hub" in sys.modules)
"""
    assert python(script).stdout.split() == [embedder.space, "set()", "False"]


def test_with_no_network_the_message_is_clear(tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        done = python(
            "from infra.models.local_embedder import LocalEmbedder; LocalEmbedder().embed(['dog'])",
            HF_ENDPOINT=f"http://127.0.0.1:{refusing.getsockname()[1]}",
            HF_HUB_CACHE=str(tmp_path),
            NO_PROXY="127.0.0.1",
            no_proxy="127.0.0.1",
        )
    assert "Unavailable: The model Xenova/all-MiniLM-L6-v2 couldn't be downloaded" in done.stderr


@pytest.mark.parametrize(("patience", "tries"), [(300, 1), (0, 3)])
def test_a_failed_download_is_tried_again_only_after_a_while(monkeypatch, patience, tries):
    asked = []

    def offline(name, alternatives):
        asked.append(name)
        raise Unavailable("No network.")

    monkeypatch.setattr(loading, "_download", offline)
    monkeypatch.setattr(loading, "RETRY_SECONDS", patience)
    embedder = LocalEmbedder("nobody/nothing")
    for _ in range(3):
        with pytest.raises(Unavailable, match="No network"):
            embedder.embed(["dog"])
    assert len(asked) == tries


def test_a_text_that_was_begun_gets_the_same_vectors(embedder):
    texts = [f"note number {n}" for n in range(12)]
    plain = embedder.embed(texts)
    embedder.begin(["something else"])
    embedder.begin(texts)
    assert np.array_equal(embedder.embed(texts), plain)


@pytest.mark.parametrize(
    ("name", "in_full_precision"),
    [
        ("cross-encoder/ms-marco-MiniLM-L6-v2", [7.07, -9.1, -11.24]),
        ("cross-encoder/qnli-electra-base", [6.32, -7.62, -7.4]),
    ],
)
def test_a_reranker_in_8_bits_keeps_its_log_odds(name, in_full_precision):
    texts = [
        "The lease on the workshop ends on 30 June.",
        "The lease on the workshop costs 900 a month.",
        "The soup needs more salt.",
    ]
    chances = LocalReranker(name).relevance("When does the lease end?", texts)
    assert [np.log(one / (1 - one)) for one in chances] == pytest.approx(in_full_precision, abs=0.25)


def test_a_cache_that_cannot_be_written_is_explained(tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("a file")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with pytest.raises(Unavailable, match="XDG_CACHE_HOME"):
        LocalEmbedder(tiny_bert(tmp_path / "tiny")).embed(["dog"])
