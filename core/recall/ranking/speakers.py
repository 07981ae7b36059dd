"""Whose words a question is after. What Alice did is mostly in what Alice said, as "I"."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.language.terms import words
from core.language.turns import BOT, OWNER, labels_for, speaker_words
from core.recall.ranking.layout import Layout

_WORD = re.compile(r"(\w+)(['’]s\b)?")


@dataclass(frozen=True, slots=True)
class Voices:
    others: NDArray[np.bool_]  # lines of a conversation that are by somebody the question isn't about
    named: NDArray[np.bool_]  # sections in which somebody whom the question names speaks
    first_person: str  # the question as they would put it


def voices(query: str, owner_name: str, layout: Layout) -> Voices:
    asked = {word.partition("'")[0] for word in words(query)}
    speakers = {speaker for section in layout.sections for speaker in section.content.speakers}
    named = {speaker for speaker in speakers if speaker.partition(" ")[0] in asked}
    subjects = set(named)
    if asked & speaker_words("asker"):
        subjects |= {OWNER, *labels_for(owner_name)}
    if asked & speaker_words("asked"):
        subjects.add(BOT)
    present = np.array([not subjects.isdisjoint(section.content.speakers) for section in layout.sections])
    others = np.array([bool(line.speaker) and line.speaker not in subjects for line in layout.lines])
    return Voices(
        others & present[layout.section_of_line],
        np.array([not named.isdisjoint(section.content.speakers) for section in layout.sections]),
        _in_first_person(query, {part for name in named for part in name.split()}),
    )


def _in_first_person(query: str, names: set[str]) -> str:
    def pronoun(word: re.Match[str]) -> str:
        return word[0] if names.isdisjoint(words(word[1])) else "my" if word[2] else "I"

    return re.sub(r"\b(?:I )+(I|my)\b", r"\1", _WORD.sub(pronoun, query)) if names else query
