"""Putting pairs of a question and a text to the models, in as few calls as there are questions."""

from collections.abc import Sequence

from core.ports.models import Embedder, Reranker
from core.recall.chances import log_odds

Pair = tuple[str, str]


def cosines(embedder: Embedder, pairs: Sequence[Pair]) -> list[float]:
    questions = list(dict.fromkeys(question for question, _ in pairs))
    asked = dict(zip(questions, embedder.embed(questions, query=True), strict=True))
    vectors = embedder.embed([text for _, text in pairs])
    return [float(vector @ asked[question]) for (question, _), vector in zip(pairs, vectors, strict=True)]


def relevances(model: Reranker, pairs: Sequence[Pair]) -> list[float]:
    """In log odds."""
    found: dict[Pair, float] = {}
    for question in dict.fromkeys(question for question, _ in pairs):
        own = [pair for pair in pairs if pair[0] == question]
        found |= zip(own, model.relevance(question, [text for _, text in own]), strict=True)
    return [log_odds(found[pair]) for pair in pairs]
