"""One step through the graph, at the time that a question asks about."""

from collections.abc import Iterator, Sequence

from core.language.roles import WORKS_AT
from core.language.terms import terms
from core.memory.records import Page, When
from core.recall.cues import Cue
from core.recall.inquiry import Inquiry
from core.recall.ownership import words_for
from core.recall.truth import Tenure, relations_from, relations_to


class Edges:
    def __init__(self, inquiry: Inquiry, bygone: bool = False) -> None:
        """With `bygone`, a last step follows what has ended, whatever the question's time."""
        self.bygone = bygone
        self.brain, self.question, self.today = inquiry.brain, inquiry.question, inquiry.today
        self._read: dict[tuple[str, str, bool], list[Tenure]] = {}

    def follow(self, page: Page, cue: Cue, outward: bool, is_last: bool) -> Iterator[tuple[Page, Tenure]]:
        """The question's time applies to its last step. The steps on the way are about the present."""
        predicate = self.brain.schema.predicates[cue.predicate]
        tenures = [*self.at(page, cue.predicate, outward)]
        if predicate.mutual:
            tenures += self.at(page, cue.predicate, not outward)
        if not cue.picks_out and not self.question.says("earlier"):
            implied = (one for other in predicate.also_answered_by for one in self.at(page, other, outward))
            tenures += [one for one in implied if not self.has_moved_on(one)]
        for tenure in tenures:
            in_time = (
                not predicate.state
                or tenure.predicate != cue.predicate
                or self.is_timely(tenure, tenures, is_last)
            )
            if in_time and (not cue.picks_out or self.has_role(tenure, cue, page)):
                yield (tenure.subject if tenure.object.id == page.id else tenure.object), tenure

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
        if cue.predicate == "family" and cue.word.has("spouse"):  # a marriage is the same from both sides
            return not tenure.role or "spouse" in self.question.language.classes(tenure.role.casefold())
        held = {term for fact in tenure.facts for term in terms(fact.value)}
        fitting = words_for(self.question.language, cue.word)
        return tenure.object.id == page.id and any(set(terms(role)) <= held for role in fitting)


def _held_in(tenure: Tenure, among: Sequence[Tenure], when: When) -> bool:
    """A stretch with no known start reaches back past its first note only where no other covers it."""

    def is_known(one: Tenure) -> bool:
        return one.holds(when) and (one.start is not None or one.facts[0].day <= when.last)

    same_person = (one for one in among if one.subject.id == tenure.subject.id)
    return is_known(tenure) or (tenure.holds(when) and not any(map(is_known, same_person)))
