"""Logistic models that turn a sentence's signals into the chance that it answers the question.

`python -m bench.answers --fit` fits them, and docs/benchmarks.md says on what.
"""

import math
from collections.abc import Mapping

BY_WORDS = {"bias": -0.8, "cover": 4.1, "misfit": -4.7, "lacks": -1.5, "elsewhere": -1.8}
BY_MODELS = {
    "bias": -0.43,
    "rerank": 0.28,
    "meaning": 7.4,
    "misfit": -6.0,
    "named": -0.9,
    "near_miss": -4.5,
    "elsewhere": -1.6,
    "instance": 3.0,  # below its fit, which rests on few sentences
}
CHECKED = {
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
# Adjusted from its fit. The data marks whole turns, so the fit can't tell "Lovely!" from the answer after it.
SPOKEN = {
    "bias": -3.38,
    "turn": 0.11,
    "rerank": 0.06,
    "meaning": 2.0,
    "likeness": 8.6,
    "on_date": 1.5,
    "other_speaker": -2.0,
    "others_story": -5.0,
}


def chance(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    logit = weights["bias"] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 0.5 + 0.5 * math.tanh(logit / 2)


def log_odds(chance: float) -> float:
    return math.log(max(chance, 1e-5) / max(1 - chance, 1e-5))
