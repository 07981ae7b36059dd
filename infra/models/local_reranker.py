"""Relevance from a small cross-encoder on this machine."""

import json
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from infra.models.loading import Lazy, clipped, load_tokenizer, model_files

if TYPE_CHECKING:
    from tokenizers import Tokenizer

    from infra.models.bert import Bert

LONGEST = 512  # tokens in a question and a text together
BATCH = 8


class LocalReranker:
    def __init__(self, name: str = "cross-encoder/ms-marco-MiniLM-L6-v2") -> None:
        self._model = Lazy(name, _load)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """The sigmoid of the model's logit."""
        logits = []
        for first in range(0, len(texts), BATCH):
            tokenizer, bert = self._model.get()
            asked = clipped(question, LONGEST)
            pairs = [tokenizer.encode(asked, clipped(text, LONGEST)) for text in texts[first : first + BATCH]]
            encoded = bert.encode([pair.ids for pair in pairs], [pair.type_ids for pair in pairs])
            logits += [bert.logit(states) for states in encoded]
        return [0.5 + 0.5 * math.tanh(logit / 2) for logit in logits]


def _load(name: str) -> tuple["Tokenizer", "Bert"]:
    from infra.models.bert import Bert

    words, config, weights = model_files(name, ["tokenizer.json"], ["config.json"], ["model.safetensors"])
    bert = Bert(weights, json.loads(config.read_text("utf-8")))
    bert.logit(bert.encode([[0]], [[0]])[0])  # fails now, with advice, if the model has no classifier
    return load_tokenizer(words, LONGEST), bert
