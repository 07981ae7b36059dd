"""What a question is about, in names and in words, and which notes and sentences are about that."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from core.answer.evidence import Candidate, Note, staff_of
from core.answer.filler import is_filler, is_only_framing
from core.answer.inquiry import Inquiry, Named
from core.answer.relevance.eligibility import is_about, is_in_time
from core.answer.relevance.ownership import (
    Deed,
    is_of_another_role,
    is_of_their_relative,
    is_somebody_elses,
    roles_asked_about,
    words_for,
)
from core.answer.relevance.structure import Lookup
from core.folding import words
from core.language.requests.enquiries import is_a_question
from core.language.speakers.turns import BOT, speaker_words
from core.language.words.dictionary import is_a_noun
from core.language.words.lexicon import says
from core.language.words.terms import telling_terms, terms
from core.language.words.tokens import is_han
from core.language.words.units import Word
from core.search.retrieval import rarity

Filters = Mapping[str, Callable[["Subject", Candidate], bool]]

ABSENT_IDF = 0.01
FEW, ENOUGH = 2.2, 4.4  # the rarity of an absent word among 4 notes, and among 40
STEM, SHORTENED = 4, 0.7  # letters that a shortened word keeps ("intro"), and what it counts for


class Subject:
    """What one question names, with what the filters need to know about it."""

    def __init__(self, inquiry: Inquiry, named: Named, topic: Sequence[Word]) -> None:
        self.inquiry, self.named, self.topic = inquiry, named, topic
        self.roles = list(roles_asked_about(inquiry, topic))
        self.pages = [page for pages in named.values() for page in pages]
        self.words = set(words(" ".join([*named, *(page.title for page in self.pages)])))
        memory = inquiry.brain.memory
        self._staff = {
            name: {one.id for page in pages for one in staff_of(memory, page)}
            for name, pages in named.items()
        }

    def names_in(self, note: Note) -> list[str]:
        """The names that any part of the note is about. A company's people count for the company."""
        return [name for name in self.named if any(self.is_about(one, name) for one in note.sentences)]

    def is_about(self, sentence: Candidate, name: str) -> bool:
        if (
            sentence.turn
            and self.is_named(sentence.speaker)
            and set(words(name)) & set(sentence.speaker.split())
        ):
            return True
        return bool(self._staff[name] & sentence.about) or is_about(
            self.inquiry, sentence, {name: self.named[name]}
        )

    def is_named(self, speaker: str) -> bool:
        """Whether the question names this speaker. A shared surname is not enough."""
        label = set(speaker.split())
        return bool(label) and (label <= self.words or any(set(words(one)) <= label for one in self.named))

    def own(self, note: Note, filters: Filters) -> list[Candidate]:
        """The sentences of a note that no filter rules out. The first that does is noted in the trace."""
        kept = []
        for sentence in note.sentences:
            if reason := next((why for why, drops in filters.items() if drops(self, sentence)), ""):
                self.inquiry.trace.add(f"Set aside as {reason}", sentence.fact.quote)
            else:
                kept.append(sentence)
        return kept

    def is_of_other_people(self, sentence: Candidate) -> bool:
        """Whether a person is asked about, and the sentence tells only of others.

        In a short note on them, it takes the other's name or a pronoun, and a "who?" may be after the other.
        """
        people = [name for name, pages in self.named.items() if any(one.type == "person" for one in pages)]
        if not people or any(self.is_about(sentence, name) for name in self.named):
            return False
        pages = self.inquiry.brain.memory.pages(sentence.about - {self.inquiry.asker}).values()
        others = [page.title for page in pages if page.type == "person"]
        is_said = not set(words(" ".join(others))).isdisjoint(words(sentence.wording))
        if sentence.turn and self.words.intersection(words(sentence.turn.words.of(sentence.text))):
            others = [
                one for one in others if " ".join(words(one)) != sentence.speaker
            ]  # who only tells of them
        if sentence.source.form == "mail" and others and not sentence.fact.candidates:
            return is_said or says(sentence.wording, "speaker")  # all of it is filed under its sender
        if sentence.fact.candidates or not others or sentence.turn or "\n" in sentence.text.strip():
            return bool(sentence.fact.candidates or others)
        may_be_wanted = self.inquiry.question.wants in ("person", "name") and any(
            set(terms(word.text)) <= set(terms(sentence.wording)) for word in self.topic
        )
        return (is_said or says(sentence.wording, "male", "female")) and not may_be_wanted

    def is_only_talk(self, sentence: Candidate) -> bool:
        """Whether a spoken sentence only asks or is polite, or is a chatbot's on one's own life."""
        if not sentence.turn:
            return False
        if sentence.turn.speaker == BOT and self.is_personal:
            return True
        if is_a_question(sentence.wording):
            return not self.inquiry.question.says("enquiry")
        return not sentence.prompt and is_filler(sentence.wording, [sentence.speaker])

    @cached_property
    def is_personal(self) -> bool:
        """Whether the question is about the asker's own life, and not about advice that they were given."""
        question = self.inquiry.question
        is_of_advice = question.says("obligation") or (
            question.is_past and question.says("listener", "advice")
        )
        names_a_bot = not speaker_words("bot").isdisjoint(words(question.text))
        return question.is_about_asker and not (is_of_advice or names_a_bot)

    def is_anothers_story(self, sentence: Candidate) -> bool:
        """Whether a speaker who isn't asked about tells of themselves."""
        if not (sentence.turn and self.named) or self.is_named(sentence.speaker):
            return False
        tells_of_self = says(sentence.wording, "speaker") and not says(sentence.wording, "listener")
        is_of_a_person = any(page.type == "person" for page in self.pages)
        spoken = set(words(sentence.wording)) - set(sentence.speaker.split())
        return is_of_a_person and tells_of_self and self.words.isdisjoint(spoken)

    @cached_property
    def layout(self) -> Lookup:
        return Lookup(self.inquiry, self.topic)

    @cached_property
    def deed(self) -> Deed:
        return Deed(self.inquiry)


