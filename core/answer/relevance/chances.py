"""Logistic models that turn a sentence's signals into the chance that it answers the question.

`python -m bench.answers --fit` fits them, and docs/benchmarks.md says on what.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

from core.ports.models import Embedder, Reranker

Signal = Literal[
    "alone", "anothers", "anywhere", "best_check", "best_cover", "best_meaning", "best_rerank", "best_thread",
    "bias", "check", "cover", "elsewhere", "follow_up", "in_thread", "instance", "lacks", "length",
    "mean_check", "meaning", "misfit", "named", "near_miss", "on_date", "other_date", "others_meaning",
    "others_words", "presumed", "prompted", "rerank", "search", "several", "short_of", "size", "tells_date",
    "wants_figure", "wants_name", "wants_which", "words", "yes_or_no",
    "context", "in_reply", "only_the_day",  # these have no weight, and only rules read them
]  # fmt: skip
Signals = dict[Signal, float]
Weights = Mapping[Signal, float]

SURE = 0.5  # the chance above which a sentence is given as the answer

BY_WORDS: Weights = {"bias": -0.8, "cover": 4.1, "misfit": -4.7, "lacks": -1.5, "elsewhere": -1.8}
BY_MODELS: Weights = {
    "bias": -0.43,
    "rerank": 0.28,
    "meaning": 7.4,
    "misfit": -6.0,
    "named": -0.9,
    "near_miss": -4.5,
    "elsewhere": -1.6,
    "instance": 3.0,  # below its fit, which rests on few sentences
}
CHECKED: Weights = {
    "bias": -1.8,
    "check": 0.34,
    "yes_or_no": 1.0,
    "rerank": 0.08,
    "meaning": 7.7,
    "misfit": -2.9,
    "near_miss": -3.8,
    "short_of": -1.8,
    "elsewhere": -0.8,
    "instance": 4.5,
}
# Which line of a conversation answers best.
LINE: Weights = {
    "alone": 5.5,
    "in_thread": 5.0,
    "search": 0.1,
    "on_date": 3.5,
    "tells_date": 3.0,  # this and the next are set, and not fitted
    "other_date": -1.0,
    "anothers": -2.1,
    "prompted": 0.24,
    "length": 1.0,
    "misfit": -0.8,
    "follow_up": 0.5,
    "rerank": 0.18,
    "check": 0.29,
}
# Whether the subject came up at all, whether it is that speaker's story, and whether the detail was given.
SUBJECT: Weights = {
    "bias": -4.61,
    "best_thread": 7.23,
    "best_meaning": 2.22,
    "best_rerank": 0.23,
    "best_check": 0.14,
    "anywhere": 5.28,
    "presumed": -1.17,
    "words": 1.37,
    "size": -1.55,
    "on_date": 1.99,
    "yes_or_no": 1.48,
}
SPEAKER: Weights = {
    "bias": 3.08,
    "others_words": -3.1,
    "others_meaning": -16.03,
    "several": 4.11,
    "on_date": 4.81,
    "yes_or_no": 2.02,
}
DETAIL: Weights = {
    "bias": 7.04,
    "mean_check": 0.62,
    "best_cover": -1.51,
    "misfit": -0.48,
    "wants_name": -2.68,
    "wants_figure": -1.85,
    "wants_which": -1.55,
    "several": 2.28,
    "on_date": 2.84,
    "yes_or_no": 1.8,
}

Pair = tuple[str, str]


def weighed(signals: Signals, weights: Weights) -> float:
    """Gives the weighted sum of the signals, without the bias."""
    return sum(weights.get(name, 0) * value for name, value in signals.items())


def chance(signals: Signals, weights: Weights) -> float:
    """Turns the signals into a probability, by the logistic model with these weights."""
    return 0.5 + 0.5 * math.tanh((weights["bias"] + weighed(signals, weights)) / 2)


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
