"""The sentences of a coding session that state a decision, a lesson or a fix."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from core.language.text.credentials import BLANKED
from core.language.text.sentences import sentences
from core.language.words.lexicon import DATA, Language, language_of
from core.language.words.terms import terms

Kind = Literal["decision", "lesson", "fix"]

FEWEST_TERMS, LONGEST = 5, 500
OPENING = 3  # words, within which an "it" can only mean something in an earlier sentence

_KINDS: tuple[Kind, ...] = ("decision", "fix", "lesson")
# Fenced and indented code, tables, headings and quotations.
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^(?:    |\t|[|#>])[^\n]*", re.DOTALL | re.MULTILINE)


class Lesson(NamedTuple):
    kind: Kind
    text: str


def lessons_in(text: str, by_user: bool) -> Iterator[Lesson]:
    """Yields the sentences of a text's prose that state a decision, a lesson or a fix.

    One that points back with "it" comes with the sentence before. One with a blanked secret is
    skipped.
    """
    for paragraph in _NOT_PROSE.sub("\n", text).split("\n\n"):
        said = [" ".join(span.of(paragraph).split()) for span in sentences(paragraph)]
        for before, sentence in zip(["", *said], said, strict=False):
            if not (kind := _kind(sentence, by_user)):
                continue
            if _leans_back(sentence):
                sentence = f"{before} {sentence}" if before and not _leans_back(before) else ""
            if (
                len(set(terms(sentence))) >= FEWEST_TERMS
                and len(sentence) <= LONGEST
                and BLANKED not in sentence
            ):
                yield Lesson(kind, sentence)


def _kind(sentence: str, by_user: bool) -> Kind | None:
    """Gives the kind of lesson that the sentence states, going by its cue words.

    None for what is asked, doubted, supposed or only introduced.
    """
    language, cues = language_of(sentence), _cues()
    tokens = language.tokens(sentence)
    if sentence.endswith(("?", "？", ":", "：")) or cues.find(tokens, "intention"):
        return None
    if language.find(tokens, "hedge") or language.at(tokens, 0, "condition"):
        return None
    if by_user and cues.at(tokens, 0, "rule") and not cues.at(tokens, 0, "not_a_rule"):
        return "decision"
    for kind in _KINDS:
        if cue := cues.find(tokens, kind):
            return (
                None if language.find(tokens[max(0, cue.start - OPENING) : cue.start], "negation") else kind
            )
    return None


def _leans_back(sentence: str) -> bool:
    language = language_of(sentence)
    tokens = language.tokens(sentence)
    pronoun = language.find(tokens[:OPENING], "leans_back")
    # After a verb "that" opens a clause: "turns out that", "we agreed that".
    is_clause = pronoun and pronoun.start and tokens[pronoun.start].norm == "that"
    return bool(pronoun) and not is_clause and not _cues().at(tokens, 0, "empty_it")


@cache
def _cues() -> Language:
    return Language("lessons", tomllib.loads((DATA / "lessons.toml").read_text("utf-8")))
