"""What the night has to ask about: facts that can't both be right, and pages that may be duplicates.

Likeness is only ever a reason to ask, and never to merge.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from core.answer.citations import distinct
from core.answer.inquiry import Inquiry, inquire
from core.answer.statements import Statement, statement
from core.brain import Brain
from core.facts.name_context import employers, name_of
from core.facts.truth import relations_from
from core.language.names.handles import company_stem, likeness
from core.language.words.terms import terms
from core.memory.records import OWNER, Fact, Page, Source
from core.upkeep.night.batch import Changes
from core.values import When

COMPARED = 40  # a page's newest facts
A_PAGE = 3  # questions about one page in one night

Pair = tuple[str, str]

COPY = 0.8  # the share of their words that two copies of a note have in common
SHORTEST = 4  # different words in a note
MENTIONS = 40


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


def find_duplicates(changes: Changes) -> int:
    """Raises a question for each likely duplicate person, company or note. Returns how many are new."""
    people = (_pair(page.id, other.id) for page in changes.pages for other in _namesakes(changes.brain, page))
    copies = [
        (note.page, other.page)
        for note in changes.notes
        for other in changes.similar_to(note)
        if _is_copy(note, other)
    ]
    pages = changes.brain.memory.pages(id for pair in copies for id in pair)
    notes = {id for id, page in pages.items() if page.id == id and page.type == "note"}
    same = changes.raise_questions("same", people)
    return same + changes.raise_questions("copy", (_pair(*pair) for pair in copies if notes.issuperset(pair)))


def _pair(one: str, other: str) -> tuple[str, str]:
    return min(one, other), max(one, other)


def _is_copy(one: Source, other: Source) -> bool:
    """Whether two notes say nearly the same. Other figures, other names or another day make them differ."""
    mine, theirs = (set(terms(source.visible)) for source in (one, other))
    differing = mine ^ theirs
    capitalised = {word for source in (one, other) for word in source.visible.split()[1:] if word.istitle()}
    return (
        len(mine & theirs) >= max(SHORTEST, COPY * len(mine | theirs))
        and not any(term[0].isdigit() for term in differing)
        and differing.isdisjoint(terms(" ".join(capitalised)))
        and one.private == other.private
        and (one.said.date() == other.said.date() or not (one.dated and other.dated))
    )


def _namesakes(brain: Brain, page: Page) -> Iterator[Page]:
    if page.type not in ("person", "company") or page.id == OWNER:
        return
    name = page.handles[0]
    keys = {*page.handles, company_stem(name)} if page.type == "company" else set(page.handles)
    found = {other.id: other for pages in brain.memory.named(keys - {""}).values() for other in pages}
    others = [one for one in found.values() if one.type == page.type and one.id not in (page.id, OWNER)]
    fuller = [one for one in others if _is_short_for(name, one.handles[0])]
    for other in others:
        if other.id in page.distinct_from or page.id in other.distinct_from:
            continue
        theirs = other.handles[0]
        # "Nora" is no reason to ask about each of five Noras.
        is_short = (other in fuller and len(fuller) == 1) or _is_short_for(theirs, name)
        is_plain = is_short or sorted(name.split()) == sorted(theirs.split())
        if (is_plain or _is_respelled(name, theirs)) and _may_be_one(brain, page, other, is_plain):
            yield other


def _is_short_for(short: str, full: str) -> bool:
    return set(short.split()) < set(full.split())


def _is_respelled(one: str, other: str) -> bool:
    """Whether two full names differ in just one word, by spelling or by shortening.

    Examples are Jon and John Meyer, Ben and Benjamin Meyer, and J and Jon Meyer.
    """
    mine, theirs = one.split(), other.split()
    differing = [(a, b) for a, b in zip(mine, theirs, strict=False) if a != b]
    if len(mine) != len(theirs) or len(mine) < 2 or len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    return (short + long).isalpha() and (long.startswith(short) or likeness(short, long) > 0)


def _may_be_one(brain: Brain, one: Page, other: Page, by_name_alone: bool) -> bool:
    """Whether two pages could be one: no note names both, and their employers don't differ.

    Unless `by_name_alone` is set, their notes must also name some page in common.
    """
    mine, theirs = (brain.memory.timeline(page, MENTIONS) for page in (one, other))
    if {fact.source for fact in mine} & {fact.source for fact in theirs}:
        return False
    jobs = [employers(brain, page) for page in (one, other)]
    if all(jobs) and jobs[0].isdisjoint(jobs[1]):
        return False
    near = [{id for fact in facts for id in fact.about} - {OWNER} for facts in (mine, theirs)]
    return by_name_alone or not near[0].isdisjoint(near[1])
