"""Bringing back what a repair hid.

The brain ends up as if that repair had never been made, whatever has been forgotten since: words about
somebody who is still forgotten stay hidden, and pass to the repair that forgot them.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from core.brain import Brain
from core.capture.private_notes import withhold
from core.capture.readers import understand
from core.capture.saving import save
from core.capture.steps import QUICK_STEPS, run_steps
from core.capture.tombstones import tombstones_for
from core.facts.pages import with_aliases
from core.facts.visibility import discreet
from core.folding import words
from core.language.text.sentences import sentences
from core.memory.records import OWNER, Fact, Page, Repair, Source, Tombstone, derived_id
from core.repair.hiding import WITNESSES, drop_aliases, hide, rehidden, relabel, set_hidden
from core.values import Span


def restore(brain: Brain, repair: Repair) -> None:
    """Brings back the words and pages that a repair hid. Running it again finishes an interrupted run."""
    memory = brain.memory
    repair = memory.get(Repair, repair.id) or repair
    standing = [one for one in memory.erasable() if one.id != repair.id]
    facts = memory.hidden_by(repair.id, Fact)
    for other in (one for one in standing if one.page and not one.page_only):
        _hand_over(brain, repair, facts, other)
    sources = memory.hidden_by(repair.id, Source)
    pages = _pages_touched(brain, repair, facts, sources, standing)
    brain = discreet(brain, bool(sources) and all(source.private for source in sources))
    for page in pages:  # before the words are read again, or their names would get new pages
        _show(brain, page, [repair, *standing])
    _unhide_words(brain, repair, facts, sources)
    for page in pages:
        _hide_what_is_unfounded(brain, page, facts, sources, standing)
    hidden_at = {one.id: one.at for one in [repair, *standing]}
    for page in (one for one in pages if one.hidden_by in hidden_at and one.handles):
        _absorb_twins(brain, page, hidden_at[page.hidden_by])
    for page in (one for one in pages if one.hidden_by and one.id == repair.page and repair.page_only):
        _read_again(brain, page)
    _revive(brain, repair, sources)
    memory.update(Repair, repair.id, lambda old: old.but(state="undone", aliases={}))


def _hand_over(brain: Brain, repair: Repair, facts: Sequence[Fact], other: Repair) -> None:
    """Passes the words about a page that is still forgotten to the repair that forgot it."""
    if not (page := brain.memory.get(Page, other.page)):
        return
    about = [one for one in facts if {*page.ids, *page.handles[:1]} & {*one.about, *one.loose}]
    places = tuple(
        (id, Span(max(span.start, fact.span.start), min(span.end, fact.span.end)))
        for fact in about
        for id, span in repair.spans
        if id == fact.source and span.overlaps(fact.span)
    )
    if places:
        brain.memory.update(
            Repair, other.id, lambda old: old.but(spans=tuple(dict.fromkeys(old.spans + places)))
        )
        hide(brain, other.but(spans=places))


def _pages_touched(
    brain: Brain, repair: Repair, facts: Sequence[Fact], sources: Sequence[Source], standing: Sequence[Repair]
) -> list[Page]:
    """Gives the pages that the words name or lie on, less any that are still forgotten by name."""
    memory = brain.memory
    ids = [*(id for fact in facts for id in (*fact.about, fact.object)), *(one.page for one in sources)]
    found = memory.get_many(Page, [*ids, *repair.aliases])
    while targets := {page.merged_into for page in found.values()} - {"", *found}:
        if not (more := memory.get_many(Page, targets)):
            break
        found |= more
    found |= {page.id: page for page in memory.hidden_by(repair.id, Page)}
    forgotten = {one.page for one in standing}
    return [page for page in found.values() if not (page.merged_into or page.id in forgotten)]


def _show(brain: Brain, page: Page, repairs: Sequence[Repair]) -> None:
    """Unhides a page, with every name that a repair took from it.

    Names that nothing bears out are dropped again afterwards.
    """
    lost = [alias for one in repairs for id in page.ids for alias in one.aliases.get(id, ())]

    def whole(old: Page) -> Page:
        return (with_aliases(old, [*old.aliases, *lost]) if lost else old).but(hidden_by="")

    brain.memory.update(Page, page.id, whole)


def _unhide_words(brain: Brain, repair: Repair, facts: Sequence[Fact], sources: Sequence[Source]) -> None:
    others = [(source.id, one) for source in sources for one in source.hidden if one.repair != repair.id]
    added = brain.memory.get(Source, repair.added)
    for source in sources:  # a corrected note may have been made private since
        if added and added.private and source.kind != "file" and not source.private:
            withhold(brain, source)
    for fact in facts:  # another repair may hide the same words
        covering = (one.repair for id, one in others if id == fact.source and one.span.overlaps(fact.span))
        set_hidden(brain, fact, next(covering, ""))
    for source in sources:
        _lift_tombstones(brain, source, repair.id)
        if restored := rehidden(brain, source.id, [], without=repair.id):
            relabel(brain, restored, "")
    run_steps(brain, [source.id for source in sources], QUICK_STEPS)


def _lift_tombstones(brain: Brain, source: Source, repair: str) -> None:
    """Deletes the repair's tombstones for a source, and makes those of later repairs again.

    The later ones were made from what this repair had left of the text.
    """
    memory, repairs = brain.memory, list(dict.fromkeys(one.repair for one in source.hidden))
    lifted = repairs[repairs.index(repair) :] if repair in repairs else []
    left = source.but(hidden=tuple(one for one in source.hidden if one.repair != repair))
    lasting = [id for id, one in memory.get_many(Repair, lifted[1:]).items() if not one.page_only]
    wanted = [stone for later in lasting for stone in tombstones_for(brain, left, later)]
    stale = [
        stone.id for one in lifted for stone in tombstones_for(brain, source, one) if stone not in wanted
    ]
    for stone in memory.get_many(Tombstone, stale).values():
        if stone.repair in lifted:
            memory.delete(Tombstone, stone.id)
    memory.add_missing(Tombstone, wanted)


def _hide_what_is_unfounded(
    brain: Brain, was: Page, facts: Sequence[Fact], sources: Sequence[Source], standing: Sequence[Repair]
) -> None:
    """Hides again a page or a name that only hidden words know of, under a repair that hides those."""
    memory = brain.memory
    if was.id == OWNER or not (page := memory.page(was.id)):
        return
    own = {one.source for one in facts if {*one.about, one.object} & set(page.ids)}
    marks = (
        mark for one in sources if not own or one.id in own or one.page in page.ids for mark in one.hidden
    )
    involved = {was.hidden_by, *(mark.repair for mark in marks)}
    holders = [one for one in standing if one.id in involved or one.aliases.keys() & set(page.ids)]
    left = memory.timeline(page, WITNESSES) if holders else []
    if holders and not (left or any(source.live for id in page.ids for source in memory.sources_of(id))):
        memory.update(Page, page.id, lambda old: old.but(hidden_by=holders[0].id))
        return
    for holder in holders if page.aliases else ():
        drop_aliases(brain, memory.page(page.id) or page, memory.hidden_by(holder.id, Fact), left, holder.id)


def _absorb_twins(brain: Brain, page: Page, since: datetime) -> None:
    """Merges into a restored page any of the very same name that were made while it was hidden."""
    memory, name = brain.memory, page.handles[0]
    namesakes = memory.named([name]).get(name, [])
    for twin in namesakes if any(one.id == page.id for one in namesakes) else ():
        is_the_same = twin.id != page.id and (twin.type, twin.handles[0]) == (page.type, name)
        if is_the_same and twin.created > since and page.id not in twin.distinct_from:
            memory.update(Page, page.id, partial(_absorbing, twin))
            memory.update(Page, twin.id, lambda old: old.but(merged_into=page.id))


def _read_again(brain: Brain, page: Page) -> None:
    """Reads again the notes that stayed in view and were read while the page was hidden."""
    since = {fact.source for fact in brain.memory.timeline(page, WITNESSES) if fact.stamp >= page.stamp}
    for source in brain.memory.get_many(Source, since).values():
        understand(brain, source)


def _absorbing(twin: Page, page: Page) -> Page:
    joined = with_aliases(page, [*page.aliases, *twin.aliases])
    return joined.but(absorbed=tuple(dict.fromkeys([*page.absorbed, *twin.ids])))


def _revive(brain: Brain, repair: Repair, hiding: Sequence[Source]) -> None:
    """Saves the restored words as a new note, where their file has been edited since it lost them."""
    sources = brain.memory.get_many(Source, [one.id for one in hiding]).values()
    current = {source.page for source in sources if not source.replaced_by}
    newest = {
        one.page: one for one in sorted(sources, key=lambda one: one.learned) if one.page not in current
    }
    for old in newest.values():
        said = " ".join(
            word for one in brain.memory.sources_of(old.page) if one.live for word in words(one.visible)
        )
        cuts = [
            mark.span for one in hiding if one.id == old.id for mark in one.hidden if mark.repair == repair.id
        ]
        whole = (span.of(old.visible) for span in sentences(old.visible) if any(map(span.overlaps, cuts)))
        if text := "\n".join(one for one in whole if " ".join(words(one)) not in said):
            kept = old.model_dump(include={"channel", "author", "said", "learned", "private", "meant"})
            note = Source(id=derived_id(repair.id, old.id), page="", kind="note", text=text, **kept)
            run_steps(brain, [save(brain, note).source], QUICK_STEPS)