# Each is filed under the reason that `--explain` gives. These also apply where a request points at a
# sentence, as "forget Ana's address" does.
OFF_SUBJECT: Filters = {
    "about other people": Subject.is_of_other_people,
    "of another time": lambda on, one: not is_in_time(on.inquiry, one),
    "about somebody in another role": lambda on, one: is_of_another_role(on.inquiry, one, on.roles),
    "about a relative of the person named": lambda on, one: is_of_their_relative(on.inquiry, one),
    "somebody else's detail": lambda on, one: is_somebody_elses(on.inquiry, one),
}
NOTHING_SAID: Filters = {
    "about other people": Subject.is_of_other_people,
    "only a header, greeting or sign-off": lambda on, one: is_only_framing(one, on.inquiry.question),
    "only talk": Subject.is_only_talk,
}
NO_ANSWER: Filters = {
    **OFF_SUBJECT,
    **NOTHING_SAID,
    "another speaker's story": Subject.is_anothers_story,
    "in another section, row or column": lambda on, one: on.layout.rules_out(one),
    "somebody else's deed": lambda on, one: on.deed.is_anothers(one),
}


class Keyword(NamedTuple):
    word: Word
    spellings: list[set[str]]  # its terms, and those of other words for the same role
    weight: float  # the rarer in the brain, the more
    is_known: bool  # some note has it
    is_a_thing: bool  # a noun beyond doubt, and not just a word that the grammar couldn't place

    def share_in(self, among: Collection[str]) -> float:
        return max(_share(one, among) for one in self.spellings)


class Topic:
    def __init__(self, inquiry: Inquiry, words: Sequence[Word]) -> None:
        own = {word: set(telling_terms(word.text)) for word in words if terms(word.text)}
        rare = rarity(inquiry.brain, [*(term for one in own.values() for term in one), "\0"])
        known = {term for term, idf in rare.items() if idf < rare["\0"] - ABSENT_IDF}
        self.keywords = [
            Keyword(
                word,
                [wanted, *(set(terms(one)) for one in words_for(inquiry.question.language, word)[1:])],
                # Nouns say what is asked about. Verbs are what people most often put in other words.
                math.sqrt(max(0.3, min(rare[term] for term in wanted))) * (0.6 if word.tag == "verb" else 1),
                not known.isdisjoint(wanted),
                word.tag != "verb" and is_a_noun(word.text),
            )
            for word, wanted in {word: wanted for word, wanted in own.items() if wanted}.items()
        ]
        # From 0 to 1. Among few notes, being the nearest says little, and so does a word that none has.
        self.fewness = min(1.0, max(0.0, (ENOUGH - rare["\0"]) / (ENOUGH - FEW)))
        self.known = [one for one in self.keywords if one.is_known]

    def share_in(self, among: Collection[str]) -> float:
        """The weighted share of the topic that these terms hold, from 0 to 1."""
        return _weighted(self.keywords, among) if self.keywords else 1.0

    def known_share_in(self, among: Collection[str]) -> float:
        """The same for the words that some note has. The others may be slang, or only set the scene."""
        return _weighted(self.known, among) if self.known else float(not self.keywords)

    @property
    def absent(self) -> float:
        """The weighted share of the topic that is in no note."""
        total = sum(one.weight for one in self.keywords)
        return 1 - sum(one.weight for one in self.known) / total if total else 0.0


def _weighted(keywords: Sequence[Keyword], among: Collection[str]) -> float:
    return sum(one.weight * one.share_in(among) for one in keywords) / sum(one.weight for one in keywords)


def _share(wanted: set[str], among: Collection[str]) -> float:
    """The share of a word's terms that are among the others, with a part for a word that is only alike.

    Chinese words that share a character are often related, and English ones are often cut short.
    """
    if exact := sum(term in among for term in wanted):
        return math.sqrt(exact / len(wanted))
    if characters := {character for term in wanted if is_han(term) for character in term}:
        return sum(one in among for one in characters) / (2 * len(characters))
    stems = tuple(term[:STEM] for term in wanted if len(term) >= STEM)
    long = (one for one in among if one.startswith(stems) and one.isalpha())
    pairs = ((one, term) for one in long for term in wanted if len(term) >= STEM)
    return SHORTENED * any(one.startswith(term) or term.startswith(one) for one, term in pairs)
