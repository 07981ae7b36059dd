"""Pairs of facts that can't both be right."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from core.answer.citations import distinct
from core.answer.inquiry import Inquiry, inquire
from core.answer.statements import Statement, statement
from core.facts.setting import name_of
from core.facts.truth import relations_from
from core.language.words.terms import terms
from core.memory.records import Fact, Page
from core.upkeep.night.batch import Changes
from core.values import When

COMPARED = 40  # a page's newest facts
A_PAGE = 3  # questions about one page in one night

Pair = tuple[str, str]


def find_contradictions(changes: Changes) -> int:
    """Raises a question for each changed fact that conflicts with another. Returns how many are new."""
    memory, inquiry = changes.brain.memory, inquire(changes.brain, "", changes.now)
    new, pairs = _own_words(changes.facts), list[Pair]()
    for page in changes.pages:
        about_it = replace(inquiry, named={name_of(page): [page]})
        changed = [fact for fact in new if not set(fact.about).isdisjoint(page.ids)][-COMPARED:]
        known = _own_words(memory.timeline_until(page, inquiry.today, COMPARED))
        pairs += [*_disputed(inquiry, page), *_clashing(about_it, changed, known)][:A_PAGE]
    # "The rent is 900" names nobody. In a file, such a line is about whatever the file is about.
    for note in (one for one in changes.notes if one.kind == "note"):
        if nameless := [fact for fact in new if fact.source == note.id and not fact.about]:
            similar = (one for one in changes.similar_to(note) if one.kind == "note")
            others = _own_words(fact for one in similar for fact in memory.facts_of(one.id))
            pairs += list(_clashing(inquiry, nameless, [one for one in others if not one.about]))[:A_PAGE]
    return changes.raise_questions("conflict", pairs)


def _own_words(facts: Iterable[Fact]) -> list[Fact]:
    """Returns the distinct, visible facts that somebody said, oldest first, less updates of promises.

    The web never overrides what was said, so there is nothing to ask about it.
    """
    said = (fact for fact in facts if fact.origin == "said" and not (fact.hidden_by or fact.target))
    return distinct(sorted(said, key=lambda fact: (fact.said, fact.span, fact.id)))


def _disputed(inquiry: Inquiry, page: Page) -> Iterator[Pair]:
    """Yields the pairs of facts that give a person two employers, two homes or the like at once."""
    single = [name for name, predicate in inquiry.brain.schema.predicates.items() if predicate.single]
    for predicate in single if page.type == "person" else ():
        tenures = relations_from(inquiry.brain, page, predicate)
        if len(both := [one.best for one in tenures if one.disputed and one.holds(When(inquiry.today))]) > 1:
            yield both[0].id, both[1].id


def _clashing(inquiry: Inquiry, changed: list[Fact], known: list[Fact]) -> Iterator[Pair]:
    """Yields the pairs of facts that clash, the older first. News of a change contradicts nothing."""

    @cache
    def taken_apart(fact: Fact) -> Statement:
        return statement(inquiry, fact)

    names = set(terms(" ".join(page.title for page in inquiry.pages)))
    matter = {fact.id: set(terms(fact.quote)) - names for fact in (*changed, *known)}
    for fact in changed:
        for other in (one for one in known if one.source != fact.source and matter[one.id] & matter[fact.id]):
            old, new = map(taken_apart, sorted((fact, other), key=lambda one: (one.said, one.id)))
            if old.clashes_with(new) and not new.announces_change:
                yield old.fact.id, new.fact.id
