"""Who says what in a transcript, going by labels such as "Alice:" at the start of a line."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from core.language.lexicon import says
from core.language.speaker_names import (
    BOT,
    OWNER,
    is_surely_somebody,
    may_be_somebody,
    speaker_of,
    speaker_words,
)
from core.language.terms import words
from core.memory.records import Span

__all__ = [
    "BOT",
    "OWNER",
    "Turn",
    "is_a_time_stamp",
    "labels",
    "labels_for",
    "speaker_words",
    "turn_at",
    "turns",
    "without_label",
]

SAMPLE = 60  # the turns that are read to tell talk from a form
DENSE = 0.9  # the share of lines that have a label

# An optional bullet and time, then "Speaker 2" or up to three words, perhaps in bold, then a colon.
# The first may follow a blanked "remember this".
_LABEL = re.compile(
    r"^(?:\A +)?(?:[-*>] )?(?:[\[(]?\d[\d:., /-]{3,24}[\])]? )?\*{0,2}"
    r"((?i:speaker|participant) \d{1,2}|[^\W\d][\w'’.-]{0,30}(?: [^\W\d][\w'’.-]{0,30}){0,2})"
    r"\*{0,2}(?: [\[(][\d:.]{4,12}[\])])?(?::\*{0,2}\s|：)",
    re.MULTILINE,
)
_TIME_STAMP = re.compile(r"^### \d\d:\d\d$", re.MULTILINE)  # an imported chat opens with one
_SECTION = re.compile(r"^(?:#{1,6} |-{3,}$)", re.MULTILINE)


class Turn(NamedTuple):
    span: Span
    speaker: str  # a folded name, OWNER, BOT, or empty when there is no label
    opening: int  # where its label ends

    @property
    def words(self) -> Span:
        return Span(self.opening, self.span.end)


@lru_cache(maxsize=32)  # an answer asks again for each line that it reads
def turns(text: str) -> Sequence[Turn]:
    """They cover the whole text. One that isn't a conversation is a single turn."""
    spoken = labels(text) if _TIME_STAMP.match(text) else _of_speakers(text, labels(text))
    pauses = [Turn(Span(*found.span()), "", found.start()) for found in _TIME_STAMP.finditer(text) if spoken]
    starts = {one.span.start: one for one in sorted([Turn(Span(0, 0), "", 0), *pauses, *spoken])}
    ends = [*list(starts)[1:], len(text)]
    return [
        one._replace(span=Span(start, end)) for (start, one), end in zip(starts.items(), ends, strict=True)
    ]


def labels(text: str) -> list[Turn]:
    """All that look like one, "Note:" too. Each spans only its label."""
    return [Turn(Span(*found.span()), speaker_of(found[1]), found.end()) for found in _LABEL.finditer(text)]


def turn_at(talk: Sequence[Turn], position: int) -> Turn:
    return talk[bisect_right(talk, position, key=lambda one: one.span.start) - 1]


def labels_for(*names: str) -> set[str]:
    """What a transcript may call somebody: each of their names in full, or its first word."""
    return {" ".join(words(name)[:length]) for name in names for length in (1, None)} - {""}


def without_label(line: str) -> str:
    return line[found.end() :] if (found := _LABEL.match(line)) else line


def is_a_time_stamp(text: str, sentence: Span) -> bool:
    """A chat's page gives the time as a heading. Nobody said it."""
    return _TIME_STAMP.fullmatch(text, text.rfind("\n", 0, sentence.start) + 1, sentence.end) is not None


def _of_speakers(text: str, labels: list[Turn]) -> list[Turn]:
    """Speakers are known by recurring. Where nearly every line is a turn, a name needn't."""
    counts = Counter(one.speaker for one in labels)
    if OWNER in counts and BOT in counts:  # a chatbot's answers are full of headings that look like labels
        return [one for one in labels if one.speaker in (OWNER, BOT)]
    recurring = [one for one in labels if counts[one.speaker] > 1]
    if len({one.speaker for one in recurring}) < 2 or _are_fields(text, recurring):
        return []
    since = labels[labels.index(recurring[0]) :]  # before that stand "Date:" and "Attendees:"
    lines = sum(line[:1] not in "#" for line in map(str.strip, text[since[0].span.start :].splitlines()))
    if len(since) < DENSE * lines:
        return recurring
    return [one for one in since if counts[one.speaker] > 1 or may_be_somebody(one.speaker)]


def _are_fields(text: str, labels: list[Turn]) -> bool:
    """The keys of a form recur too, but they are not people, and their values don't talk to each other."""
    keys = {one.speaker for one in labels}
    if sum(map(is_surely_somebody, keys)) * 2 > len(keys) or _talk(text, labels):
        return False
    sections = [found.start() for found in _SECTION.finditer(text)]
    is_a_record_each = len({(bisect_right(sections, one.opening), one.speaker) for one in labels}) == len(
        labels
    )
    return is_a_record_each or sum(map(may_be_somebody, keys)) * 2 <= len(keys)


def _talk(text: str, labels: list[Turn]) -> bool:
    """One of them asks or says "you", and another speaks in person too or is the only one to answer."""
    said = [(one.speaker, _first_line(text, one)) for one in labels[:SAMPLE]]
    addressing = {who for who, line in said if line.endswith(("?", "？")) or says(line, "listener")}
    personal = {who for who, line in said if says(line, "speaker", "speakers", "small_talk", "thanks")}
    is_a_pair = len({who for who, _ in said}) == 2 and any(may_be_somebody(who) for who, _ in said)
    return bool(addressing) and (len(addressing | personal) > 1 or is_a_pair)


def _first_line(text: str, label: Turn) -> str:
    return text[label.opening : label.opening + 300].strip().partition("\n")[0].strip()
