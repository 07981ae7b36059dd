"""Working out whom each pronoun means."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from core.language.words.tokens import is_han
from core.language.words.units import Name, Word, word_at

OPENING = 4  # words


class Topic(NamedTuple):
    """Whom the text has been about so far, for sentences that leave their subject out."""

    name: Name | None = None
    is_local: bool = False  # named in this text, and not just earlier in the conversation
    company: Name | None = None  # the one that this text named last


class Discourse:
    """Who has been talked about so far in one text, the most prominent first."""

    def __init__(self, speaker: Name, listener: Name | None, earlier: Sequence[Name], fades: bool) -> None:
        """With `fades`, those from `earlier` drop out once the text has opened on something else."""
        self._fresh = OPENING if fades else math.inf  # words of substance that may still come first
        self.speaker, self.listener = speaker, listener
        self.recent = list(earlier)
        self.group: list[Name] = []  # the people named together in the last sentence that had any
        self._named_here: set[Name] = set()
        self._subjects: set[Name] = set()
        self._nameless: set[str] = set()  # the genders of people whom it speaks of without a name: "Mum"
        self._employers: set[Name] = set()  # names of no known type that stand where a company would

    @property
    def topic(self) -> Topic:
        name = next(iter(self.recent), None)
        companies = (one for one in self.recent if one in self._named_here and one.seems("company"))
        return Topic(name, name in self._named_here, next(companies, None))

    def return_to(self, names: Sequence[Name]) -> None:
        """Makes these names the most prominent again."""
        self.recent = list(dict.fromkeys([*names, *self.recent]))

    def resolve(self, words: Sequence[Word]) -> None:
        """Sets whom each pronoun in a sentence refers to, and then updates who is most prominent."""
        here: list[Name] = []
        subject = None
        for i, word in enumerate(words):
            self._fresh -= word.tag in ("noun", "verb", "name")
            if self._fresh < 0:
                self.recent = [name for name in self.recent if name in self._named_here or name in here]
            # "a different Tom, this one is a vet"
            if word.norm == "one" and word_at(words, i - 1).norm == "this":
                word.refers = [
                    name for name in [*here, *self.recent] if name.seems("person") and not name.is_owner
                ][:1]
            elif word.has("pronoun", "possessive", "there"):
                word.refers = self._meaning(word, here, subject if _is_object(words, i) else None)
            elif word.name and _stands_as_an_employer(word_at(words, i - 1)):
                self._employers.add(word.name)
            self._nameless.update(_genders_of_somebody_nameless(words, i))
            following = word_at(words, i + 1 + word_at(words, i + 1).has("adverb"))
            if word.refers and (
                word.has("nominative") or following.tag == "verb" or following.has("be", "have", "modal")
            ):
                subject = word.refers[0]
                self._subjects.add(subject)
                here = (
                    [*word.refers, *here]
                    if word.name and not word.name.seems("company") and len(here) < 2
                    else here
                )
            here += word.refers
        here = [name for name in dict.fromkeys(here) if name is not self.speaker and not name.is_owner]
        here.sort(key=_only_relatives(words).__contains__)
        self._named_here.update(here)
        self.recent = list(dict.fromkeys([*here, *self.recent]))[:8]
        self.group = [name for name in here if name.seems("person")] or self.group

    def _meaning(self, word: Word, here: list[Name], subject: Name | None) -> list[Name]:
        if word.has("speaker", "speakers"):
            return [self.speaker]
        if word.has("listener"):
            return [self.listener] if self.listener else []
        others = [
            name
            for name in [*here, *self.recent]
            if name not in (self.speaker, subject) and not name.is_owner
        ]
        if word.has("male", "female"):
            gender = "male" if word.has("male") else "female"
            local = [name for name in others if name in here or name in self._named_here]
            return self._person(gender, local if gender in self._nameless else others)
        companies = [
            n for n in others if n.seems("company") or (n in self._employers and not (n.kind or n.guess))
        ]
        if word.has("plural"):
            people = [
                name for name in dict.fromkeys(here) if name.seems("person") and name in others
            ] or self.group
            return companies[:1] if companies and (len(people) < 2 or word.has("possessive")) else people
        return companies[:1] if word.has("there", "possessive") else []

    def _person(self, gender: str, names: list[Name]) -> list[Name]:
        possible = [name for name in names if name.may_be("person") and name.gender in ("", gender)]
        likely = [name for name in possible if name.seems("person")]
        unknown = [
            name
            for name in possible
            if not (name.guess or name.is_plain_words or any(map(str.isdigit, name.handle)))
            and not (name.text.isupper() or (name.weak and name not in self._subjects))
            and name not in self._employers
        ]
        # A name that could be anything wins only where it is the most prominent, and is spelled like a name.
        first = [name for name in possible[:1] if name in unknown and not name.weak]
        first = [
            name for name in first if name in self._subjects or not self._named_here.intersection(likely)
        ]
        if not (chosen := next(iter(first + likely + unknown), None)):
            return []
        chosen.kind, chosen.gender = "person", gender
        return [chosen]


def _genders_of_somebody_nameless(words: Sequence[Word], i: int) -> list[str]:
    """The genders that a noun for a person may have: "Mum", "my brother", "the plumber said"."""
    word, following = words[i], word_at(words, i + 1)
    if word.tag != "noun" or word.has("grammar_words"):
        return []
    if word.has("kinsman", "kinswoman"):
        return ["male" if word.has("kinsman") else "female"]
    speaks = following.tag == "verb" and following.has("report", "tell")
    return ["male", "female"] if speaks or word.has("kin") else []


def _stands_as_an_employer(before: Word) -> bool:
    return before.has("at", "from", "of") or (before.tag == "verb" and before.has("founding"))


def _only_relatives(words: Sequence[Word]) -> set[Name]:
    """Finds names that serve only to say whose relative somebody is, so that they rank last.

    After "Alex's mum is Ruth", "she" is Ruth.
    """
    return {
        word.refers[0]
        for i, word in enumerate(words)
        if word.name and word_at(words, i + 1).has("genitive") and word_at(words, i + 3).has("be")
        if word_at(words, i + 4).name and word_at(words, i + 2).has("kinship", "person_noun", "tie")
    }


def _is_object(words: Sequence[Word], i: int) -> bool:
    """Whether the pronoun is an object, as in "told her", but not "her team" or "she told".

    Chinese shows it only by position.
    """
    word, before = words[i], word_at(words, i - 1)
    if is_han(word.norm):
        return before.has("preposition") or (before.tag == "verb" and not before.has("report"))
    owns = word.has("possessive") and word_at(words, i + 1).tag == "noun"
    return word.has("pronoun") and not (word.has("nominative") or owns)
