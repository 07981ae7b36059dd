"""The folded forms of a name by which text finds its page, and the keys that find it when it is misspelt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from core.folding import words
from core.language.words.dictionary import given_names, is_ordinary, places
from core.language.words.lexicon import joined, language
from core.language.words.terms import terms_of
from core.language.words.tokens import Token, is_han, split

MAX_NAME = 80  # characters; a longer title is a headline and not a name
LONGEST_TITLE = 12  # tokens
_OWNS = "'s"
_WITHIN_TITLES = frozenset("-:+/|")
_SUBTITLE = re.compile(r"\s+[-–—|]\s+|\s*[(（]|:\s")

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


@lru_cache(maxsize=10_000)
def handle(name: str) -> str:
    """Gives the form by which a name is looked up: no case, accents, punctuation, "Dr." or "Inc.".

    Pages are stored under it, so what it gives for a name must never change.
    """
    return _bare(split(name))


def handle_of(tokens: Sequence[Token]) -> str:
    """Gives the handle of a name in a sentence's tokens, where "'s" is a token of its own."""
    words: list[Token] = []
    for token in tokens:
        if words and token.norm == _OWNS:
            words[-1] = words[-1]._replace(norm=words[-1].norm + _OWNS)
        else:
            words.append(token)
    return _bare(words)


def _bare(tokens: Sequence[Token]) -> str:
    """Joins a name's tokens without case, accents, punctuation, "Dr." or "Inc."."""
    words = [token for token in tokens if token.norm[:1].isalnum() or token.norm == "&"]
    lexicon = language("zh" if is_han(joined(words)) else "en")
    while len(words) > 1 and "title" in lexicon.classes(words[0].norm):
        words = words[1:]
    for start in range(1, len(words)):
        if start + lexicon.at(words, start, "legal_form") == len(words):
            return joined(words[:start])
    return joined(words)


def spellings(tokens: Sequence[Token], start: int) -> Iterator[tuple[int, str]]:
    """Yields the end and the handle of each run of tokens from the start that could be a name."""
    words: list[str] = []
    plain = 0
    for end, token in enumerate(tokens[start : start + LONGEST_TITLE], start + 1):
        plain += token.text.islower()
        if plain > 4:
            return
        if token.norm[0].isalnum() or token.norm == "&":
            words.append(token.norm)
            yield end, " ".join(words)
        elif words and token.norm == _OWNS and end < len(tokens) and tokens[end].text.istitle():
            words[-1] += _OWNS  # Joe's Pizza
        elif token.norm not in _WITHIN_TITLES:
            return


def handles(title: str, type: str, aliases: Iterable[str] = ()) -> tuple[str, ...]:
    """Gives every handle for a page: the full name first, then aliases, then short forms people use."""
    return _handles(type, *(name for name in (title, *aliases) if len(name) <= MAX_NAME))


@lru_cache(maxsize=10_000)
def _handles(type: str, *names: str) -> tuple[str, ...]:
    if type in ("person", "company"):
        names += tuple(_SUBTITLE.split(name)[0] for name in names)
    full = [handle(name) for name in names[:8]]
    short = [form for one in full for form in _short_forms(split(one), type)]
    short += [one.replace(" & ", " and ") for one in full]
    return tuple(dict.fromkeys(form for form in full + short if form))


def _short_forms(words: list[Token], type: str) -> list[str]:
    if len(words) < 2:
        return []
    if type == "company":
        first = words[0].norm
        distinctive = first.isascii() and len(first) > 3 and not is_ordinary(first)
        taken = first in given_names() or first in places()
        return [company_stem(joined(words)), first if distinctive and not taken else ""]
    if type != "person":
        return []
    if is_han(words[0].norm):
        return [joined(words[1:])] if len(words) == 3 else []
    halves = [joined(words[:2]), joined(words[-2:])] if words[2:] else []  # María José, Ní Bhriain
    return [words[0].norm, words[-1].norm, f"{words[0].norm} {words[-1].norm}", *halves]


@lru_cache(maxsize=10_000)
def company_stem(handle: str) -> str:
    """Drops the closing words for a kind of organisation: "tern systems" gives "tern".

    Empty where the last word is part of the name proper.
    """
    words = split(handle)
    lexicon = language("zh" if is_han(handle) else "en")
    for start in range(1, len(words)):
        if start + lexicon.at(words, start, "organisation") == len(words):
            return company_stem(joined(words[:start])) or joined(words[:start])
    return ""


def names_in(text: str) -> set[str]:
    """Gives the text's words that may be names, folded.

    These are the words that are only ever capitalised, or any if the writer uses no capitals.
    """
    found = set(_LETTERS.findall(text))
    if not text.islower():
        found = {word for word in found if word[0].isupper() and word.lower() not in found}
    return {word for word in words(" ".join(found)) if could_be_name(word)}


def could_be_name(word: str) -> bool:
    """Whether the word is fit to match as a misspelt name: 4 to 24 letters, and one search term."""
    return SHORTEST <= len(word) <= LONGEST and word.isalpha() and len(terms_of(word)) == 1


@lru_cache(maxsize=20_000)
def spelling_keys(word: str) -> frozenset[str]:
    """Gives the keys by which a misspelling finds the word.

    Two words share a key if they sound alike, or differ by a letter added, lost, changed or moved.
    """
    shortened = (word[:n] + word[n + 1 :] for n in range(len(word)))
    return frozenset([f"~{word}", f"~~{_sound(word)}", *(f"~{one}" for one in shortened)])


def likeness(word: str, name: str) -> float:
    """Scores how like the name the word is spelt, from 0 to 1. It is 0 if it can't be a misspelling."""
    if spelling_keys(word).isdisjoint(spelling_keys(name)):
        return 0.0
    ratio = SequenceMatcher(None, word, name).ratio()
    sound = _sound(word)
    least = 0.75 if sound != _sound(name) else 0.45 if len(sound) > 2 else 0.6
    return ratio if ratio >= least else 0.0


def sounds_the_same(word: str, name: str) -> bool:
    """Whether two spellings sound the same: Viktor and Victor do, but Maria and Mario don't."""
    return len({_respelled(one, _SAME_SOUNDS) for one in (word, name)}) == 1


def _sound(word: str) -> str:
    return _respelled(word, _SOUNDS)


def _respelled(word: str, sounds: Sequence[tuple[str, str]]) -> str:
    for spelling, sound in sounds:
        word = re.sub(spelling, sound, word)
    return word
