"""Cutting text into tokens that remember where they came from."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from core.folding import fold
from core.values import Span

_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"
CURRENCIES = ("$", "€", "£", "¥")
EMOJI = "[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff][\ufe0f\u200d]*"
URL = re.compile(r"(?:https?://|www\.)[^\s<>\"“”\u3000-\u303f\uff00-\uffef]+", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""(?i: {URL.pattern}(?<![.,;:!?)\]'])
    | [a-z0-9][a-z0-9._+-]{{0,63}}@[a-z0-9-]+(?:\.[a-z0-9-]+)+
    | [0-9]+(?:[.,:/-][0-9]+)+[a-z]* )
    | {_LETTER}+(?:['’&-]{_LETTER}+)*
    | \S""",
    re.VERBOSE,  # ignoring case throughout would triple the time that it takes to compile
)
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")


class Token(NamedTuple):
    """A word, number or mark: its text as written, where it stands, and its folded form."""

    text: str
    span: Span
    norm: str


def is_han(text: str) -> bool:
    """Whether the text holds any Chinese character."""
    return not text.isascii() and bool(_HAN.search(text))


def opening(text: str, tokens: int) -> str:
    """Cuts the text off after this many tokens."""
    beyond = next(islice(_TOKEN.finditer(text), tokens, None), None) if len(text) > tokens else None
    return text[: beyond.start()] if beyond else text


def split(text: str, within: Span | None = None) -> list[Token]:
    """Splits the text into words, numbers, addresses and marks. Each Chinese character is a token."""
    start, end = within or (0, len(text))
    return [Token(m[0], Span(*m.span()), _norm(m[0])) for m in _TOKEN.finditer(text, start, end)]


def norms(text: str) -> list[str]:
    """Gives only the folded form of each of the text's tokens."""
    return list(map(_norm, _TOKEN.findall(text)))


@lru_cache(maxsize=50_000)
def _norm(token: str) -> str:
    return fold(token).replace(" ", "") or token
