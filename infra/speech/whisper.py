"""Whisper on this machine, through faster-whisper.

OpenAI's published weights are put in CTranslate2's format here, as its own converter would need PyTorch.
"""

import io
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from core.errors import Unreadable
from infra.models.loading import Lazy, converted, model_files
from infra.speech.audio import prompt_from

_NEEDED = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")


class LocalWhisper:
    def __init__(self, name: str, language: str) -> None:
        self._model, self._language = Lazy(name, _load), language or None

    def transcribe(self, name: str, audio: bytes, hints: Sequence[str]) -> str:
        from av.error import FFmpegError
        from faster_whisper import decode_audio

        try:
            samples = decode_audio(io.BytesIO(audio))
        except (FFmpegError, IndexError):  # the second: it has no audio stream
            raise Unreadable("it holds no audio that can be decoded.") from None
        # Without the voice filter, Whisper makes up words for silence.
        segments, _ = self._model.get().transcribe(
            samples,
            language=self._language,
            hotwords=prompt_from(hints) or None,
            vad_filter=True,
            condition_on_previous_text=False,
        )
        return " ".join(segment.text.strip() for segment in segments)


def _load(name: str) -> Any:
    from faster_whisper import WhisperModel

    return WhisperModel(str(_converted(name)), device="cpu", compute_type="int8")


def _converted(name: str) -> Path:
    """The model's folder. It is converted once, and one that already has the format is used as it is."""
    if (Path(name).expanduser() / "model.bin").is_file():
        return Path(name).expanduser()
    return converted(
        "whisper", [name], lambda folder: _convert(folder, *model_files(name, *([one] for one in _NEEDED)))
    )


def _convert(folder: Path, *files: Path) -> None:
    config, generation = (json.loads(file.read_text("utf-8")) for file in files[:2])
    tokenizer, weights = files[2], _Weights(load_file(files[3]))
    shape = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
    spec = WhisperSpec(*(config[size] for size in shape))
    weights.fill(spec)
    ids = Tokenizer.from_file(str(tokenizer)).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    timestamps = [f"<|{step / 50:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copyfile(tokenizer, folder / "tokenizer.json")
    (folder / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))


class _Weights:
    def __init__(self, tensors: Mapping[str, Any]) -> None:
        self._tensors = {
            name.removeprefix("model."): value.astype(np.float32) for name, value in tensors.items()
        }

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._tensors["decoder.embed_tokens.weight"]
        spec.decoder.projection.weight = spec.decoder.embeddings.weight
        for side in ("encoder", "decoder"):
            stack = getattr(spec, side)
            stack.position_encodings.encodings = self._tensors[f"{side}.embed_positions.weight"]
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for number, layer in enumerate(stack.layer):
                at = f"{side}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", "qkv")
                if side == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", "q", "kv")
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")

    def _attention(self, spec: Any, at: str, *fused: str) -> None:
        """CTranslate2 stacks the projections that read the same input."""
        self._norm(spec.layer_norm, f"{at}_layer_norm")
        for linear, letters in zip(spec.linear, fused, strict=False):
            self._linear(linear, *(f"{at}.{letter}_proj" for letter in letters))
        self._linear(spec.linear[-1], f"{at}.out_proj")

    def _linear(self, spec: Any, *names: str) -> None:
        weights = [self._tensors[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(weights[0]), np.float32)  # the keys' projection has none
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([self._tensors.get(f"{name}.bias", no_bias) for name in names])

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
