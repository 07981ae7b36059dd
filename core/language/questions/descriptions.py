"""Where a question describes somebody instead of naming them: "Ana's boss", "the firm that Tom founded"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.language.questions.question import Question
from core.language.words.units import NOTHING, Name, Word, word_at
from core.language.words.vocabulary import Role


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
