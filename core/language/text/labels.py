"""Titles and tags made from text."""

import re
from collections.abc import Iterable

from core.folding import slugify
from core.language.text.sentences import sentences
from core.language.words.lexicon import language_of
from core.language.words.terms import terms
from core.language.words.tokens import URL

TITLE = 60
MAX_TAGS = 20
_HASHTAG = re.compile(r"(?<![\w&/#(])#([^\W\d_][\w/-]{0,59})")


def title_from(text: str) -> str:
    """Makes a title of the first sentence. A long one is cut, at a pause where there is one."""
    first = next(iter(sentences(text[:2000])), None)
    line = " ".join((first.of(text) if first else text[:2000]).split()).rstrip(".。,，")
    line = _less_its_joiners(line) if text.startswith(" ") else line  # its opening is blanked
    if len(line) <= TITLE:
        return line
    pause = max(line.rfind(mark, 20, TITLE) for mark in (", ", "，", "; "))
    space = line.rfind(" ", 20, TITLE)
    return line[:pause] if pause > 0 else line[: space if space > 0 else TITLE] + "…"


def _less_its_joiners(line: str) -> str:
    """Drops the ", but" that is left of a sentence whose first clause is forgotten."""
    language = language_of(line)
    for token in language.tokens(line):
        if token.text.istitle() or not (token.norm in ",;" or "conjunction" in language.classes(token.norm)):
            return line[token.span.start :]
    return line


def tag(text: str) -> str:
    """Normalises a tag to a slug, splitting camel case: "BookClub" gives "book-club"."""
    return slugify(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "-", text))


def hashtags(text: str) -> list[str]:
    return _HASHTAG.findall(URL.sub(" ", text)) if "#" in text else []


def tags_from(written: Iterable[str]) -> tuple[str, ...]:
    """Normalises tags, and keeps one for each topic however it is inflected, up to MAX_TAGS."""
    found: dict[tuple[str, ...], str] = {}
    for one in filter(None, map(tag, written)):
        found.setdefault(tuple(terms(one)) or (one,), one)
    return tuple(found.values())[:MAX_TAGS]
