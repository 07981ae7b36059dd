"""Hiding what a repair removes. Bringing it back is in undo.py, and erasing it in erasure.py."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import islice

from core.brain import Brain
from core.capture.clues import unfounded
from core.capture.pages_in_doubt import pages_in_doubt
from core.capture.promises.updates import refresh_promise
from core.capture.saving import queue_steps
from core.capture.steps import QUICK_STEPS, run_steps
from core.capture.tombstones import tombstone_of_person, tombstones_for
from core.facts.pages import handles_for, is_filed_by_a_guess, titled_by, with_aliases
from core.facts.visibility import discreet
from core.folding import fold
from core.language.text.labels import hashtags, tags_from
from core.memory.agent_view import nameless_slug
from core.memory.batches import update_all
from core.memory.records import OWNER, Fact, Hidden, Page, Repair, Source, Tombstone
from core.values import Frozen, Span

GRACE = timedelta(days=7)
WITNESSES = 200  # a page's newest facts, which may bear out its other names
LAST_QUESTIONS = "last-questions"  # the one place outside sources and facts that holds a person's words

UNTITLED = "Note"

BATCH = 50


def hide(brain: Brain, repair: Repair) -> None:
    """Takes the repair's spans out of every answer. Running it again finishes an interrupted run."""
    memory = brain.memory
    memory.stop_reusing_reads()
    memory.set_state(LAST_QUESTIONS, Frozen())  # not deleted, or a guard on its old version could hold again
    memory.add_missing(Tombstone, tombstones_of_its_page(brain, repair))
    marks: dict[str, list[Hidden]] = defaultdict(list)
    for id, span in repair.spans:
        marks[id].append(Hidden(span, repair.id))
    for ids in _in_batches(marks):
        sources = list(rehidden(brain, {id: marks[id] for id in ids}).values())
        if not repair.page_only:  # deleting a file says nothing against its words
            stones = [stone for source in sources for stone in tombstones_for(brain, source, repair.id)]
            memory.add_missing(Tombstone, stones)
        covered = (one for one in memory.facts_of(*ids) if covering(marks[one.source], one))
        set_hidden(brain, {fact.id: repair.id for fact in covered}, was="")
        relabel(brain, sources, repair.id)
    # A correction is read before pages are pruned, since it may be all that is left to name them.
    for ids in _in_batches(dict.fromkeys([*marks, *filter(None, [repair.added])])):
        run_steps(brain, ids, QUICK_STEPS)
    gone = memory.hidden_by(repair.id, Fact)
    named = {repair.page, *(id for fact in gone for id in (*fact.about, fact.object))}
    named.update(pages_in_doubt(memory, *marks))
    _hide_unfounded(brain, named, repair.id)
    pruning = discreet(brain, all(fact.visibility == "private" for fact in gone))
    # It may have gone already, with words about somebody else. Now it stays hidden when those come back.
    memory.update(Page, repair.page, lambda old: old.but(hidden_by=repair.id) if old.hidden_by else old)
    for page in memory.pages(named).values():
        _prune(pruning, page, gone, repair)


def tombstones_of_its_page(brain: Brain, repair: Repair) -> list[Tombstone]:
    """One for each name of the person whom the repair forgets, if it forgets one."""
    page = None if repair.page_only else brain.memory.get(Page, repair.page)
    names = [page.title, *page.aliases] if page and page.type == "person" else []
    return [tombstone_of_person(brain, name, repair.id) for name in names]


