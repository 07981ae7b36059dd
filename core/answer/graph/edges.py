"""One step through the graph: the predicate that a question's words point to, followed at the time that it
asks about.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.answer.inquiry import Inquiry
from core.answer.relevance.ownership import words_for
from core.facts.kin import is_a_spouse, is_former, is_the_same_tie, relatives, role_in
from core.facts.truth import Reached, Tenure, relations_from, relations_to
from core.language.grammar.roles import WORKS_AT
from core.language.questions.question import Question, forms
from core.language.statements.relations import FAMILY
from core.language.words.lexicon import says
from core.language.words.terms import terms
from core.language.words.units import Word, phrases, word_at
from core.language.words.vocabulary import Vocabulary
from core.memory.records import Page
from core.values import When

MOST = 12
_LOCATING = ("in", "at", "to")  # "where" stands for one of these and its object


@dataclass(frozen=True, slots=True)
class Cue:
    """A word of the question that points to a predicate."""

    predicate: str
    word: Word
    is_role: bool = False  # a noun such as "founder", which names the predicate's subject
    inverted: bool = False
    weak: bool = False  # an everyday word, such as "at" or "go", which a reading may leave unexplained

    @property
    def picks_out(self) -> bool:
        """Whether it asks for one of several who are related in the same way, as "CTO" and "wife" do."""
        if self.predicate == FAMILY:
            return self.is_role or self.word.has("kinship")
        is_a_title = self.is_role or self.word.has("owning")
        return is_a_title and self.predicate == WORKS_AT and not self.word.has("any_staff")

    def asks_for_fellows(self, question: Question) -> bool:
        """Whether it asks for others with the same tie to one page: colleagues, co-founders, co-investors."""
        return self.word.has("fellow") or (self.predicate == WORKS_AT and question.says("colleagues"))

    def asks_who_is_in_charge(self, question: Question) -> bool:
        """Whether it asks who heads a whole company.

        "Who runs Acme?" does. "Who runs sales at Acme?" asks for a member of its staff.
        """
        is_the_verb = self.predicate == WORKS_AT and not self.is_role and self.word.has("in_charge")
        return is_the_verb and question.topic("any_person", "any_company", "graph_talk") == [self.word]


class Edges:
    """Follows relations from a page for one question, and reads each of them only once."""

    def __init__(self, inquiry: Inquiry, bygone: bool = False) -> None:
        """With `bygone`, a last step follows what has ended, whatever the question's time."""
        self.bygone = bygone
        self.brain, self.question, self.today = inquiry.brain, inquiry.question, inquiry.today
        self._read: dict[tuple[str, str, bool], list[Tenure]] = {}

    def follow(self, page: Page, cue: Cue, outward: bool, is_last: bool) -> Iterator[Reached]:
        """Yields the pages that one step along the cue's predicate reaches.

        The question's time applies to its last step. The steps on the way are about the present.
        """
        predicate = self.brain.schema.predicates[cue.predicate]
        if cue.predicate == FAMILY and cue.picks_out:
            yield from self.relatives(page, cue)
            return
        tenures = [*self.at(page, cue.predicate, outward)]
        if predicate.mutual:
            tenures += self.at(page, cue.predicate, not outward)
        if not cue.picks_out and not self.question.says("earlier"):
            implied = (one for other in predicate.also_answered_by for one in self.at(page, other, outward))
            tenures += [one for one in implied if not self.has_moved_on(one)]
        if cue.asks_who_is_in_charge(self.question) and not outward:
            tenures = [one for one in tenures if self.has_role(one, cue, page) or _is_at_the_top(one)]
        for tenure in tenures:
            in_time = (
                not predicate.state
                or tenure.predicate != cue.predicate
                or self.is_timely(tenure, tenures, is_last)
            )
            if in_time and (not cue.picks_out or self.has_role(tenure, cue, page)):
                yield Reached(tenure.subject if tenure.object.id == page.id else tenure.object, (tenure,))

    def relatives(self, page: Page, cue: Cue) -> list[Reached]:
        """Finds the relatives that the cue names: those that notes call so, then those other ties imply."""
        asked, is_over = cue.word.text, cue.word.has("former") or self.question.says("earlier")
        called = (one for one in self.at(page, FAMILY, outward=False) if self.has_role(one, cue, page))
        stated = (one for one in called if is_the_same_tie(role_in(one), asked, is_over))
        found = {one.subject.id: Reached(one.subject, (one,)) for one in stated}
        for one in self.exes(page, asked) if is_over else relatives(self.family, page, asked):
            found.setdefault(one.page.id, one)
        return list(found.values())

    def exes(self, page: Page, asked: str) -> list[Reached]:
        """Finds former spouses from the other side: Karen is Joel's ex-wife, so he is her ex-husband."""
        ties = self.at(page, FAMILY, outward=True) if is_a_spouse(asked) else []
        return [Reached(one.object, (one,)) for one in ties if is_a_spouse(one.role) and is_former(one.role)]

    def family(self, page: Page) -> list[Tenure]:
        return self.at(page, FAMILY, outward=True) + self.at(page, FAMILY, outward=False)

    def at(self, page: Page, predicate: str, outward: bool) -> list[Tenure]:
        """Gives a page's relations of one kind, from it if `outward` and otherwise to it."""
        if (key := (page.id, predicate, outward)) not in self._read:
            self._read[key] = (relations_from if outward else relations_to)(self.brain, page, predicate)
        return self._read[key]

    def has_moved_on(self, founding: Tenure) -> bool:
        """Whether a founding should not count as a job at that company.

        A founder works at their company, unless a job there or a current one elsewhere says more.
        """
        jobs = self.at(founding.subject, WORKS_AT, outward=True)
        return any(job.object.id == founding.object.id or job.holds(When(self.today)) for job in jobs)

    def is_timely(self, tenure: Tenure, among: Sequence[Tenure], is_last: bool) -> bool:
        """Whether a relation held at the time that the question asks about."""
        question, today = self.question, self.today
        if is_last and self.bygone:
            return tenure.ended_by(today)
        if question.says("ever"):
            return True
        if is_last and question.says("earlier"):
            return tenure.ended_by(today)
        if is_last and question.date:
            return _held_in(tenure, among, question.date.read("past" if question.is_past else "nearest"))
        # "Where did she work?" asks for what is over, if anything is. "Where did she move to?" doesn't.
        if (
            is_last
            and question.is_past
            and not question.says("arrival")
            and any(one.ended_by(today) for one in among)
        ):
            return tenure.ended_by(today)
        looks_ahead = question.is_past or question.says("future", "arrival")
        return tenure.holds(When(today)) or (looks_ahead and not tenure.ended_by(today))

    def has_role(self, tenure: Tenure, cue: Cue, page: Page) -> bool:
        """Whether a relation's facts give the role that the cue names, by that word or another for it."""
        held = set(terms(" ".join([role_in(tenure), *(fact.value for fact in tenure.facts)])))
        fitting = words_for(self.question.language, cue.word)
        is_theirs = tenure.object.id == page.id or not cue.is_role
        return is_theirs and any(set(terms(role)) <= held for role in fitting)


