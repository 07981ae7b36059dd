"""Logistic models that turn a sentence's signals into the chance that it answers the question.

`python -m bench.answers --fit` fits them, and docs/benchmarks.md says on what.
"""

import math
from collections.abc import Mapping

SURE = 0.5  # the chance above which a sentence is given as the answer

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
# Which line of a conversation answers best.
LINE = {
    "alone": 4.4,
    "in_reply": 4.0,
    "in_thread": 5.0,
    "search": 0.19,
    "on_date": 1.8,
    "anothers": -2.4,
    "prompted": 0.34,
    "length": 0.42,
    "misfit": -1.9,
    "follow_up": 0.65,
    "rerank": 0.25,
    "check": 0.25,
}
# Whether that line answers at all. Adjusted from its fit, so that LoCoMo is missed about equally either way.
SPOKEN = {
    "bias": -4.73,
    "line": 0.09,
    "rerank": 0.16,
    "on_date": 1.5,
    "prompted": 0.5,
    "first_person": 0.7,
    "sentence": 2.0,
    "passage": 4.0,
    "topic": 3.2,
    "word_for_word": 1.0,
    "presumed": -1.7,
    "others_words": -2.7,
    "others_meaning": -9.0,
    "several": 1.2,
    "off_date": -1.65,
    "yes_or_no": 1.5,
}


def weighed(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(weights.get(name, 0) * value for name, value in signals.items())


def chance(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 0.5 + 0.5 * math.tanh((weights["bias"] + weighed(signals, weights)) / 2)


def log_odds(chance: float) -> float:
    return math.log(max(chance, 1e-5) / max(1 - chance, 1e-5))
