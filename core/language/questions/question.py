"""What a question is about, whom it describes without a name, and what kind of thing would answer it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Literal

from core.folding import fold
from core.language.dates.forms import period
from core.language.dates.phrases import DateMention
from core.language.dates.stretches import Stretch, stretch_in
from core.language.grammar.parser import Sentence, Setting, parse
from core.language.words.dictionary import lemmas
from core.language.words.lexicon import Language, WordClass, WordClasses, language_of, says
from core.language.words.terms import terms
from core.language.words.tokens import is_han
from core.language.words.units import NOTHING, Name, Word, extent, phrases, word_at
from core.language.words.vocabulary import Role

Wanted = Literal["person", "company", "place", "name", "time", "number", "count", "money", "reason", ""]

_ASKED_OUTRIGHT: dict[Wanted, WordClass] = {
    "time": "wants_time",
    "count": "wants_count",
    "number": "wants_number",
    "place": "wants_place",
}
_PAGES: dict[Wanted, WordClass] = {"person": "any_person", "company": "any_company", "place": "any_place"}
_IMPLIED_BY_NOUN: dict[Wanted, WordClass] = {
    "money": "money_noun",
    "number": "number_noun",
    "time": "time_noun",
    "place": "place_noun",
}
_ASKING_CHARACTERS = "几哪啥咋"  # a Chinese word that begins with one asks: 几楼, 哪趟
_NAME_WITH_SUFFIX = re.compile(r"\b([A-Z]\w*)-([a-z]+)\b")
_NO_TOPIC: WordClasses = (
    "wh",
    "relays",
    "leads_in",
    "empty",
    "asks",
    "wants_count",
    "wants_number",
    "wants_time",
    "wants_reason",
)


@dataclass(frozen=True)
class Question:
    """A parsed question, which can tell what it is about and what kind of answer it wants."""

    text: str
    language: Language
    sentences: list[Sentence]
    words: list[Word]
    speaker: Name
    today: date

    def says(self, *classes: WordClass) -> bool:
        """Whether it holds a word or phrase of any of these classes."""
        return any(phrases(self.language, self.words, *classes))

    def is_only(self, *classes: WordClass) -> bool:
        """Whether it consists of phrases of these classes and nothing else but punctuation."""
        said = {i for found in phrases(self.language, self.words, *classes) for i in found}
        return bool(said) and all(i in said or word.tag == "mark" for i, word in enumerate(self.words))

    @property
    def names(self) -> list[Name]:
        """The names that it mentions or points to, but for the asker's and mere unfamiliar words."""
        found = dict.fromkeys(name for word in self.words if not word.has("there") for name in word.refers)
        return [name for name in found if name is not self.speaker and _is_surely_a_name(name)]

    @property
    def other_names(self) -> list[Name]:
        """The names that it marks as a namesake's, such as the Sam of "the other Sam"."""
        return [two.name for one, two in pairwise(self.words) if one.has("another") and two.name]

    @property
    def date(self) -> DateMention | None:
        return next((word.date for word in self.words if word.date), None)

    @cached_property
    def days(self) -> Stretch | None:
        """The stretch of days that it names, or None if it names none or they lie ahead."""
        days = stretch_in(self.language, self.words)
        return (
            days if days and days.first <= self.today and not (self.date and self.date.from_today) else None
        )

    def undated_for(self, sentence: str) -> str:
        """Gives the question without its date, unless the sentence words that date in the same way.

        A model can't tell that a sentence's "yesterday" was May 3, and would hold the date against it.
        """
        if not (self.days and self.date) or fold(self.date.span.of(self.text)) in fold(sentence):
            return self.text
        rest = f"{self.text[: self.days.span.start].rstrip()}{self.text[self.days.span.end :]}".lstrip(", ")
        return rest if any(map(str.isalnum, rest)) else self.text

    @property
    def period(self) -> DateMention | None:
        """Its date, or else the present period for words like "my week", but not "the week before"."""
        own = next(phrases(self.language, self.words, "own_period"), None)
        if self.date or not own or word_at(self.words, own.stop).has("time_word"):
            return self.date
        _, unit = self.language.value(self.words, own.start, "own_period")
        span = extent(self.words[own.start : own.stop])
        return DateMention(span, own, (period(self.today, unit),), self.today)

    @property
    def leans_back(self) -> bool:
        """Whether it makes sense only after the last answer: "when does it renew?", "why?".

        The "this" of "this shop" doesn't point back.
        """
        words = self.words
        pointers = (
            word_at(words, i + 1).tag != "noun" or word_at(words, i - 1).has("be", "do")
            for i, word in enumerate(words)
            if word.has("leans_back", "plural") and not word.has("wh")
        )
        return any(pointers) or not (self.topic() or self.names or (self.date and self.is_about_asker))

    @property
    def is_about_asker(self) -> bool:
        """Whether it says "I", "me" or "my". The "me" of "remind me" and "tell me" doesn't count."""
        requests = {i for found in phrases(self.language, self.words, "asks") for i in found}
        told = {i for i in requests if self.words[i].has("object_pronoun")}
        return any(found.start not in told for found in phrases(self.language, self.words, "speaker"))

    @property
    def asks_of_self(self) -> bool:
        """Whether it says "I", and not only "me" or "my"."""
        return any(word.has("speaker") and word.has("nominative") for word in self.words)

    @property
    def is_past(self) -> bool:
        clauses = (clause for sentence in self.sentences for clause in sentence.clauses)
        told = (one for one in clauses if not one.verb.has("describes"))  # "where is it based?"
        return any(word.has("past") for word in self.words) or any(one.tense == "past" for one in told)

    @property
    def is_yes_or_no(self) -> bool:
        opens_with_verb = word_at(self.words, 0).has("be", "do", "have", "modal")
        # "Is Ana a morning person?" asks for nobody.
        seeks = any(
            w.has("any_person") and word_at(self.words, i - 1).tag != "noun" for i, w in enumerate(self.words)
        )
        return not (seeks or self.says("wh")) and (opens_with_verb or self.says("question_particle"))

    @cached_property
    def wants(self) -> Wanted:
        """The kind of thing that would answer it, such as "person" or "time". Empty if it doesn't say."""
        language, words = self.language, self.words
        opening = language.find(words, "wh", "any_person")
        at = opening.start if opening else 0
        if self.says("wants_reason"):
            return "reason"
        for wanted, cue in _ASKED_OUTRIGHT.items():
            if language.at(words, at, cue) or language.at(words, at - 1, cue):
                return "money" if wanted == "number" and self.says("money_noun", "money_verb") else wanted
        kinds = (kind for word in words[at : at + 3] for kind in _PAGES if word.has(_PAGES[kind]))
        if (kind := next(kinds, None)) and not (kind == "person" and self.is_yes_or_no):
            return kind
        if self.is_yes_or_no:
            return ""
        roles = {word for sentence in self.sentences for phrase in sentence.roles for word in phrase.title}
        # "which of my candidates"
        if word_at(words, at).norm == "which" and roles.intersection(words[at : at + 4]):
            return "person"
        nouns = [word for word in self.topic() if self.is_focus(word)]
        implied = (
            wanted for wanted in _IMPLIED_BY_NOUN for word in nouns if word.has(_IMPLIED_BY_NOUN[wanted])
        )
        return next(implied, "name" if self.says("wants_name") else "")

    def is_focus(self, noun: Word) -> bool:
        """Whether the noun names what is asked for, and so needn't be in the answer: "which provider"."""
        start = end = self.words.index(noun)
        while (before := word_at(self.words, start - 1)).tag == "noun" and not before.has("wh"):
            start -= 1
        while word_at(self.words, end + 1).tag == "noun":
            end += 1
        lead = [w for w in self.words[:start] if w.has("wh") or not (w.nominal or w.has("be", "filler"))]
        heads_phrase = self.words[end] is noun or word_at(self.words, start - 1).has("wh")
        return (
            heads_phrase
            and not word_at(self.words, end + 1).has("object_pronoun")  # "what cost us the deal?"
            and bool(lead)
            and lead[-1].has("wh")
            and lead[-1].norm not in ("where", "when", "why")
        )

    def topic(self, *without: WordClass) -> list[Word]:
        """Gives the words that an answer has to deal with.

        Names, grammar words, the days asked about and phrases of the `without` classes are left out.
        """
        names = [*self.names, self.speaker]
        skipped = {i for found in phrases(self.language, self.words, *_NO_TOPIC, *without) for i in found}
        for i, word in enumerate(self.words):
            is_content = (
                word.tag in ("noun", "verb", "number", "name") and terms(word.text) and not word.has("be")
            )
            is_content = is_content and not (is_han(word.norm) and word.norm[0] in _ASKING_CHARACTERS)
            stands_for_anyone = word.has("any_person") and word_at(self.words, i + 1).tag != "noun"
            picks_a_namesake = word.has("another") and word_at(self.words, i + 1).name
            is_of_the_date = self.days and self.days.span.overlaps(word.span)
            if (
                not is_content
                or is_of_the_date
                or stands_for_anyone
                or picks_a_namesake
                or word.name in names
            ):
                skipped.add(i)
        return [word for i, word in enumerate(self.words) if i not in skipped]


