"""A short message cut into phrases and at its pauses, so that rules can tell news from requests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from core.language.text.sentences import sentences, trimmed
from core.language.words.lexicon import Language, WordClass, WordClasses, language_of
from core.language.words.shapes import Shapes
from core.language.words.terms import terms
from core.language.words.tokens import Token, is_han
from core.values import Span

PAUSES = frozenset(",;:-()[]【】|.!?…")

COMMAND = 600  # characters; anything longer is a note, whatever it begins with
_OPENS_CONTENT = frozenset('#[("$€£¿')
_SIGNED = re.compile(r"(?<!\w)[-−+~<>≈.]\d")  # "-80" and "~5" mean something else without their signs


@dataclass(frozen=True)
class Segment:
    """The words of a message between two pauses, such as commas or full stops."""

    tokens: Sequence[Token]  # without punctuation
    language: Language
    pause: str  # the marks that follow it
    sentence: int  # counted from 0

    @property
    def span(self) -> Span:
        return Span(self.tokens[0].span.start, self.tokens[-1].span.end)

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.tokens, (), self.language, (), (), casual=True)

    def at(self, i: int, *classes: WordClass) -> int:
        """Counts the tokens in the longest phrase of these classes that starts here, or gives 0."""
        return self.language.at(self.tokens, i, *classes)

    def says(self, *classes: WordClass) -> bool:
        return self.language.find(self.tokens, *classes) is not None

    def skip(self, i: int, *classes: WordClass) -> int:
        """Gives the position past any phrases of these classes that start here."""
        while length := self.at(i, *classes):
            i += length
        return i

    def content(self, *without: WordClass) -> list[Token]:
        """Gives its words without grammar words, stop words or phrases of these classes."""
        found, i = [], 0
        while i < len(self.tokens):
            length = self.at(i, "grammar_words", *without)
            found += [self.tokens[i]] if not length and terms(self.tokens[i].text) else []
            i += length or 1
        return found

    @property
    def has_a_verb(self) -> bool:
        """Whether it has a verb with a tense, or one that follows a subject such as "I" or "we"."""
        at = self.shapes
        return any(
            at.surely_finite(i)
            or (at.finite(i) and 0 < i < len(self.tokens) - 1)
            or at.has(i, "modal", "same_in_past")
            or (at.has(i - 1, "nominative") and at.bare_verb(i))
            for i in range(len(self.tokens))
        )

    @property
    def substance(self) -> list[Token]:
        """Its words without grammar, lead-ins or marks of privacy. Empty if it is only small talk."""
        lead_ins: WordClasses = (
            "filler",
            "thanks",
            "second_thought",
            "correct",
            "aside",
            "private",
            "secret",
        )
        return self.content(*lead_ins) if self.content(*lead_ins, "small_talk") else []

    @property
    def tells(self) -> bool:
        """Whether it holds more than a pleasantry, a reason or a name: a statement, a figure or a jotting."""
        content = self.substance
        if any(is_han(token.norm) for token in content):
            return len(content) > 3
        has_a_figure = any(token.norm[0].isdigit() for token in content)
        has_a_detail = has_a_figure or any(
            token.text.istitle() for token in content if token != self.tokens[0]
        )
        return len(content) + (self.has_a_verb or has_a_figure) + (self.has_a_verb and has_a_detail) > 2

    def cut(self, i: int) -> list["Segment"]:
        """Splits it in two before this token. At 0 it stays whole."""
        before = [Segment(self.tokens[:i], self.language, "", self.sentence)] if i else []
        return [*before, Segment(self.tokens[i:], self.language, self.pause, self.sentence)]


def segments(text: str, language: Language) -> Iterator[Segment]:
    """Cuts a text into segments, at each sentence's end and at each pause within one."""
    for number, sentence in enumerate(sentences(text)):
        words, pause = list[Token](), ""
        for token in language.tokens(text, sentence):
            if token.norm in PAUSES:
                pause += token.norm if words else ""
            elif token.norm[0].isalnum() or token.norm == "'s":
                if pause:
                    yield Segment(words, language, pause, number)
                    words, pause = [], ""
                words.append(token)
        if words:
            yield Segment(words, language, pause, number)


class Phrasing:
    """A message's opening tokens, with ways to match listed phrases in them by position."""

    def __init__(self, text: str) -> None:
        self.text, self.language = text, language_of(text)
        self.tokens = self.language.tokens(text, Span(0, min(len(text), 2 * COMMAND)))
        self.whole = trimmed(text, Span(0, len(text)))
        self.start = self.skip(0, "filler")
        self.last_word = max((i for i, token in enumerate(self.tokens) if token.norm.isalnum()), default=0)
        self.ends_asking = text.rstrip().endswith(("?", "？"))

    def skip(self, i: int, *classes: WordClass) -> int:
        """Gives the position past any punctuation, emoji and phrases of these classes that start here."""
        while i < len(self.tokens):
            is_mark = not self.norm(i)[0].isalnum() and self.norm(i) not in _OPENS_CONTENT
            is_mark = is_mark and not _SIGNED.match(self.text, self.tokens[i].span.start)
            if not (length := self.at(i, *classes) or is_mark):
                break
            i += length
        return i

    def only_left(self, i: int, *classes: WordClass) -> bool:
        """Whether only punctuation, emoji and phrases of these classes are left from this position."""
        return self.skip(i, *classes) == len(self.tokens)

    def after(self, i: int) -> Span:
        """Gives the span from this token, which it includes, to the end of the message."""
        return Span(self.tokens[i].span.start if i < len(self.tokens) else self.whole.end, self.whole.end)

    def says(self, *classes: WordClass) -> bool:
        return self.language.find(self.tokens, *classes) is not None

    def at(self, i: int, *classes: WordClass) -> int:
        """Counts the tokens in the longest phrase of these classes that starts here, or gives 0."""
        return self.language.at(self.tokens, i, *classes)

    def norm(self, i: int) -> str:
        return self.tokens[i].norm if 0 <= i < len(self.tokens) else ""
