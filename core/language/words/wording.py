"""Small models that label a text by its words and pairs of words, in English or Chinese.

`python -m bench.wording --fit` writes their weights.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

from core.language.words.dictionary import is_ordinary, lemmas
from core.language.words.lexicon import DATA, Language
from core.language.words.tokens import Token, is_han

FITTED = ("en", "zh")
_TELLING = ("wh", "be", "do", "have", "modal", "pronoun", "preposition", "weekday", "month", "negation")

Label = TypeVar("Label", bound=str)


class WordingModel(Generic[Label]):
    """A softmax regression. Its file has a line for each feature, with a weight for each label."""

    def __init__(self, name: str, labels: Sequence[Label]) -> None:
        self.file, self.labels = DATA / "wording" / f"{name}.tsv", labels

    def chances(self, features: Iterable[str]) -> dict[Label, float]:
        rows = [_weights(self._rows[one]) for one in sorted(features) if one in self._rows]
        totals = [sum(column) for column in zip(*rows, strict=True)]
        odds = [math.exp(one - max(totals)) for one in totals]
        return {label: one / sum(odds) for label, one in zip(self.labels, odds, strict=True)}

    @cached_property
    def _rows(self) -> dict[str, str]:
        """Each feature's weights, still as text, since a message needs only a few of them."""
        lines = (line.partition("\t") for line in self.file.read_text("utf-8").splitlines())
        return {feature: row for feature, _, row in lines}


@lru_cache(maxsize=10_000)
def _weights(row: str) -> tuple[float, ...]:
    return tuple(map(float, row.split()))


def features(tokens: Sequence[Token], language: Language) -> set[str]:
    """The words, pairs of words, and pairs of their sorts. "^" and "$" stand for the text's ends."""
    words = [part for token in tokens for part in _parts(token.norm)]
    sorts = [_sort(word, language) for word in words]
    pairs = (f"{one} {two}" for row in (words, sorts) for one, two in pairwise(["^", *row, "$"]))
    opening, length = " ".join(["^", *words[:2]]), f"<length {len(words).bit_length()}>"
    return {"<any>", *words, *sorts, *pairs, opening, length}


def _parts(word: str) -> Iterator[str]:
    if is_han(word):
        yield from word
    else:
        yield "0" if any(map(str.isdigit, word)) else word


@lru_cache(maxsize=10_000)
def _sort(word: str, language: Language) -> str:
    """What stands for a word in a pattern, so that "did Ana" and "does Omar" count as alike."""
    if known := next((one for one in _TELLING if one in language.classes(word)), ""):
        return f"<{known}>"
    if not word.isascii() or not word.isalpha() or "grammar_words" in language.classes(word):
        return word
    if not is_ordinary(word):
        return "<name>"
    if not (verb := lemmas(word).get("VERB")):
        return "<word>"
    if verb == word:
        return "<deed>" if "deliver" in language.classes(word) else "<verb>"
    return "<doing>" if word.endswith("ing") else "<word>" if word.endswith("s") else "<past>"