def _is_surely_a_name(name: Name) -> bool:
    abbreviation = name.text.removesuffix("s").isupper() and len(name.text) < 5
    return bool(name.pages or name.guess) or not (name.weak or abbreviation)


def _apart(compound: re.Match[str]) -> str:
    """Parts a name from a suffix, so that the name in "Tetris-inspired" is found as Tetris."""
    name, suffix = compound.groups()
    return f"{name} {suffix}" if says(suffix, "name_suffix") else compound[0]


def read_question(text: str, setting: Setting) -> Question:
    sentences = parse(_NAME_WITH_SUFFIX.sub(_apart, text), setting)
    words = [word for sentence in sentences for word in sentence.words]
    return Question(text, language_of(text), sentences, words, setting.speaker, setting.today)


def forms(word: Word) -> set[str]:
    """Gives the word and each base form that it can have."""
    return {word.norm, word.norm.removesuffix("s"), word.lemma, *lemmas(word.norm).values()} - {""}


@dataclass(frozen=True, slots=True)
class Description:
    """Words that stand for a person or a company without naming them, such as "Ana's boss"."""

    words: Sequence[Word]
    title: Sequence[Word]  # "upstairs neighbour", "company"
    owner: Name | None  # None for "the vet"
    roles: Sequence[Role] = ()  # none for a company
    verb: Word = NOTHING  # what ties a company to its owner, where that is said

    @property
    def is_of_several(self) -> bool:
        noun = self.title[-1].norm
        return noun == "children" or (noun.endswith("s") and not noun.endswith("ss"))

    def next_in(self, question: Question) -> Word:
        """Gives the word that follows it in the question."""
        return word_at(question.words, question.words.index(self.words[-1]) + 1)

    def is_an_owner_in(self, question: Question) -> bool:
        """Whether "'s" follows it in the question, as in "my lawyer's number"."""
        return self.next_in(question).has("genitive")


