"""Every line of every candidate in one table, and how near each token of the query comes to each line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.search.sections import Line, Section

Scores = NDArray[np.floating[Any]]


class Layout:
    """The candidates' passages and lines as flat lists, so that arrays can score them all at once."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections
        self.passages = [passage for section in sections for passage in section.content.passages]
        self.lines = [line for section in sections for line in section.content.lines]
        # Where each section's lines, each passage's lines and each section's passages begin.
        self.section_lines = _starts([len(section.content.lines) for section in sections])
        self.passage_lines = _starts([len(passage.lines) for passage in self.passages])
        self.section_passages = _starts([len(section.content.passages) for section in sections])
        self.section_of_line = np.searchsorted(self.section_lines, np.arange(len(self.lines)), "right") - 1

    def windows(self, rows: Scores, combine: np.ufunc) -> Scores:
        """Combines each line's row with its neighbours' in the section, as answers follow questions."""
        joined = np.flatnonzero(np.diff(self.section_of_line) == 0)
        result = rows.copy()
        result[joined] = combine(result[joined], rows[joined + 1])
        result[joined + 1] = combine(result[joined + 1], rows[joined])
        return result

    def best_line(self, scores: Scores) -> Scores:
        """Gives each section's highest score, from a score for each line."""
        return np.maximum.reduceat(scores, self.section_lines)

    def best_passage(self, scores: Scores) -> Scores:
        """Gives each section's highest score, from a score for each passage."""
        return np.maximum.reduceat(scores, self.section_passages)


def _starts(sizes: list[int]) -> NDArray[np.intp]:
    return np.cumsum([0, *sizes[:-1]], dtype=np.intp)


@dataclass(frozen=True, slots=True)
class Matches:
    """How near in meaning each token of the query comes to each line."""

    wording: str
    tokens: Sequence[tuple[int, int]]  # each one's characters in the wording
    weights: Scores
    lines: Sequence[Line]  # only those that have token vectors
    cosines: Scores  # a row for each line, a column for each token

    def in_talk(self, source: str) -> "Matches | None":
        """Keeps only one source's lines that have a speaker, in the order said. None if it has none."""
        rows = [n for n, line in enumerate(self.lines) if line.speaker and line.source == source]
        rows.sort(key=lambda n: self.lines[n].span)
        return (
            replace(self, lines=[self.lines[n] for n in rows], cosines=self.cosines[rows]) if rows else None
        )

    def likeness(self, before: int = 0, after: int = 0) -> list[float]:
        """Scores each line by the weighted sum of the query tokens' best cosines.

        A token may also find its match up to `before` lines earlier or `after` lines later.
        """
        best = self.cosines.copy()
        for step in range(1, before + 1):
            best[step:] = np.maximum(best[step:], self.cosines[:-step])
        for step in range(1, after + 1):
            best[:-step] = np.maximum(best[:-step], self.cosines[step:])
        scores: list[float] = (best @ self.weights).tolist()
        return scores

    def _pieces(self, phrase: str) -> NDArray[np.bool_]:
        found = re.search(rf"(?<!\w){re.escape(phrase)}", self.wording)
        first, last = found.span() if found else (0, 0)
        return np.array([first <= start < last for start, _ in self.tokens])

    def _weighted(self, weights: Scores) -> "Matches":
        return replace(self, weights=weights / weights.sum()) if weights.any() else self
