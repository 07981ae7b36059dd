"""Text as the terms that it is searched and matched by: folded, stemmed and without stop words.

Also reads an action, such as "send her a quote", as terms that can be compared with another's.
"""

import re
import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain, dropwhile, takewhile

import Stemmer

from core.folding import UNSPACED, words
from core.language.words.lexicon import language_of
from core.language.words.tokens import is_han

_IS_UNSPACED = f"[{UNSPACED}]"
_CLITICS = ("s", "d", "m", "re", "ve", "ll")
LONGEST_WORD = 64

_stemming = threading.Lock()  # a stemmer keeps state between calls


def terms(text: str) -> list[str]:
    """Gives the text's search terms in order: its words, folded and stemmed, without stop words."""
    return list(chain.from_iterable(map(terms_of, words(text))))


def telling_terms(text: str) -> list[str]:
    """Gives a text's terms; for a Chinese word only its pairs of characters, as one matches too much."""
    own = terms(text)
    return [term for term in own if len(term) > 1 or not is_han(term)] if 1 < len(text) < 12 else own


def terms_of(word: str) -> tuple[str, ...]:
    """Gives one folded word's search terms: its stem, or none for a stop word.

    In a script without spaces, each character and each pair of neighbours is a term.
    """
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


@dataclass(frozen=True, slots=True)
class Deed:
    """An action, such as a promised one, as keys that can be compared with another's.

    In "send her a quote for 500 seats" the verb is "send" and the thing is "quote".
    """

    verb: str
    thing: tuple[str, ...]
    keys: frozenset[str]  # all of its terms
    hands_over: bool


@lru_cache(maxsize=1000)
def keys_of(text: str) -> tuple[str, ...]:
    """Gives the text's terms cut to five letters, so "intro", "introduce" and "introduction" match."""
    return tuple(term[:5] for term in terms(text) if len(term) > 1 or not is_han(term))


@lru_cache(maxsize=1000)
def read_deed(wording: str, names: frozenset[str] = frozenset()) -> Deed:
    """Reads the wording of an action into its verb, the thing acted on and its keys.

    `names` holds the keys of the people involved. They say nothing about the deed, so are left out.
    """
    language = language_of(wording)
    tokens = language.tokens(wording)
    if is_han(wording):  # 把报价单发给他: the thing is what is left between the verbs and the grammar
        kept = "".join(
            " " if language.classes(t.norm) & {"grammar_words", "hand_over"} else t.text for t in tokens
        )
        keys = tuple(key for key in keys_of(kept) if key not in names)
        return Deed("", keys, frozenset(keys or keys_of(wording)), hands_over=False)
    opening = language.classes(tokens[0].norm) if tokens else frozenset()
    rest = dropwhile(
        lambda token: "grammar_words" in language.classes(token.norm), tokens["deliver" in opening :]
    )
    direct = takewhile(lambda token: "preposition" not in language.classes(token.norm), rest)
    words = " ".join(token.text for token in direct if "indefinite" not in language.classes(token.norm))
    thing = tuple(key for key in keys_of(words) if key not in names)
    verb = next(iter(keys_of(tokens[0].text)), "") if tokens else ""
    return Deed(verb, thing, frozenset(keys_of(wording)) - names, "hand_over" in opening)
