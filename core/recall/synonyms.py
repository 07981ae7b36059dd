"""Whether a question and a note may have two words for one thing."""

from collections.abc import Sequence
from contextlib import suppress

from core.errors import Unavailable
from core.recall.inquiry import Inquiry

ALIKE = 0.55  # the cosine of "price" with "cost" is above it, and that of "seat" with "flight" below


def may_be_synonyms(inquiry: Inquiry, asked: Sequence[str], written: Sequence[str]) -> bool:
    """Any of the one with any of the other. They may be, where no embedder can tell."""
    if asked and written and (embedder := inquiry.brain.embedder) and inquiry.is_legible:
        with suppress(Unavailable):
            vectors = embedder.embed([*asked, *written])
            return bool((vectors[: len(asked)] @ vectors[len(asked) :].T).max() >= ALIKE)
    return True
