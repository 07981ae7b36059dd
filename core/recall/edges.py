"""One step through the graph, at the time that a question asks about."""

from collections.abc import Iterator, Sequence

from core.language.lexicon import says
from core.language.relations import FAMILY
from core.language.roles import WORKS_AT
from core.language.terms import terms
from core.memory.records import Page, When
from core.recall.cues import Cue
from core.recall.inquiry import Inquiry
from core.recall.kin import is_a_spouse, is_former, is_the_same_tie, relatives, role_in
from core.recall.role_holders import words_for
from core.recall.truth import Reached, Tenure, relations_from, relations_to


class Edges:
    def __init__(self, inquiry: Inquiry, bygone: bool = False) -> None:
        """With `bygone`, a last step follows what has ended, whatever the question's time."""
        self.bygone = bygone
        self.brain, self.question, self.today = inquiry.brain, inquiry.question, inquiry.today
        self._read: dict[tuple[str, str, bool], list[Tenure]] = {}

    def follow(self, page: Page, cue: Cue, outward: bool, is_last: bool) -> Iterator[Reached]:
        """The question's time applies to its last step. The steps on the way are about the present."""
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
        """Those who are called by the word, and then those who follow from other ties."""
        asked, is_over = cue.word.text, cue.word.has("former") or self.question.says("earlier")
        called = (one for one in self.at(page, FAMILY, outward=False) if self.has_role(one, cue, page))
        stated = (one for one in called if is_the_same_tie(role_in(one), asked, is_over))
        found = {one.subject.id: Reached(one.subject, (one,)) for one in stated}
        for one in self.exes(page, asked) if is_over else relatives(self.family, page, asked):
            found.setdefault(one.page.id, one)
        return list(found.values())

    def exes(self, page: Page, asked: str) -> list[Reached]:
        """Karen is Joel's ex-wife, so he is her ex-husband."""
        ties = self.at(page, FAMILY, outward=True) if is_a_spouse(asked) else []
        return [Reached(one.object, (one,)) for one in ties if is_a_spouse(one.role) and is_former(one.role)]

    def family(self, page: Page) -> list[Tenure]:
        return self.at(page, FAMILY, outward=True) + self.at(page, FAMILY, outward=False)

    def at(self, page: Page, predicate: str, outward: bool) -> list[Tenure]:
        if (key := (page.id, predicate, outward)) not in self._read:
            self._read[key] = (relations_from if outward else relations_to)(self.brain, page, predicate)
        return self._read[key]

    def has_moved_on(self, founding: Tenure) -> bool:
        """A founder works at their company, unless a job there or a current one elsewhere says more."""
        jobs = self.at(founding.subject, WORKS_AT, outward=True)
        return any(job.object.id == founding.object.id or job.holds(When(self.today)) for job in jobs)

    def is_timely(self, tenure: Tenure, among: Sequence[Tenure], is_last: bool) -> bool:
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
        held = set(terms(" ".join([role_in(tenure), *(fact.value for fact in tenure.facts)])))
        fitting = words_for(self.question.language, cue.word)
        is_theirs = tenure.object.id == page.id or not cue.is_role
        return is_theirs and any(set(terms(role)) <= held for role in fitting)


def _is_at_the_top(tenure: Tenure) -> bool:
    """A founder; or somebody with no title, of whom a note says the very thing: "Ana runs Acme"."""
    return tenure.predicate != WORKS_AT or (not tenure.role and says(tenure.best.quote, "in_charge"))


def _held_in(tenure: Tenure, among: Sequence[Tenure], when: When) -> bool:
    """A stretch with no known start reaches back past its first note only where no other covers it."""

    def is_known(one: Tenure) -> bool:
        return one.holds(when) and (one.start is not None or one.facts[0].day <= when.last)

    same_person = (one for one in among if one.subject.id == tenure.subject.id)
    return is_known(tenure) or (tenure.holds(when) and not any(map(is_known, same_person)))
