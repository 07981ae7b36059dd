"""The words in a question that point to a predicate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.language.questions import Question, forms
from core.language.relations import FAMILY
from core.language.roles import WORKS_AT
from core.language.vocabulary import Vocabulary
from core.language.words import Word, phrases, word_at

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
        is_a_title = self.is_role or self.word.has("owning")
        return is_a_title and self.predicate == WORKS_AT and not self.word.has("any_staff")

    def asks_for_fellows(self, question: Question) -> bool:
        """Others in the same relation to the same page: colleagues, co-founders, co-investors."""
        return self.word.has("fellow") or (self.predicate == WORKS_AT and question.says("colleagues"))

    def asks_who_is_in_charge(self, question: Question) -> bool:
        """ "Who runs Acme?" does. "Who runs sales at Acme?" asks for a member of its staff."""
        is_the_verb = self.predicate == WORKS_AT and not self.is_role and self.word.has("in_charge")
        return is_the_verb and question.topic("any_person", "any_company", "graph_talk") == [self.word]


def cues_in(question: Question, vocabulary: Vocabulary) -> list[Cue]:
    idioms = {i for found in phrases(question.language, question.words, "no_relation") for i in found}
    places = (i for i in range(len(question.words)) if i not in idioms)
    found = dict.fromkeys(cue for i in places for cue in _cues_at(question, i, vocabulary))
    cues = [cue for cue in found if vocabulary.predicates[cue.predicate].object][:MOST]
    if cues or question.topic("earlier"):
        return cues
    # "Acme: who do I know?" and "where was he before?" have no word for the relation.
    implied = [WORKS_AT] if question.wants == "person" else []
    implied += (
        [WORKS_AT, "lives_in", "based_in"] if question.wants == "place" and question.says("earlier") else []
    )
    return [Cue(predicate, question.words[0], weak=True) for predicate in implied]


def ties_to_a_company(vocabulary: Vocabulary) -> list[str]:
    """A user's own schema may have people own other things."""
    return [one for one in ("founded", "owns", WORKS_AT) if "company" in vocabulary.predicates[one].object]


def is_somebodys_company(words: Sequence[Word], i: int) -> bool:
    """In "Raj's fund" it is a step on the way. In "which fund" it is only the type that is wanted."""
    is_owned = word_at(words, i - 1).has("genitive") and word_at(words, i + 1).tag != "noun"
    return is_owned and words[i].has("any_company") and any(n.seems("person") for n in words[i - 2].refers)


def _cues_at(question: Question, i: int, vocabulary: Vocabulary) -> Iterator[Cue]:
    words, word = question.words, question.words[i]
    if word.name and (word.name.pages or not word.name.weak):
        return
    if is_somebodys_company(words, i):
        yield from (Cue(predicate, word, weak=True) for predicate in ties_to_a_company(vocabulary))
        return
    following = word_at(words, i + 1 + word_at(words, i + 1).has("determiner"))
    spellings = forms(word) | {f"{form} {word_at(words, i + 1).norm}" for form in forms(word)}
    spellings |= {f"{form} {word.norm}" for form in forms(word_at(words, i - 1))}  # both words of "cap table"
    if following.name or following.has("any_company"):
        spellings.add(f"{word.norm} +")
    present = {"", *(form for other in words for form in forms(other))}
    present.update(other.norm.partition(" ")[0] for other in words if other.has("compound"))  # series A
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
