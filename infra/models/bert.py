"""Writing out a BERT that is published only as safetensors as a graph that onnxruntime can run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from core.errors import Unavailable

Array = NDArray[Any]

ENCODERS = {("bert", "gelu"), ("electra", "gelu")}
IDS, TYPES = "input_ids", "token_type_ids"
FUSED = "com.microsoft"  # the runtime's own operators, each of which does the work of several
# In 8 bits, each block of this many numbers has a scale of its own. The checker's log odds then move by 0.04
# on average. A scale for each token is a third quicker but moves them by 0.13, and one for all by 2.5.
BLOCK = 32


def write_graph(weights: Path, config: Path, target: Path, *, classifier: bool) -> None:
    """Writes a graph that takes one text, and gives its tokens' states or a classifier's logit.

    A classifier works in 8 bits. An encoder keeps its precision, since its vectors are stored.
    """
    bert = _Graph(load_file(weights), json.loads(config.read_text("utf-8")))
    output = bert.logit() if classifier else bert.states()
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in (IDS, TYPES)]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    graph = helper.make_graph(bert.nodes, "bert", inputs, outputs, bert.constants)
    operators = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=8)
    # The runtime maps a file of its own, so only the rows of the vocabulary that are used reach memory.
    onnx.save(model, target, save_as_external_data=True, location="weights")


class _Graph:
    """Collects a graph's nodes and constants. Each method adds some, and gives the name of their result."""

    def __init__(self, tensors: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        kind = config.get("model_type"), config.get("hidden_act")
        is_like_bert = kind in ENCODERS and config.get("embedding_size") in (None, config.get("hidden_size"))
        if not is_like_bert or config.get("position_embedding_type", "absolute") != "absolute":
            raise Unavailable(
                f"A {kind[0]} model can't be run from safetensors. Choose a BERT, or one that comes as ONNX."
            )
        self._tensors = {name.removeprefix(f"{kind[0]}."): one for name, one in tensors.items()}
        self._layers = [f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])]
        self._heads, self._epsilon = config["num_attention_heads"], config.get("layer_norm_eps", 1e-12)
        self._in_8_bits = False
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def states(self) -> str:
        states = self._embedded()
        for layer in self._layers:
            states = self._layer(states, states, layer)
        return states

    def logit(self) -> str:
        """Only the first token is classified, so the last layer works out no other."""
        self._in_8_bits, states = True, self._embedded()
        for layer in self._layers[:-1]:
            states = self._layer(states, states, layer)
        first = self._node("Gather", states, self._constant(np.array([0])), axis=1)
        first = self._layer(first, states, self._layers[-1])
        self._in_8_bits = False
        if "classifier.out_proj.weight" in self._tensors:  # ELECTRA's
            return self._linear(self._gelu(self._linear(first, "classifier.dense")), "classifier.out_proj")
        if "classifier.weight" not in self._tensors:
            raise Unavailable("That model gives no score for a pair of texts. Choose a cross-encoder.")
        return self._linear(self._node("Tanh", self._linear(first, "pooler.dense")), "classifier")

    def _embedded(self) -> str:
        words, positions, types = (
            self._constant(self._tensor(f"embeddings.{name}_embeddings.weight"))
            for name in ("word", "position", "token_type")
        )
        used = self._node(
            "Slice", positions, self._constant(np.array([0])), self._node("Shape", IDS, start=1)
        )
        placed = self._node("Add", self._node("Gather", words, IDS), used)
        return self._normalised_sum(placed, self._node("Gather", types, TYPES), "embeddings")

    def _layer(self, wanted: str, states: str, name: str) -> str:
        """The next states of the `wanted` tokens, which attend to all of `states`."""
        query = self._linear(wanted, f"{name}.attention.self.query")
        key, value = (self._linear(states, f"{name}.attention.self.{part}") for part in ("key", "value"))
        attended = self._node("MultiHeadAttention", query, key, value, domain=FUSED, num_heads=self._heads)
        mixed = self._residual(wanted, attended, f"{name}.attention.output")
        return self._residual(
            mixed, self._gelu(self._linear(mixed, f"{name}.intermediate.dense")), f"{name}.output"
        )

    def _residual(self, states: str, update: str, name: str) -> str:
        return self._normalised_sum(states, self._linear(update, f"{name}.dense"), name)

    def _normalised_sum(self, one: str, other: str, name: str) -> str:
        scale, bias = (
            self._constant(self._tensor(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")
        )
        return self._node(
            "SkipLayerNormalization", one, other, scale, bias, domain=FUSED, epsilon=self._epsilon
        )

    def _gelu(self, states: str) -> str:
        return self._node("Gelu", states, domain=FUSED)

    def _linear(self, states: str, name: str) -> str:
        weight, bias = self._tensor(f"{name}.weight"), self._constant(self._tensor(f"{name}.bias"))
        rows, columns = weight.shape
        if not self._in_8_bits or columns % BLOCK:
            return self._node("Add", self._node("MatMul", states, self._constant(weight.T)), bias)
        blocks = weight.reshape(rows, -1, BLOCK)
        scales = np.abs(blocks).max(2) / 127 + 1e-12
        steps = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        inputs = states, self._constant(steps), self._constant(scales), "", "", bias
        # Level 4 has the states rounded to 8 bits as well, which is where the speed comes from.
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self._node("MatMulNBits", *inputs, domain=FUSED, **shape)

    def _tensor(self, name: str) -> Array:
        return self._tensors[name].astype(np.float32, copy=False)

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(value, name := f"constant{len(self.constants)}"))
        return name

    def _node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(kind, inputs, [name := f"node{len(self.nodes)}"], **attributes))
        return name
