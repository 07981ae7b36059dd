"""BM25 over whole sections, over a few lines, and over pairs of words that stand together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.search.ranking.lines import Layout, Scores

SATURATION, LENGTH_EFFECT = 1.2, 0.75  # BM25's k1 and b, as is usual
HEADING = 2.0  # a term in the title counts as this many in the text
OTHER_SPEAKER = 0.3


@dataclass(frozen=True, slots=True)
class KeywordScores:
    """BM25 scores for each section: as a whole, by its best few lines, and by pairs of words."""

    section: Scores
    window: Scores
    phrase: Scores
    passages: Scores  # one for each passage
    found: list[list[bool]]  # whether each section holds each term


def keyword_scores(
    layout: Layout,
    asked: Sequence[str],
    weights: Mapping[str, float],
    typical_length: float,
    others: NDArray[np.bool_],
) -> KeywordScores:
    """Scores the candidates by BM25. Terms count for more in a heading, and less in `others` lines."""
    columns = {term: n for n, term in enumerate(weights)}
    rarity = np.array(list(weights.values()))
    sizes = np.array([len(line.terms) for line in layout.lines])
    codes = np.array([columns.get(term, -1) for line in layout.lines for term in line.terms], np.intp)
    line_of = np.repeat(np.arange(len(sizes)), sizes)

    worth = np.where(others, OTHER_SPEAKER, 1.0)
    worth[layout.passage_lines[[passage.span is None for passage in layout.passages]]] = HEADING
    counts = np.zeros((len(sizes), len(columns)))
    np.add.at(counts, (line_of[codes >= 0], codes[codes >= 0]), 1)
    counts *= worth[:, None]

    pairs = sorted({(columns[a], columns[b]) for a, b in pairwise(asked) if a in columns and b in columns})
    together = np.zeros((len(layout.sections), len(pairs)))
    for n, (a, b) in enumerate(pairs):
        lines = line_of[:-1][(codes[:-1] == a) & (codes[1:] == b) & (line_of[:-1] == line_of[1:])]
        np.add.at(together[:, n], layout.section_of_line[lines], worth[lines])
    pair_rarity = np.array([(rarity[a] + rarity[b]) / 2 for a, b in pairs])

    in_section = np.add.reduceat(counts, layout.section_lines)
    lengths = np.add.reduceat(sizes, layout.section_lines) / max(typical_length, 1)
    window_sizes = layout.windows(sizes.astype(float), np.add)
    in_window = _bm25(layout.windows(counts, np.add), window_sizes / max(window_sizes.mean(), 1), rarity)
    return KeywordScores(
        _bm25(in_section, lengths, rarity),
        layout.best_line(in_window),
        _bm25(together, lengths, pair_rarity),
        _bm25(np.add.reduceat(counts, layout.passage_lines), np.ones(len(layout.passages)), rarity),
        (in_section > 0).tolist(),
    )


def _bm25(counts: Scores, relative_lengths: Scores, rarity: Scores) -> Scores:
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relative_lengths)
    scores: Scores = (counts * (SATURATION + 1) / (counts + damping[:, None])) @ rarity
    return scores
