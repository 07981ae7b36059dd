"""How much each signal counts. A score is their weighted sum, roughly the log odds of being the right page.

docs/benchmarks.md says what these were fitted on, and `bench/retrieval.py --fit` fits them again.
"""

from collections.abc import Collection, Mapping

_ALWAYS = {"date": 1.6, "fetched": -0.5}

WITH_TOKENS = {"words": 0.23, "phrase": 0.06, "meaning": 5.5, "tokens": 23.6, **_ALWAYS}
WITH_VECTORS = {"words": 0.45, "window": 0.32, "phrase": 0.43, "meaning": 13.2, **_ALWAYS}
KEYWORDS_ONLY = {"words": 0.59, "window": 0.46, "phrase": 0.41, **_ALWAYS}


def weights_for(signals: Collection[str]) -> Mapping[str, float]:
    return WITH_TOKENS if "tokens" in signals else WITH_VECTORS if "meaning" in signals else KEYWORDS_ONLY