def descriptions(question: Question) -> list[Description]:
    """Finds the question's descriptions of people and companies, the innermost first.

    In "the wife of Ana's boss", "Ana's boss" comes before "the wife".
    """
    found = [*_people(question), *_companies(question.words)]
    return sorted(found, key=lambda one: (one.next_in(question).has("of"), one.words[0].span))


def is_asked_for(question: Question, description: Description) -> bool:
    """Whether the question asks who fits the description, and nothing further about them.

    "Who is my lawyer?" and "is Ana my lawyer?" do.
    """
    words = question.words
    before = word_at(words, words.index(description.words[0]) - 1)
    after = description.next_in(question)
    if set(question.topic()) <= set(description.words) and question.says("wants_name", "who_is"):
        return True
    if after.has("genitive") or after.tag == "verb":
        return False
    return bool(before.name) or before.has("as") or (before.has("be") and question.wants == "person")


def _people(question: Question) -> Iterator[Description]:
    for phrase in (one for sentence in question.sentences for one in sentence.roles if not one.holders):
        owner = next((word.refers[0] for word in phrase.owners if word.refers), None)
        if owner or phrase.words[0].has("article"):
            yield Description(phrase.words, phrase.title, owner, phrase.roles)


def _companies(words: Sequence[Word]) -> Iterator[Description]:
    for i, word in enumerate(words):
        if not word.has("any_company", "employer") or word.name or word_at(words, i + 1).tag == "noun":
            continue
        before = word_at(words, i - 1)
        first = i - 1 - before.has("genitive")
        if before.has("genitive", "possessive") and (owners := word_at(words, first).refers):
            yield Description(words[first : i + 1], [word], owners[0])
        elif before.has("article"):
            at = i + 1 + word_at(words, i + 1).has("relative")
            doer, verb = word_at(words, at), word_at(words, at + 1)
            is_stranded = word_at(words, at + 2).has("preposition") and not word_at(words, at + 3).nominal
            if doer.refers and verb.tag == "verb":
                yield Description(words[first : at + 2 + is_stranded], [word], doer.refers[0], verb=verb)
