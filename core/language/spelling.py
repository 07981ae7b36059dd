"""Finding a name that was misspelt: keys that near spellings share, and a test of how near they are."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from core.language.terms import terms_of, words

SHORTEST, LONGEST = 4, 24
_LETTERS = re.compile(rf"\b[^\W\d_]{{{SHORTEST},{LONGEST}}}\b")

# Spellings of one sound, replaced in this order.
_SOUNDS = [
    ("ph|bh|v|w", "f"),
    ("sch|sh|^si(?=[ao])|^se(?=a)|c(?=[eiy])|z", "s"),
    ("x", "ks"),
    ("[cq]", "k"),
    ("^[aeiouy]", "a"),
    ("(?<=.)[aeiouyh]", ""),
    (r"(.)\1+", r"\1"),
]
_SAME_SOUNDS = [
    ("ph", "f"),
    ("c(?=[eiy])|z", "s"),
    ("c", "k"),
    ("y", "i"),
    ("(?<=[tk])h|h$", ""),
    _SOUNDS[-1],
]


def names_in(text: str) -> set[str]:
    """Folded words that may be names: those only ever capitalised, or any if the writer uses no capitals."""
    found = set(_LETTERS.findall(text))
    if not text.islower():
        found = {word for word in found if word[0].isupper() and word.lower() not in found}
    return {word for word in words(" ".join(found)) if could_be_name(word)}


def could_be_name(word: str) -> bool:
    return SHORTEST <= len(word) <= LONGEST and word.isalpha() and len(terms_of(word)) == 1


@lru_cache(maxsize=20_000)
def spelling_keys(word: str) -> frozenset[str]:
    """Two words share a key if they sound alike, or differ by a letter added, lost, changed or moved."""
    shortened = (word[:n] + word[n + 1 :] for n in range(len(word)))
    return frozenset([f"~{word}", f"~~{_sound(word)}", *(f"~{one}" for one in shortened)])


def likeness(word: str, name: str) -> float:
    """From 0 to 1, and 0 unless the word could be a misspelling of the name."""
    if spelling_keys(word).isdisjoint(spelling_keys(name)):
        return 0.0
    ratio = SequenceMatcher(None, word, name).ratio()
    sound = _sound(word)
    least = 0.75 if sound != _sound(name) else 0.45 if len(sound) > 2 else 0.6
    return ratio if ratio >= least else 0.0


def sounds_the_same(word: str, name: str) -> bool:
    """Viktor and Victor do. Maria and Mario don't."""
    return len({_respelled(one, _SAME_SOUNDS) for one in (word, name)}) == 1


def _sound(word: str) -> str:
    return _respelled(word, _SOUNDS)


def _respelled(word: str, sounds: Sequence[tuple[str, str]]) -> str:
    for spelling, sound in sounds:
        word = re.sub(spelling, sound, word)
    return word