def _is_at_the_top(tenure: Tenure) -> bool:
    """Whether it is a founder's tie, or one with no title whose note says so: "Ana runs Acme"."""
    return tenure.predicate != WORKS_AT or (not tenure.role and says(tenure.best.quote, "in_charge"))


def _held_in(tenure: Tenure, among: Sequence[Tenure], when: When) -> bool:
    """Whether a relation held in that period.

    One with no known start reaches back past its first note only where no other covers the period.
    """

    def is_known(one: Tenure) -> bool:
        return one.holds(when) and (one.start is not None or one.facts[0].day <= when.last)

    same_person = (one for one in among if one.subject.id == tenure.subject.id)
    return is_known(tenure) or (tenure.holds(when) and not any(map(is_known, same_person)))


def cues_in(question: Question, vocabulary: Vocabulary) -> list[Cue]:
    """Finds the words of a question that point to a relation, or the relations that it only implies."""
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
    """Gives the predicates that make a company somebody's: founding it, owning it or working at it.

    Each is checked, since a user's own schema may have people own other things.
    """
    return [one for one in ("founded", "owns", WORKS_AT) if "company" in vocabulary.predicates[one].object]


def is_somebodys_company(words: Sequence[Word], i: int) -> bool:
    """Whether word `i` means a person's company, which is then a step on the way, as in "Raj's fund".

    In "which fund" it is only the type that is wanted.
    """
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
