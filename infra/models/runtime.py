"""Running a local model's weights in onnxruntime."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from core.ports.models import Vectors
from infra.models.loading import converted

if TYPE_CHECKING:
    from tokenizers import Encoding

Runner = Callable[["Encoding"], Vectors]

THREADS = min(4, os.cpu_count() or 1)
GRAPH = 1  # raise it when bert.py writes another graph, and each model is converted again


def runner(weights: Path, config: Path, *, classifier: bool = False) -> Runner:
    """Gives the function from one text's tokens to their states, or to a classifier's logit."""
    import numpy as np
    import onnxruntime

    graph = weights if weights.suffix == ".onnx" else _as_onnx(weights, config, classifier)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS if classifier else 1  # an embedder's texts run side by side
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # a busy machine punishes that
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
    names = [one.name for one in session.get_inputs()]

    def run(text: "Encoding") -> Vectors:
        rows = {"input_ids": text.ids, "attention_mask": text.attention_mask, "token_type_ids": text.type_ids}
        output: Vectors = session.run(None, {name: np.array([rows[name]], np.int64) for name in names})[0][0]
        return output

    return run


def _as_onnx(weights: Path, config: Path, classifier: bool) -> Path:
    def convert(folder: Path) -> None:
        from infra.models.bert import write_graph

        write_graph(weights, config, folder / "model.onnx", classifier=classifier)

    files = [(file.resolve(), file.stat().st_mtime_ns) for file in (weights, config)]
    return converted("bert", [GRAPH, classifier, files], convert) / "model.onnx"
