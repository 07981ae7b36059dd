"""What holds when. It is worked out from dated facts on every read, so the order of arrival can't matter."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import partial

from core.brain import Brain
from core.language.statements.events import MET
from core.memory.records import PROMISE, Fact, Page, Summary
from core.memory.repository import Memory
from core.values import When

NEWS = timedelta(days=30)  # two bare statements further apart than this are a change; closer, a disagreement
LAG = timedelta(days=90)  # how out of date a bare "works at" may have been when it was said
EDGES = 100


@dataclass(eq=False, slots=True)
class Tenure:
    """One unbroken stretch of a relation between two pages."""

    subject: Page
    predicate: str
    object: Page
    facts: list[Fact] = field(default_factory=list)  # oldest first
    start: date | None = None
    end: date | None = None
    disputed: bool = False

    def holds(self, when: When) -> bool:
        """Whether it held at any time in that period."""
        return (self.start is None or self.start <= when.last) and (self.end is None or self.end > when.day)

    def ended_by(self, day: date) -> bool:
        return self.end is not None and self.end <= day

    @property
    def role(self) -> str:
        """The newest role that its facts give, such as "head of sales", or ""."""
        return next((fact.value for fact in reversed(self.facts) if fact.value), "")

    @property
    def best(self) -> Fact:
        """The fact to quote for it: the newest that states it, preferring one said and one with the role."""
        stating = [fact for fact in self.facts if fact.phase != "ends"] or self.facts
        return max(reversed(stating), key=lambda fact: (fact.origin == "said", bool(fact.value)))


@dataclass(frozen=True, slots=True)
class Reached:
    """A page, and the chain of relations that led to it."""

    page: Page
    path: tuple[Tenure, ...]


def relations_of(brain: Brain, page: Page, limit: int = EDGES) -> list[Tenure]:
    """Gives a page's relations, except meetings and promises: its own, and then others' to it.

    For others' relations to it, `limit` facts are read for each predicate.
    """
    predicates = brain.schema.predicates.items()
    related = [name for name, one in predicates if one.object and name not in (MET, PROMISE)]
    own, others = brain.memory.both(
        partial(brain.memory.each, partial(relations_from, brain, page), related),
        partial(brain.memory.each, partial(relations_to, brain, page, limit=limit), related),
    )
    return own + others


def relations_from(brain: Brain, page: Page, predicate: str) -> list[Tenure]:
    """Gives the past and present relations of one kind that have the page as their subject."""
    facts = brain.memory.outgoing(page, predicate, EDGES)
    return _tenures(brain, page, predicate, facts, brain.memory.pages(fact.object for fact in facts))


def relations_to(brain: Brain, page: Page, predicate: str, limit: int = EDGES) -> list[Tenure]:
    """Gives the past and present relations of one kind that have the page as their object."""
    facts = brain.memory.incoming(page, predicate, limit)
    by_id = brain.memory.pages(fact.subject for fact in facts)
    subjects = {subject.id: subject for subject in by_id.values()}.values()
    if brain.schema.predicates[predicate].single:  # a job elsewhere may have ended this one
        theirs = brain.memory.each(partial(relations_from, brain, predicate=predicate), subjects)
        return [one for one in theirs if one.object.id == page.id]
    targets = dict.fromkeys(page.ids, page)
    return [
        one
        for subject in subjects
        for one in _tenures(
            brain, subject, predicate, [f for f in facts if f.subject in subject.ids], targets
        )
    ]


def _tenures(
    brain: Brain, subject: Page, predicate: str, facts: Sequence[Fact], pages: dict[str, Page]
) -> list[Tenure]:
    single = predicate in brain.schema.predicates and brain.schema.predicates[predicate].single
    said = [fact for fact in facts if fact.origin == "said"]
    # What the web says never overrides what the person said.
    facts = [fact for fact in (said if single and said else facts) if fact.object in pages or not fact.object]
    tenures: list[Tenure] = []
    for fact in sorted(facts, key=lambda fact: _place_in_time(fact, facts)):
        if not fact.object:  # "she quit" ends whatever came before it
            for open_one in (
                one for one in tenures if one.end is None and one.facts[-1].source != fact.source
            ):
                _extend(open_one, fact)
            continue
        target = pages[fact.object]
        current = next((one for one in tenures if one.object.id == target.id and one.end is None), None)
        if fact.phase == "denied":
            tenures = [one for one in tenures if one is not current]
        elif current:
            _extend(current, fact)
        else:
            tenures.append(_begin(Tenure(subject, predicate, target), fact, tenures if single else []))
    return tenures


def _day(fact: Fact) -> date:
    return fact.when.day if fact.when else fact.said.date()


def _place_in_time(fact: Fact, others: Iterable[Fact]) -> tuple[date, int, datetime, int, str]:
    day, rank = _day(fact), 1
    if fact.phase in ("holds", "denied") or (fact.phase == "ended" and not fact.when):
        # "Works at A" on Monday and "joined B last week" on Tuesday: Monday's note was behind the times.
        day = fact.said.date()
        overtaken = [
            _day(one)
            for one in others
            if one.phase in ("begins", "ends") and one.said > fact.said and day - LAG <= _day(one) <= day
        ]
        day, rank = min([day, *overtaken]), 0 if overtaken else 1
    return day, rank, fact.said, fact.span.start, fact.id


def _extend(tenure: Tenure, fact: Fact) -> None:
    just_said = any(one.source == fact.source for one in tenure.facts)
    tenure.facts.append(fact)
    if fact.phase == "ends" or (fact.phase == "ended" and not fact.when and not just_said):
        tenure.end = _day(fact)
    elif fact.phase in ("begins", "holds") and fact.when and tenure.start is None:
        tenure.start = fact.when.day


def _begin(tenure: Tenure, fact: Fact, rivals: Sequence[Tenure]) -> Tenure:
    tenure.facts.append(fact)
    day = _day(fact)
    if fact.phase in ("ends", "ended"):
        dated = fact.phase == "ended" and fact.when
        tenure.start, tenure.end = (
            (day, min(fact.when.last + timedelta(days=1), fact.said.date()))
            if dated and fact.when
            else (None, day)
        )
        return tenure
    tenure.start = day if fact.when or fact.phase == "begins" else None
    for other in rivals if not fact.alongside else ():
        last = other.facts[-1]
        if (
            other.end is not None
            or last.alongside
            or (last.source == fact.source and last.phase == fact.phase == "holds")
        ):
            continue
        if fact.phase == "begins" or fact.said - last.said > NEWS:
            other.end = tenure.start = day
        else:
            other.disputed = tenure.disputed = True
    return tenure


def outdated(brain: Brain, facts: Iterable[Fact], today: date) -> set[str]:
    """The ids of those facts that say "is" of something that has since ended or been denied."""
    predicates = brain.schema.predicates
    stating = [
        f
        for f in facts
        if f.object
        and f.phase in ("holds", "begins")
        and f.predicate in predicates
        and predicates[f.predicate].state
    ]
    subjects = brain.memory.pages(fact.subject for fact in stating)
    keys = {(fact.subject, fact.predicate) for fact in stating if fact.subject in subjects}
    tenures = brain.memory.each(lambda key: relations_from(brain, subjects[key[0]], key[1]), keys)
    return {fact.id for fact in stating} - {
        fact.id for one in tenures if not one.ended_by(today) for fact in one.facts
    }


def standing(brain: Brain, page: Page) -> list[Fact]:
    """Where a deal or a project stands: the latest word on its stage, its amount and its next step."""
    told = (brain.memory.outgoing(page, name, EDGES) for name in brain.schema.states_of(page.type))
    newest = (max(facts, key=lambda fact: (fact.said, fact.span)) for facts in told if facts)
    return [fact for fact in newest if fact.phase in ("holds", "begins")]


def summarised(memory: Memory, page: Page) -> list[Fact]:
    """Gives the facts in a page's summary, less those that have been hidden or settled.

    They are a project's current state, or what is worth remembering about a person or a company.
    """
    summary = memory.get(Summary, page.id)
    facts = memory.get_many(Fact, summary.facts if summary else ()).values()
    return [fact for fact in facts if not (fact.hidden_by or fact.settled)]


def archived(memory: Memory, page: Page) -> list[Page]:
    """A project's notes of which nothing is current any more."""
    summary = memory.get(Summary, page.id)
    return list(memory.pages(summary.archived if summary else ()).values())
