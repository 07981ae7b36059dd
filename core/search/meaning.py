"""Likeness of meaning: between whole passages, and between each word asked and its nearest word found."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.brain import Brain
from core.language.words.terms import terms
from core.ports.index import Meaning
from core.ports.models import Embedded, Embedder, TokenEmbedder
from core.search.candidates import Candidates
from core.search.circumstances import Voices
from core.search.layout import Layout, Matches, Scores
from core.search.sections import Passage
from core.search.token_vectors import match_tokens

MOST_PASSAGES = 300  # whose vectors one search reads
MOST_TOKENS = 96  # of the query
BY_RARITY = 1 / 3  # the share of a token's weight that follows its word's rarity; the rest is even
OTHER_SPEAKER = 0.1  # taken from the cosines of their words

_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class MeaningScores:
    """How near passages and sections are to the query in meaning. NaN where one isn't embedded."""

    passages: Scores
    section: Scores
    tokens: Scores | None  # None when the embedder gives no token vectors
    matches: Matches | None = None


def embed_query(embedder: Embedder, query: str) -> Embedded:
    """Embeds the query, with a vector for each token too if the embedder gives those."""
    if isinstance(embedder, TokenEmbedder):
        return embedder.embed_tokens([query], query=True)[0]
    vector = embedder.embed([query], query=True)[0]
    return Embedded(vector, np.empty((0, len(vector)), np.float32), [])


def stored_meanings(brain: Brain, found: Candidates, layout: Layout, promise: Scores) -> dict[int, Meaning]:
    """Fetches the candidate passages' stored vectors, keyed by passage number.

    When there are too many, each section's most promising passages come first.
    """
    assert brain.embedder
    known = {meaning.key: meaning for meaning in found.nearest}
    ordered = layout.passages if len(layout.passages) <= MOST_PASSAGES else _in_turns(layout, promise)
    keys = [passage.key for passage in ordered if passage.embed and passage.key not in known]
    known |= brain.index.meanings(brain.id, brain.embedder.space, keys[:MOST_PASSAGES])
    # Keys follow the text, so the vector of a sentence that has been forgotten is never matched.
    return {n: known[passage.key] for n, passage in enumerate(layout.passages) if passage.key in known}


def _in_turns(layout: Layout, promise: Scores) -> list[Passage]:
    """Each section's most promising passage, then each one's second, and so on."""
    by_section = np.split(promise, layout.section_passages[1:])
    turn = np.concatenate([np.argsort(np.argsort(-one, kind="stable")) for one in by_section])
    return [layout.passages[n] for n in np.argsort(turn, kind="stable")]


def meaning_scores(
    wordings: Mapping[str, Embedded],
    stored: Mapping[int, Meaning],
    layout: Layout,
    rarity: Mapping[str, float],
    voices: Voices,
) -> MeaningScores:
    """Scores the candidates by meaning: passage by passage and, where possible, token by token.

    `wordings` holds the query as it was asked, and then perhaps in the first person.
    """
    cosines = np.full(len(layout.passages), np.nan)
    cosines[list(stored)] = (
        np.stack([one.vector for one in stored.values()]) @ next(iter(wordings.values())).vector
    )
    ranked = cosines - OTHER_SPEAKER * np.logical_and.reduceat(voices.others, layout.passage_lines)
    section = np.fmax.reduceat(ranked, layout.section_passages)
    if not all(one.spans for one in wordings.values()) or not any(one.tokens for one in stored.values()):
        return MeaningScores(cosines, section, None)

    asked = np.concatenate([one.tokens[:MOST_TOKENS] for one in wordings.values()])
    first_lines = layout.passage_lines[list(stored)].tolist()
    lines, best = match_tokens(asked, [one.tokens for one in stored.values()], first_lines)
    matches = np.zeros((len(layout.lines), len(asked)), np.float32)
    matches[lines] = best - OTHER_SPEAKER * voices.others[lines, None]
    windows = layout.windows(matches, np.maximum)
    weights = [_token_weights(text, one, rarity) for text, one in wordings.items()]
    parts = np.split(windows, [len(weights[0])], axis=1)
    scores = [layout.best_line(part @ weight) for part, weight in zip(parts, weights, strict=False)]
    tokens = np.where(voices.named, np.mean(scores, axis=0), scores[0])
    wording, embedded = list(wordings.items())[-1]
    by_line = Matches(
        wording,
        embedded.spans[:MOST_TOKENS],
        weights[-1],
        [layout.lines[n] for n in lines],
        best[:, -len(weights[-1]) :],
    )
    return MeaningScores(cosines, section, np.where(np.isnan(section), np.nan, tokens), by_line)


def _token_weights(text: str, embedded: Embedded, rarity: Mapping[str, float]) -> Scores:
    starts = np.array([start for start, _ in embedded.spans[:MOST_TOKENS]])
    weights = np.zeros(len(starts))
    for word in _WORD.finditer(text):
        if (pieces := (starts >= word.start()) & (starts < word.end())).any():
            weights[pieces] = max((rarity.get(term, 0) for term in terms(word[0])), default=0) / pieces.sum()
    shares: Scores = weights / weights.sum() if weights.any() else np.full(len(starts), 1 / len(starts))
    return BY_RARITY * shares + (1 - BY_RARITY) / len(starts)
