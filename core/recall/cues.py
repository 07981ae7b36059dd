"""The words in a question that point to a predicate."""

from collections.abc import Iterator
from dataclasses import dataclass

from core.language.questions import Question, forms
from core.language.roles import WORKS_AT
from core.language.vocabulary import Vocabulary
from core.language.words import Word, word_at
from core.recall.kin import FAMILY

MOST = 12
_LOCATING = ("in", "at", "to")  # "where" stands for one of these and its object


@dataclass(frozen=True, slots=True)
class Cue:
    predicate: str
    word: Word
    is_role: bool = False  # a noun such as "founder", which names the predicate's subject
    inverted: bool = False
    weak: bool = False  # an everyday word, such as "at" or "go", which a reading may leave unexplained

    @property
    def picks_out(self) -> bool:
        """ "CTO" and "wife" ask for one of several who are related in the same way."""
        if self.predicate == FAMILY:
            return self.is_role or self.word.has("kinship")
        return self.is_role and self.predicate == WORKS_AT and not self.word.has("any_staff")

    def asks_who_is_in_charge(self, question: Question) -> bool:
        """ "Who runs Acme?" does. "Who runs sales at Acme?" asks for a member of its staff."""
        is_the_verb = self.predicate == WORKS_AT and not self.is_role and self.word.has("in_charge")
        return is_the_verb and question.topic("any_person", "any_company", "graph_talk") == [self.word]


def cues_in(question: Question, vocabulary: Vocabulary) -> list[Cue]:
    found = dict.fromkeys(
        cue for i in range(len(question.words)) for cue in _cues_at(question, i, vocabulary)
    )
    cues = [cue for cue in found if vocabulary.predicates[cue.predicate].object][:MOST]
    if cues or question.topic("earlier"):
        return cues
    # "Acme: who do I know?" and "where was he before?" have no word for the relation.
    implied = [WORKS_AT] if question.wants == "person" else []
    implied += [WORKS_AT, "lives_in"] if question.wants == "place" and question.says("earlier") else []
    return [Cue(predicate, question.words[0], weak=True) for predicate in implied]


def _cues_at(question: Question, i: int, vocabulary: Vocabulary) -> Iterator[Cue]:
    words, word = question.words, question.words[i]
    if word.name and (word.name.pages or not word.name.weak):
        return
    following = word_at(words, i + 1 + word_at(words, i + 1).has("determiner"))
    spellings = forms(word) | {f"{form} {word_at(words, i + 1).norm}" for form in forms(word)}
    spellings |= {f"{form} {word.norm}" for form in forms(word_at(words, i - 1))}  # both words of "cap table"
    if following.name or following.has("any_company"):
        spellings.add(f"{word.norm} +")
    present = {"", *(form for other in words for form in forms(other))}
    present.update(_LOCATING if question.wants == "place" else ())
    everyday = word.tag == "function" or word.has("any_company", "everyday")
    for spelling in sorted(spellings):
        roles = vocabulary.roles.get(spelling, ()) if word.tag != "verb" else ()
        yield from (Cue(role.predicate, word, True, role.inverted) for role in roles)
        yield from (Cue(name, word, weak=everyday) for name in vocabulary.asked_by.get(spelling, ()))
        for frame in vocabulary.frames.get(spelling, ()) if not word.has("be", "have", "do") else ():
            if frame.phase != "ends" and {frame.needs, frame.preposition} <= present:
                yield Cue(
                    frame.predicate,
                    word,
                    False,
                    frame.inverted,
                    frame.vague or (everyday and not frame.needs),
                )
