"""Embeddings from a small model on this machine: the mean of its tokens' vectors."""

import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.ports.models import Embedded, Vectors
from infra.models.loading import Lazy, clipped, is_here, load_tokenizer, model_files
from infra.models.runtime import THREADS, Runner, runner

if TYPE_CHECKING:
    from tokenizers import Tokenizer

LONGEST = 512  # tokens
NOT_LATIN = re.compile(r"[^\W\d\x00-\u036f\u1e00-\u1eff]")
FEW = 4  # texts, which aren't worth handing to other threads
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx", "model.safetensors")


class LocalEmbedder:
    def __init__(self, name: str = "Xenova/all-MiniLM-L6-v2") -> None:
        self._name = name
        self._model = Lazy(name, _load)
        # The E5 family was trained with these words in front of every text.
        self._prefixes = ("passage: ", "query: ") if re.search(r"\be5\b", Path(name).name) else ("", "")
        self._threads, self._aside = ThreadPoolExecutor(THREADS), ThreadPoolExecutor(1)
        self._begun: dict[tuple[str, str], Future[Embedded]] = {}

    @cached_property
    def space(self) -> str:
        """A folder's model can be swapped for another under the same name, so its content counts too."""
        folder = Path(self._name).expanduser()
        if weights := next((folder / file for file in WEIGHTS if (folder / file).is_file()), None):
            return f"local:{folder.name}:{_fingerprint(weights)}"
        return f"local:{self._name}"

    def load_ahead(self) -> None:
        if is_here(self._name):  # a download stays where Ctrl-C can stop it
            self._model.load_ahead()

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        import numpy as np

        rows = [one.vector for one in self.embed_tokens(texts, query=query)]
        return np.stack(rows) if rows else np.empty((0, 0), np.float32)

    def begin(self, texts: Sequence[str], *, query: bool = False) -> None:
        prefix = self._prefixes[query]
        for unwanted in self._begun.copy().values():
            unwanted.cancel()
        if is_here(self._name):  # a download stays where Ctrl-C can stop it
            self._begun = {(prefix, text): self._aside.submit(self._embed, prefix, text) for text in texts}

    def embed_tokens(self, texts: Sequence[str], *, query: bool = False) -> list[Embedded]:
        # One at a time: a quantised model scales by the whole batch, so a vector would depend on its company.
        embed = partial(self._finished, self._prefixes[query])
        if len(texts) < FEW:
            return list(map(embed, texts))
        self._model.get()
        return list(self._threads.map(embed, texts))

    def _finished(self, prefix: str, text: str) -> Embedded:
        begun = self._begun.pop((prefix, text), None)
        return begun.result() if begun and not begun.cancel() else self._embed(prefix, text)

    def _embed(self, prefix: str, text: str) -> Embedded:
        tokenizer, encode, foreign = self._model.get()
        encoding = tokenizer.encode(prefix + clipped(text, LONGEST))
        states, skip = encode(encoding), len(prefix)
        own = {n: (max(a - skip, 0), b - skip) for n, (a, b) in enumerate(encoding.offsets) if b > skip}
        legible = 1.0
        if foreign and (unread := len(foreign.findall(text))):
            own = {n: span for n, span in own.items() if not foreign.search(text, *span)}
            legible = max(0.0, 1 - unread / max(1, sum(map(str.isalpha, text))))
        return Embedded(_unit(states.mean(0)), _unit(states[list(own)]), list(own.values()), legible)


def _unit(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / ((rows * rows).sum(-1, keepdims=True) ** 0.5 + 1e-12)
    return scaled


def _fingerprint(weights: Path) -> str:
    """Tells one file of weights from another, without reading all of it."""
    size = weights.stat().st_size
    with weights.open("rb") as file:
        file.seek(size // 2)
        return f"{size}-{hashlib.sha256(file.read(4096)).hexdigest()[:12]}"


def _load(name: str) -> tuple["Tokenizer", Runner, re.Pattern[str] | None]:
    """The pattern finds letters that the model can't read."""
    words, config, weights = model_files(name, ["tokenizer.json"], ["config.json"], WEIGHTS)
    # First, because it lets other threads run while the runtime reads it.
    encode = runner(weights, config)
    tokenizer = load_tokenizer(words, LONGEST)
    # To an English model all Chinese texts look alike, which would drown out the keywords.
    english_only = "[UNK]" in tokenizer.encode("谢谢").tokens and tokenizer.token_to_id("because") is not None
    return tokenizer, encode, NOT_LATIN if english_only else None
