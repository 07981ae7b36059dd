"""A shallow parse: each verb with its subject, its helpers and what follows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from core.language.dates import Leaning
from core.language.tokens import is_han
from core.language.words import NOTHING, Name, Word, extent, word_at
from core.memory.records import Span, When

# How a clause hangs on its parent: "wants to join", "left and joined", "Ana, who joined", "said she joined".
Link = Literal["", "infinitive", "shared", "relative", "reported"]
Tense = Literal["past", "present", "future", "command"]

BREAKS = frozenset(",;:-()")


@dataclass(eq=False, slots=True)
class Clause:
    verb: Word
    helpers: list[Word] = field(default_factory=list)  # auxiliaries, negations, adverbs and fronted dates
    subject: list[Word] = field(default_factory=list)
    rest: list[Word] = field(default_factory=list)
    doers: list[Name] = field(default_factory=list)  # whom the subject refers to, stated or not
    link: Link = ""
    parent: "Clause | None" = None
    tense: Tense = "present"
    passive: bool = False
    unsure: bool = False  # a rumour, a maybe or a what-if

    def helped_by(self, *classes: str) -> bool:
        return any(word.has(*classes) for word in self.helpers)

    def has(self, *classes: str) -> bool:
        return any(word.has(*classes) for word in self.words)

    @property
    def negated(self) -> bool:
        return self.helped_by("negation") or (self.verb.has("be") and word_at(self.rest, 0).has("negation"))

    @property
    def was_only_planned(self) -> bool:
        return self.tense == "past" and self.helped_by("planning")

    @property
    def reports(self) -> bool:
        return self.verb.has("report", "tell", "commit")

    @property
    def is_chinese(self) -> bool:
        return is_han(self.verb.norm)

    @property
    def words(self) -> list[Word]:
        own = self.subject if self.link in ("", "reported") else []
        return sorted([*own, *self.helpers, self.verb, *self.rest], key=lambda word: word.span)

    @property
    def span(self) -> Span:
        return extent(self.words)

    @property
    def when(self) -> When | None:
        """Its first date, read in the direction of its tense."""
        leaning: Leaning = self.tense if self.tense in ("past", "future") else "nearest"
        return next((word.date.read(leaning) for word in self.words if word.date), None)

    def phrases(self) -> Iterator[tuple[Word, list[Word]]]:
        """What follows the verb, cut at each preposition. A direct object has NOTHING for one."""
        preposition, words = NOTHING, list[Word]()
        for word in self.rest:
            if word.has("preposition"):
                yield preposition, words
                preposition, words = word, []
            else:
                words.append(word)
        yield preposition, words

    def objects(self, *prepositions: str) -> list[Name]:
        """The names after prepositions of these classes or spellings; with none given, the direct objects."""
        found: list[Name] = []
        for preposition, words in self.phrases():
            wanted = preposition.norm in prepositions or preposition.has(*prepositions)
            if wanted or (preposition is NOTHING and not prepositions):
                found += heads(words)
        return found


def heads(words: Sequence[Word]) -> list[Name]:
    """Whom a noun phrase refers to: both in "Ana and my brother Tom", and nobody in "Ana's team"."""
    pieces: list[list[Word]] = [[]]
    for word in words:
        if word.norm in BREAKS or word.has("and"):
            pieces.append([])
        elif word.has("preposition") and any(pieces):
            break
        elif word.tag not in ("date", "mark") and not word.has("adverb"):
            pieces[-1].append(word)
    pieces = [piece for piece in pieces if piece]
    is_list = any(word.has("and") or word.text == "、" for word in words)
    return [name for piece in (pieces if is_list else pieces[:1]) for name in _head(piece).refers]


def _head(piece: list[Word]) -> Word:
    first, second = piece[0], word_at(piece, 1)
    # In "sent Ana the deck" and "told her everything", the first of two objects is the one that refers.
    two_objects = second.tag == "number" or second.has("determiner", "possessive", "indefinite", "pronoun")
    if first.refers and (two_objects or (first.has("pronoun") and not first.has("possessive"))):
        return first
    before_last = word_at(piece, len(piece) - 2)
    # "a post praising Acme"
    is_participles_object = before_last.tag == "noun" and before_last.norm.endswith("ing")
    return NOTHING if is_participles_object or (len(piece) > 1 and piece[-1].has("possessive")) else piece[-1]
