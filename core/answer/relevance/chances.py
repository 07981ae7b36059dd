"""Logistic models that turn signals into a chance: that a note answers, or that it updates another.

`python -m bench.answers_fit` writes their weights, and docs/benchmarks.md says from what.
"""

import math
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import TypeAdapter

from core.ports.models import Embedder, Reranker

Signal = Literal[
    "bias",
    # Of the question
    "absent", "few", "named", "words", "yes_or_no", "is_past", "wants",
    # Of a note's words, against the question's
    "cover", "key_cover", "known", "context", "rarest", "near_miss", "lacks", "lacks_among_few", "things",
    "lacks_a_thing", "instance", "unnamed", "misfit", "no_value", "length", "rank", "behind", "ahead",
    # From the models
    "meaning", "rerank", "check", "less_near",
    # In a conversation
    "anothers", "alone", "in_thread", "on_date",
    # Of a later note, against the one that answers
    "shared", "same_people", "other_people", "change", "new_value", "like_figure", "new_date", "answers",
    "outcome", "legible",
]  # fmt: skip
Signals = dict[Signal, float]
# By words alone, which is all that reads Chinese; by how many models have read a note or a line; for updates.
Model = Literal["words", "chinese", "meaning", "checked", "spoken", "spoken_checked", "update"]
Pair = tuple[str, str]

WEIGHTS = files("core.answer.relevance") / "weights.toml"
SURE = 0.5  # the chance above which a note is given as the answer


def chance(signals: Signals, model: Model) -> float:
    weights = _weights()[model]
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 0.5 + 0.5 * math.tanh(total / 2)


@cache
def _weights() -> Mapping[Model, Signals]:
    return TypeAdapter(dict[Model, Signals]).validate_python(tomllib.loads(WEIGHTS.read_text("utf-8")))


def log_odds(chance: float) -> float:
    return math.log(max(chance, 1e-5) / max(1 - chance, 1e-5))


def cosines(embedder: Embedder, pairs: Sequence[Pair]) -> list[float]:
    """Gives the cosine between the embeddings of each pair's question and text."""
    questions = list(dict.fromkeys(question for question, _ in pairs))
    asked = dict(zip(questions, embedder.embed(questions, query=True), strict=True))
    vectors = embedder.embed([text for _, text in pairs])
    return [float(vector @ asked[question]) for (question, _), vector in zip(pairs, vectors, strict=True)]


def relevances(model: Reranker, pairs: Sequence[Pair]) -> list[float]:
    """Gives the model's score for each pair of a question and a text, in log odds."""
    found: dict[Pair, float] = {}
    for question in dict.fromkeys(question for question, _ in pairs):
        own = [pair for pair in pairs if pair[0] == question]
        found |= zip(own, model.relevance(question, [text for _, text in own]), strict=True)
    return [log_odds(found[pair]) for pair in pairs]
