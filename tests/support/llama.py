"""A real, tiny and very bad language model, behind llama.cpp's server on loopback."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import gguf
import httpx
import numpy as np
import safetensors

from infra.models.loading import model_files
from tests.support.loopback import Loopback, as_json

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MAX_TOKENS = 250  # left alone, it repeats itself for minutes
LONGEST = 30  # characters of a field, so that its JSON closes
PATIENCE = 300  # seconds


class Recorder(Loopback):
    """Passes each chat on with limits on its length, and keeps what the model said."""

    def __init__(self, upstream):
        super().__init__()
        self.upstream, self.answers = upstream, []

    def respond(self, request):
        body = request.json | {"max_completion_tokens": MAX_TOKENS, "temperature": 0}
        for field in body["response_format"]["json_schema"]["schema"]["properties"].values():
            field |= {"maxLength": LONGEST} if field["type"] == "string" else {}
            field |= {"minimum": 0, "maximum": 9999} if field["type"] == "integer" else {}
        response = httpx.post(self.upstream + request.path, json=body, timeout=PATIENCE, trust_env=False)
        self.answers.append(response.raise_for_status().json()["choices"][0]["message"]["content"])
        return as_json(response.json())


@contextmanager
def llama_server(program, log):
    """Yields a Recorder, whose `url` stands in for the server's."""
    command = [program, "--model", _converted(), "--host", "127.0.0.1", "--port", "0"]
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "2048", "--no-webui"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            with Recorder(_address_once_ready(server, log)) as recorder:
                yield recorder
        finally:
            server.kill()


def _address_once_ready(server, log):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text(errors="replace")):
            return found[1]
        time.sleep(0.1)
    raise RuntimeError(f"llama-server didn't start:\n{log.read_text(errors='replace')[-2000:]}")


def _converted():
    """The publisher's safetensors as a GGUF file, made once for each revision of the model."""
    *settings, weights = model_files(
        MODEL, ["config.json"], ["tokenizer.json"], ["tokenizer_config.json"], ["model.safetensors"]
    )
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "farley-tests"
    path = cache / f"smollm2-{weights.parent.name}.gguf"
    if not path.exists():
        config, tokenizer, tokenizer_config = (json.loads(file.read_bytes()) for file in settings)
        cache.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        writer = gguf.GGUFWriter(unfinished, "llama")
        _add_shape(writer, config)
        _add_vocabulary(writer, config, tokenizer, tokenizer_config["chat_template"])
        _add_weights(writer, config, weights)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        unfinished.replace(path)
    return path


def _add_shape(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_vocabulary(writer, config, tokenizer, chat_template):
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if one in special else "NORMAL"] for one in tokens])
    writer.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat_template)


def _add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in safetensors.deserialize(path.read_bytes()):
        # NumPy has no bfloat16, which is the top half of a float32.
        halves = np.frombuffer(tensor["data"], "<u2").reshape(tensor["shape"])
        values = (halves.astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(name.split(".")[-2]):
            # The publisher rotates each head's two halves against each other, and llama.cpp its neighbours.
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 1:
            writer.add_tensor(renamed, values)
        else:
            writer.add_tensor(renamed, gguf.quantize(values, eight_bits), raw_dtype=eight_bits)
