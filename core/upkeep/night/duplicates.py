"""Finding pages that may be duplicates. Likeness is only ever a reason to ask, and never to merge."""

from collections.abc import Iterator

from core.brain import Brain
from core.facts.setting import employers
from core.language.names.handles import company_stem, likeness
from core.language.words.terms import terms
from core.memory.records import OWNER, Page, Source
from core.upkeep.night.batch import Changes

COPY = 0.8  # the share of their words that two copies of a note have in common
SHORTEST = 4  # different words in a note
MENTIONS = 40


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
