"""Fitting the ranking's weights: a softmax of each evidence page against the pages that aren't evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np

from core.search.layout import Scores
from core.search.weights import KEYWORDS_ONLY, WITH_TOKENS, WITH_VECTORS

FOLDS = 5
NEWTON_STEPS = 16
SHRINKAGE = 1e-3


@dataclass(frozen=True, slots=True)
class Example:
    corpus: int
    pages: list[str]  # the page of each candidate
    signals: Mapping[Any, Scores]  # by a search's measures, or an answer's signals
    evidence: frozenset[str]
    kind: str = ""  # each kind counts as much as any other, however many questions it has

    def table(self, names: Sequence[str]) -> Scores:
        return np.column_stack([self.signals[name] for name in names])


def report_fit(examples: Sequence[Example], top: int) -> None:
    """Whole corpora are held out, so no question is scored by weights that saw its notes."""
    print("\nFitted weights, and recall on held-out corpora")
    for shipped in (WITH_TOKENS, WITH_VECTORS, KEYWORDS_ONLY):
        names = [name for name in shipped if name != "fetched"]
        usable = [one for one in examples if one.signals.keys() >= set(names)]
        if len({one.corpus % FOLDS for one in usable}) < 2:
            continue
        held_out = []
        for fold in range(FOLDS):
            weights = fit([one for one in usable if one.corpus % FOLDS != fold], names)
            held_out += [_recall(one, names, weights, top) for one in usable if one.corpus % FOLDS == fold]
        fitted = (f"{name} {weight:.2f}" for name, weight in zip(names, fit(usable, names), strict=True))
        print(f"{mean(held_out):.3f}  {', '.join(fitted)}")


def _recall(example: Example, names: Sequence[str], weights: Scores, top: int) -> float:
    ranked = dict.fromkeys(example.pages[n] for n in np.argsort(-example.table(names) @ weights))
    return len(example.evidence.intersection(list(ranked)[:top])) / len(example.evidence)


def fit(examples: Sequence[Example], names: Sequence[str]) -> Scores:
    spread = np.sqrt(np.mean([one.table(names).var(0) for one in examples], axis=0)) + 1e-9
    contests = []  # each rival's signals less the evidence page's, and how much the contest counts
    kinds = Counter(one.kind for one in examples)
    for one in examples:
        table, wanted = one.table(names) / spread, np.array([page in one.evidence for page in one.pages])
        share = 1 / len(one.evidence) / kinds[one.kind] / len(kinds)
        contests += [(np.vstack([row, table[~wanted]]) - row, share) for row in table[wanted]]
    weights = np.zeros(len(names))
    for _ in range(NEWTON_STEPS):
        slope, curvature = SHRINKAGE * weights, SHRINKAGE * np.eye(len(names))
        for rivals, share in contests:
            scores = rivals @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            expected = chances @ rivals
            slope += share * expected
            curvature += share * ((rivals.T * chances) @ rivals - np.outer(expected, expected))
        step = np.linalg.solve(curvature, slope)
        weights -= 0.7 * step / max(1, np.linalg.norm(step))  # a long step overshoots
    fitted: Scores = weights / spread
    return fitted
