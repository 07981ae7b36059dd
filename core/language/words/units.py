"""The units that the grammar works on: names, words, and what a sentence claims."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.language.dates.phrases import DateMention
from core.language.words.dictionary import is_ordinary
from core.language.words.lexicon import Language, WordClass, joined
from core.memory.records import Page, Phase
from core.values import Repeat, Span, When

Tag = Literal["name", "date", "number", "mark", "noun", "verb", "function"]


@dataclass(eq=False, slots=True)
class Name:
    """Somebody or something that a text refers to. All its mentions in that text share one Name."""

    text: str
    handle: str
    kind: str = ""  # a page type, once there is evidence for one
    guess: str = ""  # the type that its shape suggests
    gender: str = ""
    pages: tuple[Page, ...] = ()  # the known pages that it may mean
    weak: bool = False  # nothing but its place in the sentence marks it as a name
    another: bool = False  # said to be a namesake: "a different David Kim"
    is_owner: bool = False
    link: str = ""  # the slug that a Markdown or wiki link gives it
    aliases: list[str] = field(default_factory=list)

    def may_be(self, *kinds: str) -> bool:
        """Whether it could be of one of these page types, going by its kind or else its known pages."""
        if self.kind:
            return self.kind in kinds
        return not self.pages or any(page.type in kinds for page in self.pages)

    @property
    def is_plain_words(self) -> bool:
        """Whether it is only everyday words, like "Test" or "React Native", and so hardly a person.

        False once it has a type, a guessed type or a known page.
        """
        return not (self.kind or self.guess or self.pages) and all(map(is_ordinary, self.handle.split()))

    def seems(self, kind: str) -> bool:
        """Whether it is of this type or, while its type is unknown, is guessed to be."""
        return (self.kind or self.guess) == kind


@dataclass(eq=False, slots=True)
class Word:
    """One word of a parsed sentence. A name, a date or a fixed phrase counts as one word."""

    text: str
    span: Span
    norm: str
    classes: frozenset[WordClass] = frozenset()
    tag: Tag = "noun"  # adjectives count as nouns
    lemma: str = ""
    refers: list[Name] = field(default_factory=list)  # for a name or a pronoun
    date: DateMention | None = None

    def has(self, *classes: WordClass) -> bool:
        return not self.classes.isdisjoint(classes)

    @property
    def name(self) -> Name | None:
        return self.refers[0] if self.tag == "name" else None

    @property
    def nominal(self) -> bool:
        """Whether it can be part of a noun phrase."""
        return self.tag in ("name", "noun", "number") or self.has("determiner", "possessive", "genitive")


NOTHING = Word("", Span(0, 0), "", tag="mark")


def word_at(words: Sequence[Word], index: int) -> Word:
    """Gives the word at the index, or NOTHING if the index is outside the sentence."""
    return words[index] if 0 <= index < len(words) else NOTHING


def phrases(language: Language, words: Sequence[Word], *classes: WordClass) -> Iterator[range]:
    """Yields the range of words that each phrase of these classes covers.

    A phrase of several tokens may begin or end inside a word of several tokens.
    """
    if not language.may_hold(joined(words).split(), *classes):
        return
    parts, start = [_Part(norm, i) for i, word in enumerate(words) for norm in _parts(word)], 0
    while start < len(parts):
        length, first = language.at(parts, start, *classes), parts[start]
        if length > 1 or (length and first.norm == words[first.word].norm):
            yield range(first.word, parts[start + length - 1].word + 1)
        start += length or 1


def _parts(word: Word) -> list[str]:
    if word.name and not word.name.weak:
        return ["\0"]
    return [word.norm] if word.date else word.norm.split()


class _Part(NamedTuple):
    norm: str
    word: int


def extent(words: Iterable[Word]) -> Span:
    """Gives the smallest span that covers all the words."""
    spans = [word.span for word in words]
    return Span(min(span.start for span in spans), max(span.end for span in spans))


@dataclass(frozen=True, slots=True)
class Claim:
    """A fact that a sentence states, about names that are not yet resolved to pages."""

    predicate: str
    subject: Name
    object: Name | None
    span: Span  # the words that make the claim
    value: str = ""
    when: When | None = None
    phase: Phase = "holds"
    alongside: bool = False
    repeats: Repeat | None = None
