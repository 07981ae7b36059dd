"""A BERT encoder in NumPy, for models that are published only as safetensors."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import Unavailable
from core.ports.models import Vectors

FLOATS = {"F32": "<f4", "F16": "<f2"}
ENCODERS = {("bert", "gelu"), ("electra", "gelu")}


class Bert:
    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        kind = config.get("model_type"), config.get("hidden_act")
        is_like_bert = kind in ENCODERS and config.get("embedding_size") in (None, config.get("hidden_size"))
        if not is_like_bert or config.get("position_embedding_type", "absolute") != "absolute":
            raise Unavailable(
                f"A {kind[0]} model can't be run from safetensors. Choose a BERT, or one that comes as ONNX."
            )
        self._weights = _map_tensors(weights)
        self._layers, self._heads = int(config["num_hidden_layers"]), int(config["num_attention_heads"])
        self._epsilon = float(config.get("layer_norm_eps", 1e-12))

    def encode(self, ids: Sequence[Sequence[int]], segments: Sequence[Sequence[int]]) -> list[Vectors]:
        """The last layer's states for each text. Texts are laid end to end, so none needs padding."""
        ends = np.cumsum([len(one) for one in ids])[:-1]
        positions = [np.arange(len(one)) for one in ids]
        word, position, segment = (
            self._weights[f"embeddings.{name}_embeddings.weight"][np.concatenate(rows)].astype(np.float32)
            for name, rows in (("word", ids), ("position", positions), ("token_type", segments))
        )
        states = self._normalise(word + position + segment, "embeddings")
        for layer in (f"encoder.layer.{n}" for n in range(self._layers)):
            parts = (self._linear(states, f"{layer}.attention.self.{p}") for p in ("query", "key", "value"))
            texts = zip(*(np.split(part, ends) for part in parts), strict=True)
            attended = np.concatenate([self._attend(*text) for text in texts])
            states = self._residual(states, attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._residual(states, widened, f"{layer}.output")
        return list(np.split(states, ends))

    def logit(self, states: Vectors) -> float:
        """What a classifier with one label makes of an encoded text."""
        if "classifier.out_proj.weight" in self._weights:  # ELECTRA's
            hidden = _gelu(self._linear(states[0], "classifier.dense"))
            return float(self._linear(hidden, "classifier.out_proj")[0])
        return float(self._linear(np.tanh(self._linear(states[0], "pooler.dense")), "classifier")[0])

    def _attend(self, query: Vectors, key: Vectors, value: Vectors) -> Vectors:
        q, k, v = (part.reshape(len(part), self._heads, -1).swapaxes(0, 1) for part in (query, key, value))
        scores = q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Vectors = shares @ v / shares.sum(-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(query.shape)

    def _residual(self, states: Vectors, update: Vectors, name: str) -> Vectors:
        return self._normalise(states + self._linear(update, f"{name}.dense"), name)

    def _linear(self, states: Vectors, name: str) -> Vectors:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, states: Vectors, name: str) -> Vectors:
        centred = states - states.mean(-1, keepdims=True)
        scaled: Vectors = centred / np.sqrt((centred * centred).mean(-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(x: Vectors) -> Vectors:
    """The usual tanh approximation, since NumPy has no erf."""
    result: Vectors = 0.5 * x * (1 + np.tanh(x * (0.7978845608 + 0.0356774081 * x * x)))
    return result


def _map_tensors(path: Path) -> dict[str, Vectors]:
    """Mapped rather than read: of a large vocabulary, only the rows in use ever reach memory.

    safetensors' own loader copies every tensor, which can double the time and memory that a start takes.
    """
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors = {}
    for name, entry in json.loads(data[8:body].tobytes()).items():
        if entry.get("dtype") in FLOATS:
            start, end = entry["data_offsets"]
            tensor = data[body + start : body + end].view(FLOATS[entry["dtype"]]).reshape(entry["shape"])
            if "word_embeddings" not in name:
                tensor = np.require(tensor, np.float32, "A")  # BLAS is only used on aligned floats
            tensors[name.removeprefix("bert.").removeprefix("electra.")] = tensor
    return tensors