def _in_batches(ids: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(ids)
    while batch := list(islice(rest, BATCH)):
        yield batch


def _hide_unfounded(brain: Brain, pages: set[str], repair: str) -> None:
    """Hides the web sources that a look-up recognised by words now hidden, lest they give those away."""
    sources = unfounded(brain, brain.memory.pages(pages).values())
    rehidden(brain, {source.id: [Hidden(Span(0, len(source.text)), repair)] for source in sources})
    run_steps(brain, [source.id for source in sources], QUICK_STEPS)


def rehidden(brain: Brain, marks: Mapping[str, Sequence[Hidden]], without: str = "") -> dict[str, Source]:
    """Changes what each source hides, and in the same commit queues the steps that make the rest follow."""

    def edit(old: Source) -> Source:
        hidden = dict.fromkeys([*old.hidden, *marks[old.id]])
        return old.but(hidden=tuple(one for one in hidden if one.repair != without))

    return update_all(
        brain.memory, Source, marks, edit, lambda change, old: queue_steps(brain, change, old.id, QUICK_STEPS)
    )


def covering(marks: Iterable[Hidden], fact: Fact) -> str:
    """Gives the first repair that hides any of a fact's words, among its source's marks."""
    return next((mark.repair for mark in marks if mark.span.overlaps(fact.span)), "")


def set_hidden(brain: Brain, repairs: Mapping[str, str], was: str) -> None:
    """Passes each fact that the repair `was` hides to its new repair, and refreshes any promise it updates.

    On either side, "" means that the fact is shown.
    """

    def edit(old: Fact) -> Fact:
        return old.but(hidden_by=repairs[old.id]) if old.hidden_by == was else old

    for promise in {fact.target for fact in update_all(brain.memory, Fact, repairs, edit).values()} - {""}:
        refresh_promise(brain.memory, promise)


def relabel(brain: Brain, sources: Sequence[Source], repair: str) -> None:
    """Remakes the title, slug and tags of the sources' pages from the visible words.

    A note with none left is hidden.
    """
    changed = {source.id for source in sources}

    def edit(page: Page) -> Page:
        own = brain.memory.sources_of(page.id)  # after the page, so that a rival repair isn't overwritten
        live = [one for one in own if one.live]
        for source in (one for one in own if one.id in changed):
            page = _labelled(brain, page, source, live)
        is_an_event = bool(own) and all(one.form == "event" for one in own)
        is_entity = bool(page.handles) and not (page.titled_by or is_an_event)
        return page if live or is_entity or page.hidden_by or page.id == OWNER else page.but(hidden_by=repair)

    public = {source.page for source in sources if not source.private}
    for private in (False, True):
        pages = [source.page for source in sources if (source.page not in public) == private]
        update_all(discreet(brain, private).memory, Page, pages, edit)


def _labelled(brain: Brain, page: Page, source: Source, live: Sequence[Source]) -> Page:
    if page.titled_by and (page.type == "note" or page.title not in " ".join(source.visible.split())):
        # With no words to go by, a day's forgotten notes would all compete for one slug.
        page = titled_by(brain, page, live[0]) if live else _untitled(page, source)
    gone = set(tags_from(hashtags(source.text))) - set(tags_from(hashtags(source.visible)))
    tags = tags_from([*page.tags, *hashtags(source.visible)])
    return page.but(topics=(), tags=tuple(tag for tag in tags if tag not in gone))


def _untitled(page: Page, source: Source) -> Page:
    handles = handles_for(UNTITLED, page.type)
    return page.but(title=UNTITLED, slug=nameless_slug(page), titled_by=source.id, handles=handles)


def _prune(brain: Brain, page: Page, gone: list[Fact], repair: Repair) -> None:
    """Hides a page, or drops a nickname, that only the hidden words knew of. A name can be the secret."""
    memory = brain.memory
    if page.id == OWNER:
        return
    left = memory.timeline(page, WITNESSES)
    is_known = not all(is_filed_by_a_guess(fact, page) for fact in left)
    if page.id == repair.page or not (is_known or any(source.live for source in memory.sources_of(page.id))):
        memory.update(Page, page.id, lambda old: old.but(hidden_by=repair.id))
        return
    drop_aliases(brain, page, gone, left, repair.id)


def drop_aliases(brain: Brain, page: Page, gone: list[Fact], left: list[Fact], repair: str) -> None:
    """Removes the aliases that only the hidden facts use. The repair keeps them, to give them back."""
    hidden, kept = (fold(" ".join(fact.quote for fact in facts)) for facts in (gone, left))
    if not (dropped := tuple(one for one in page.aliases if fold(one) in hidden and fold(one) not in kept)):
        return

    def keeping_them(old: Repair) -> Repair:
        names = tuple(dict.fromkeys([*old.aliases.get(page.id, ()), *dropped]))
        return old.but(aliases=old.aliases | {page.id: names})

    brain.memory.update(Repair, repair, keeping_them)
    brain.memory.update(
        Page, page.id, lambda old: with_aliases(old, [one for one in old.aliases if one not in dropped])
    )
