"""How much of a question's topic a text has, word for word."""

import math
from collections.abc import Sequence

from core.brain import Brain
from core.language.terms import terms
from core.language.tokens import is_han
from core.language.words import Word
from core.recall.retrieve import rarity

ABSENT_IDF = 0.01


class Topic:
    def __init__(self, brain: Brain, words: Sequence[Word]) -> None:
        self.words = [(word, own) for word in words if (own := set(telling_terms(word.text)))]
        rare = rarity(brain, [term for _, own in self.words for term in own] + ["\0"])
        # Nouns say what is asked about. Verbs are what people most often put in other words.
        self._weights = [
            math.sqrt(max(0.3, *(rare[term] for term in own))) * (0.6 if word.tag == "verb" else 1)
            for word, own in self.words
        ]
        self.in_the_brain = {term for term, idf in rare.items() if idf < rare["\0"] - ABSENT_IDF}

    @property
    def weights(self) -> dict[str, float]:
        return {word.text: weight for (word, _), weight in zip(self.words, self._weights, strict=True)}

    def share_in(self, among: set[str]) -> float:
        shares = (found(wanted, among) for _, wanted in self.words)
        weighted = sum(weight * share for weight, share in zip(self._weights, shares, strict=True))
        return weighted / sum(self._weights) if self._weights else 1.0


def found(wanted: set[str], among: set[str]) -> float:
    """Chinese words that share a character are often related, which counts for half."""
    characters = {character for term in wanted if is_han(term) for character in term}
    return max(len(wanted & among) / len(wanted), len(characters & among) / (2 * len(characters) or 1))


def telling_terms(text: str) -> list[str]:
    """For a Chinese word, its pairs of characters: a single one matches too much."""
    own = terms(text)
    return [term for term in own if len(term) > 1 or not is_han(term)] if 1 < len(text) < 12 else own
