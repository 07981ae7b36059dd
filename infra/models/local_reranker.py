"""Relevance from a small cross-encoder on this machine."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from infra.models.loading import Lazy, clipped, load_tokenizer, model_files
from infra.models.runtime import THREADS, Runner, runner

if TYPE_CHECKING:
    from tokenizers import Tokenizer

LONGEST = 512  # tokens in a question and a text together


class LocalReranker:
    def __init__(self, name: str = "cross-encoder/ms-marco-MiniLM-L6-v2") -> None:
        self._model = Lazy(name, _load)
        # One short pair alone leaves cores idle between its steps.
        self._threads = ThreadPoolExecutor(THREADS)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """The sigmoid of the model's logit."""
        if texts:
            self._model.get()  # a download stays where Ctrl-C can stop it
        logits = self._threads.map(partial(self._logit, question), texts)
        return [0.5 + 0.5 * math.tanh(logit / 2) for logit in logits]

    def _logit(self, question: str, text: str) -> float:
        tokenizer, classify = self._model.get()
        return float(classify(tokenizer.encode(clipped(question, LONGEST), clipped(text, LONGEST))).flat[0])


def _load(name: str) -> tuple["Tokenizer", Runner]:
    words, config, weights = model_files(name, ["tokenizer.json"], ["config.json"], ["model.safetensors"])
    return load_tokenizer(words, LONGEST), runner(weights, config, classifier=True)
