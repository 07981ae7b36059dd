"""What a label's own words say about whether it stands for a speaker."""

import re
from collections.abc import Collection
from functools import cache

from core.language.dictionary import given_names, is_ordinary, places
from core.language.lexicon import language
from core.language.terms import data_lines, words

OWNER, BOT = "<owner>", "<bot>"
_UNNAMED = re.compile(r"(?:speaker|participant) (?:\d+|[a-z])|(?:unknown|unidentified) speaker")


@cache
def speaker_words(kind: str) -> frozenset[str]:
    return frozenset(word for line in data_lines("speakers") if line[:1] == [kind] for word in line[1:])


def speaker_of(label: str) -> str:
    name = " ".join(words(label))
    return OWNER if name in speaker_words("owner") else BOT if name in speaker_words("bot") else name


def is_unnamed(speaker: str) -> bool:
    """As a transcriber labels a voice that it doesn't know."""
    return _UNNAMED.fullmatch(speaker) is not None


def is_numbered(speaker: str) -> bool:
    """One voice throughout, which "Unknown Speaker" needn't be."""
    return is_unnamed(speaker) and not speaker.endswith("speaker")


def paired(speakers: Collection[str]) -> set[str]:
    """Those that mark a dialogue by standing together, as "Q" and "A" do."""
    return {one for pair in _pairs() if all(one in speakers for one in pair) for one in pair}


@cache
def _pairs() -> list[list[str]]:
    return [list(map(speaker_of, line[1:])) for line in data_lines("speakers") if line[:1] == ["pair"]]


def is_surely_somebody(speaker: str) -> bool:
    return speaker in (OWNER, BOT) or is_unnamed(speaker) or speaker.partition(" ")[0] in given_names()


def may_be_somebody(speaker: str) -> bool:
    """A name, an unknown word or a part such as "Caller". Not "Note", "Monday" or "Action items"."""
    first = speaker.partition(" ")[0]
    if is_surely_somebody(speaker) or first in speaker_words("part"):
        return True
    is_a_day = not language().classes(first).isdisjoint({"weekday", "month", "named_day"})
    return not (is_ordinary(first) or is_a_day or speaker in places() or first in speaker_words("field"))
