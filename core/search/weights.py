"""How much each signal counts. A score is their weighted sum, roughly the log odds of being the right page.

docs/benchmarks.md says what these were fitted on, and `bench/retrieval.py --fit` fits them again.
"""

from collections.abc import Collection, Mapping
from typing import Literal

Measure = Literal["words", "window", "phrase", "meaning", "tokens", "date", "fetched"]
Weights = Mapping[Measure, float]

_ALWAYS: Weights = {"date": 1.6, "fetched": -0.5}

WITH_TOKENS: Weights = {"words": 0.23, "phrase": 0.06, "meaning": 5.5, "tokens": 23.6, **_ALWAYS}
WITH_VECTORS: Weights = {"words": 0.45, "window": 0.32, "phrase": 0.43, "meaning": 13.2, **_ALWAYS}
KEYWORDS_ONLY: Weights = {"words": 0.59, "window": 0.46, "phrase": 0.41, **_ALWAYS}


def weights_for(signals: Collection[Measure]) -> Weights:
    """Picks the weights that were fitted for the signals that this search has."""
    return WITH_TOKENS if "tokens" in signals else WITH_VECTORS if "meaning" in signals else KEYWORDS_ONLY
