"""What is known about a language's words. All of it comes from data/languages, one file a language."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any, Protocol, cast, get_args

from core.folding import fold
from core.language.words.tokens import Token, is_han, split
from core.language.words.word_classes import Section, WordClass
from core.values import Span

DATA = files("core.language") / "data"
DEFAULT = "en"
LONGEST_PHRASE = 12
_SECTIONS, _CLASSES = get_args(Section), frozenset(get_args(WordClass))
_PLAIN_WORDS = re.compile("[a-z]+(?: [a-z]+)*")
_BRACES = re.compile(r"\{([^{}]*)\}")
_NO_CLASSES: frozenset[WordClass] = frozenset()


class Normed(Protocol):
    """Anything with a normalised spelling, such as a token or a word."""

    @property
    def norm(self) -> str: ...


def entries(listed: str) -> list[str]:
    """Splits a comma-separated list, and expands braces as a shell does.

    "brief {me|us} {on|}" stands for four entries.
    """
    expanded = (one for entry in listed.split(",") for one in (_expand(entry) if "{" in entry else [entry]))
    return [" ".join(words) for one in expanded if (words := one.split())]


def _expand(entry: str) -> list[str]:
    if not (braces := _BRACES.search(entry)):
        return [entry]
    before, after = entry[: braces.start()], entry[braces.end() :]
    return [one for choice in braces[1].split("|") for one in _expand(before + choice + after)]


def joined(parts: Sequence[Normed]) -> str:
    """Joins the parts' normalised spellings with spaces."""
    return " ".join(part.norm for part in parts)


def key_of(phrase: str) -> str:
    """Gives the key by which a phrase is looked up: its normalised tokens, joined with spaces."""
    if _PLAIN_WORDS.fullmatch(phrase):  # most of a language's thousands, which every command reads
        return phrase
    return joined(split(phrase)).replace("' s", "'s")


class Language:
    """Sorts words and phrases into named classes, such as `preposition`. Each section is a class too."""

    def __init__(self, code: str, data: Mapping[str, Any]) -> None:
        self.code = code
        self.has_grammar: bool = data.get("grammar", False)
        self.capitalises_nouns: bool = data.get("capitalises_nouns", False)
        self.verb_classes = list(
            map(_known, entries(data.get("verb_classes", "")))
        )  # in place of a dictionary
        self._layers = [_read(data["includes"]), data] if "includes" in data else [data]
        self._contractions = self._merged("contractions")
        self._clitics = self._merged("clitics")

    def classes(self, key: str) -> frozenset[WordClass]:
        """Gives the classes of a word or phrase, by its key (see `key_of`)."""
        return self._classes.get(key, _NO_CLASSES)

    def at(self, parts: Sequence[Normed], index: int, *kinds: WordClass) -> int:
        """Counts the parts in the longest phrase of these classes that starts at the index, or gives 0."""
        if not 0 <= index < len(parts) or self._opened_by.get(parts[index].norm, _NO_CLASSES).isdisjoint(
            kinds
        ):
            return 0
        longest, key = 0, ""
        for length, part in enumerate(parts[index : index + LONGEST_PHRASE], 1):
            key = f"{key} {part.norm}" if key else part.norm
            if not self.classes(key).isdisjoint(kinds):
                longest = length
            if key not in self._opened_by:
                break
        return longest

    def find(self, parts: Sequence[Normed], *kinds: WordClass) -> range | None:
        """Gives the positions of the first phrase of these classes, or None."""
        found = (range(i, i + n) for i in range(len(parts)) if (n := self.at(parts, i, *kinds)))
        return next(found, None)

    def value(self, parts: Sequence[Normed], index: int, table: WordClass) -> tuple[int, Any]:
        """The length and meaning of the table's longest phrase at the index, or (0, None)."""
        length = self.at(parts, index, table)
        return length, self._tables[table][joined(parts[index : index + length])] if length else None

    def tokens(self, text: str, within: Span | None = None) -> list[Token]:
        """Splits the text into tokens, with contractions spelled out: "he'll" gives "he" and "will"."""
        return [part for token in split(text, within) for part in self._spelled_out(token)]

    def _spelled_out(self, token: Token) -> list[Token]:
        if (full := self._contractions.get(token.norm)) and not (
            token.text.isupper() and len(token.text) > 1
        ):
            return [Token(token.text, token.span, word) for word in full.split()]
        for ending, word in self._clitics.items() if "'" in token.norm else ():
            if token.norm.endswith(ending) and len(token.text) > len(ending):
                size, (start, end) = len(ending), token.span
                stem = Token(token.text[:-size], Span(start, end - size), token.norm[:-size])
                return [stem, Token(token.text[-size:], Span(end - size, end), word)]
        return [token]

    def _merged(self, section: str) -> dict[str, str]:
        return {fold(key): value for layer in self._layers for key, value in layer.get(section, {}).items()}

    @cached_property
    def _tables(self) -> dict[str, dict[str, Any]]:
        tables: dict[str, dict[str, Any]] = {}
        for layer in self._layers:
            for name, table in layer.get("tables", {}).items():
                for listed, meaning in table.items():
                    tables.setdefault(name, {}).update({key_of(one): meaning for one in entries(listed)})
        return tables

    @cached_property
    def _classes(self) -> dict[str, frozenset[WordClass]]:
        members = [(name, key) for name, table in self._tables.items() for key in table]
        for layer in self._layers:
            for section in _SECTIONS:
                for name, listed in layer.get(section, {}).items():
                    members += [(kind, key_of(one)) for one in entries(listed) for kind in (name, section)]
        classes: dict[str, frozenset[WordClass]] = {}
        for name, key in members:
            classes[key] = classes.get(key, _NO_CLASSES) | {_known(name)}
        return classes

    @cached_property
    def _opened_by(self) -> dict[str, frozenset[WordClass]]:
        """Maps the first words of phrases to those phrases' classes, so most look-ups fail at once."""
        found: dict[str, frozenset[WordClass]] = {}
        for key, classes in self._classes.items():
            words = key.split(" ")
            for opening in (" ".join(words[:length]) for length in range(1, len(words) + 1)):
                found[opening] = found.get(opening, _NO_CLASSES) | classes
        return found


def _known(name: str) -> WordClass:
    if name not in _CLASSES:
        raise ValueError(
            f"A language's file has a class {name!r}. Fix its spelling, or add it to word_classes.py."
        )
    return cast(WordClass, name)


@cache
def _read(code: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "languages" / f"{code}.toml").read_text("utf-8"))


@cache
def language(code: str = DEFAULT) -> Language:
    return Language(code, _read(code))


@cache
def _telltales() -> dict[str, frozenset[str]]:
    codes = sorted(file.name.removesuffix(".toml") for file in (DATA / "languages").iterdir())
    return {code: frozenset(map(fold, entries(_read(code)["telltales"]))) for code in codes}


def says(text: str, *classes: WordClass) -> bool:
    """Whether the text holds a word or phrase of any of these classes."""
    language = language_of(text)
    return language.find(language.tokens(text), *classes) is not None


def language_of(text: str) -> Language:
    """Guesses the text's language by counting common words near its start. English wins a tie."""
    return _language_of(text[:2000])


@lru_cache(maxsize=64)  # a message is asked about many times over
def _language_of(opening: str) -> Language:
    words = [token.norm for token in split(opening)]
    counts = {code: sum(word in common for word in words) for code, common in _telltales().items()}
    counts["zh"] += sum(map(is_han, words)) // 2
    return language(max(counts, key=lambda code: (counts[code], code == DEFAULT)))
