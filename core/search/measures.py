"""Everything that is measured about the candidates for one query, BM25 among it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.brain import Brain
from core.errors import Unavailable
from core.language.words.terms import terms
from core.ports.models import Embedded
from core.search.candidates import Candidates, gather
from core.search.circumstances import Voices, date_scores, periods_in, voices
from core.search.layout import Layout, Matches, Scores
from core.search.meaning import MeaningScores, embed_query, meaning_scores, stored_meanings
from core.search.sections import Section
from core.search.weights import Measure, Weights, weights_for

LONGEST_QUERY = 2_000  # characters; the rest is ignored
NEAR_IN_MEANING = 0.2  # the cosine below which meaning alone is no reason to show a page
NEAR_TO_TITLE = 0.45  # very short texts are all somewhat alike
NEAR_IN_TIME = 0.3
MEANING_IN_PASSAGE = 8.0  # against BM25, in choosing which passage to quote

SATURATION, LENGTH_EFFECT = 1.2, 0.75  # BM25's k1 and b, as is usual
HEADING = 2.0  # a term in the title counts as this many in the text
OTHER_SPEAKER = 0.3


@dataclass(slots=True)
class Evidence:
    """What was measured about one query's candidates: signals to rank by, and reasons to show each.

    Each signal and each reason has an entry for every section, and `passages` has a row for each.
    """

    sections: list[Section] = field(default_factory=list)
    signals: dict[Measure, Scores] = field(default_factory=dict)
    reasons: dict[str, list[bool]] = field(default_factory=dict)
    passages: list[Scores] = field(default_factory=list)
    matches: Matches | None = None
    embedder_failed: bool = False

    def total(self, weights: Weights) -> Scores:
        """Gives each section's score: the weighted sum of its signals."""
        weighted = (weights.get(name, 0) * signal for name, signal in self.signals.items())
        return sum(weighted, np.zeros(len(self.sections)))


def weigh(brain: Brain, query: str, today: date, limit: int) -> Evidence:
    """Gathers the query's candidates and measures each signal. Raises Unavailable if the index does."""
    query, evidence = query[:LONGEST_QUERY], Evidence()
    if not any(map(str.isalnum, query)):
        return evidence
    asked, periods = _embed(brain, query, evidence), periods_in(query, today)
    found = gather(brain, query, asked, [period.days for period in periods], limit)
    if not found.sections:
        return evidence

    if asked and found.wording != query:  # to the embedder, a misspelt name is like any other foreign word
        query, asked = found.wording, _embed(brain, found.wording, evidence)
    layout = Layout(found.sections)
    speaking = voices(query, brain.owner_names[0], layout)
    weights = found.rarity | {term: w for term, w in found.respelt.items() if term not in found.rarity}
    keywords = keyword_scores(layout, terms(query), weights, found.typical_length, speaking.others)
    days = [section.day for section in found.sections]
    nearness = np.array([max((one.nearness(day) for one in periods if day), default=0.0) for day in days])
    evidence.sections = found.sections
    evidence.signals = {
        "words": keywords.section,
        "window": keywords.window,
        "phrase": keywords.phrase,
        "fetched": np.array([float(section.source.kind == "web") for section in found.sections]),
    }
    evidence.reasons = {
        "words": [any(row[: len(found.rarity)]) for row in keywords.found],
        "spelling": [any(row[len(found.rarity) :]) for row in keywords.found],
        "date": (nearness >= NEAR_IN_TIME).tolist(),
    }
    passages = keywords.passages
    if asked and (meaning := _meaning(brain, {query: asked}, found, layout, passages, speaking, evidence)):
        measured: dict[Measure, Scores | None] = {"meaning": meaning.section, "tokens": meaning.tokens}
        for name, scores in measured.items():
            if scores is not None:
                evidence.signals[name] = asked.legible * _filled(scores, keywords.section)
        evidence.matches = meaning.matches
        floors = np.array([NEAR_IN_MEANING if one.span else NEAR_TO_TITLE for one in layout.passages])
        margins = np.nan_to_num(meaning.passages) - floors
        evidence.reasons["meaning"] = (layout.best_passage(margins) >= 0).tolist()
        typical = np.nan_to_num(meaning.passages, nan=float(np.nanmean(meaning.passages)))
        passages = passages + MEANING_IN_PASSAGE * asked.legible * typical
    evidence.signals["date"] = date_scores(nearness, evidence.total(weights_for(evidence.signals)))
    evidence.passages = np.split(passages, layout.section_passages[1:])
    return evidence


def _embed(brain: Brain, text: str, evidence: Evidence) -> Embedded | None:
    try:
        embedded = embed_query(brain.embedder, text) if brain.embedder else None
    except Unavailable:
        evidence.embedder_failed = True
        return None
    return embedded if embedded and embedded.legible else None


def _meaning(
    brain: Brain,
    wordings: dict[str, Embedded],
    found: Candidates,
    layout: Layout,
    promise: Scores,
    speaking: Voices,
    evidence: Evidence,
) -> MeaningScores | None:
    if not (stored := stored_meanings(brain, found, layout, promise)):
        return None
    worth_rewording = speaking.first_person not in wordings and any(one.tokens for one in stored.values())
    if worth_rewording and (reworded := _embed(brain, speaking.first_person, evidence)):
        wordings[speaking.first_person] = reworded
    return meaning_scores(wordings, stored, layout, found.rarity, speaking)


def _filled(scores: Scores, keywords: Scores) -> Scores:
    """Gives each section that isn't embedded yet the score at its keyword rank, so it isn't buried."""
    known = -np.sort(-scores[~np.isnan(scores)])
    ranks = np.searchsorted(np.sort(-keywords), -keywords)
    return np.where(np.isnan(scores), known[np.minimum(ranks, len(known) - 1)], scores)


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
