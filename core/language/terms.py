"""Text as the terms that it is searched by."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

import Stemmer

# Scripts without spaces, or that glue particles on: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
)
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are marks, which \w leaves out
_ASCII_WORD = re.compile(r"o'[a-z]+|[a-z0-9]+(?:'[a-z]{1,2}\b)?")
# Compiled when first used, because such wide ranges are slow to compile and many commands meet only ASCII.
_WORD = rf"[{_UNSPACED}]+|[{_INDIC}]+|o'[a-z]+|[^\W_{_UNSPACED}]+(?:'[a-z]{{1,2}}\b)?"
_IS_UNSPACED = f"[{_UNSPACED}]"
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200c\u200d]")
_PLAIN = str.maketrans(
    {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_CLITICS = ("s", "d", "m", "re", "ve", "ll")
LONGEST_WORD = 64

_stemming = threading.Lock()  # a stemmer keeps state between calls


def terms(text: str) -> list[str]:
    """Folded and stemmed, in order, without stop words."""
    return [term for word in words(text) for term in terms_of(word)]


def words(text: str) -> list[str]:
    """Without case or accents. A run of a script that has no spaces is one word."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return re.findall(_WORD, unicodedata.normalize("NFC", bare).translate(_PLAIN))


def terms_of(word: str) -> tuple[str, ...]:
    if not word.isascii() and re.match(_IS_UNSPACED, word):
        # Characters and their pairs match any word, with no dictionary to disagree about where it ends.
        return (*word, *(word[n : n + 2] for n in range(len(word) - 1)))
    return _stems(word[:LONGEST_WORD])


@lru_cache(maxsize=100_000)
def _stems(word: str) -> tuple[str, ...]:
    word, _, ending = word.partition("'")
    if ending == "t":  # a negated auxiliary
        return ()
    if ending not in _CLITICS:
        word += ending
    if word in _stop_words():
        return ()
    word = _base_forms().get(word, word)
    with _stemming:
        return (_stemmer("russian" if "а" <= word[0] <= "я" else "english").stemWord(word),)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(word for line in data_lines("stopwords") for word in line)


@cache
def _base_forms() -> dict[str, str]:
    return {form: base for base, *forms in data_lines("inflections") for form in forms}


def data_lines(folder: str) -> list[list[str]]:
    """The words on each line of every language's file in a data folder."""
    folder_files = (files("core.language") / "data" / folder).iterdir()
    texts = (file.read_text("utf-8") for file in folder_files if file.name.endswith(".txt"))
    return [line.split() for text in texts for line in text.splitlines() if line and line[0] != "#"]
