"""Bringing back what a repair hid, a share at a time. The shares are kept track of in undo_plan.py.

The brain ends up as if that repair had never been made, whatever has been forgotten since: words about
somebody who is still forgotten stay hidden, and pass to the repair that forgot them.

A share can be killed and run again, and two workers may run the same one. Whatever chooses among the
visible words, as forgetting does, calls `finish_undoing` first. So a worker that has fallen behind shows
nothing without checking that it is still its own repair that hides it.
"""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from core.memory.batches import update_all
from core.memory.records import OWNER, Fact, Page, Repair, Source, Step, Tombstone, derived_id, new_id
from core.ports.queue import Queue
from core.repair import undo_plan
from core.repair.hiding import (
    WITNESSES,
    covering,
    drop_aliases,
    hide,
    rehidden,
    relabel,
    set_hidden,
    tombstones_of_its_page,
)
from core.repair.undo_plan import Plan
from core.signals import UndoJob, encode
from core.values import Span

INDEXING: tuple[Step, ...] = ("words", "meaning")

Cuts = Mapping[str, Sequence[Span]]  # what a repair hid, by source


def start_undoing(brain: Brain, repair: Repair) -> None:
    """Brings back the first share of what a repair hid: its page, and the newest words.

    If that isn't all, the repair's state stays "undoing", and the caller must see to the rest.
    """
    finish_undoing(brain)
    undo_plan.begin(brain.memory, repair)
    continue_undoing(brain)


def continue_undoing(brain: Brain) -> bool:
    """Does the next share of an undo, if one is unfinished. Gives whether any work is left."""
    if plan := undo_plan.current(brain.memory):
        if (repair := brain.memory.get(Repair, plan.repair)) and repair.state == "undoing":
            _restore_share(brain, repair, plan)
        undo_plan.advance(brain.memory, plan)
    return bool(plan and undo_plan.current(brain.memory))


def finish_undoing(brain: Brain, deadline: float = float("inf")) -> bool:
    """Finishes any undo that is half done. Gives False if the deadline, by `time.monotonic`, comes first."""
    while continue_undoing(brain):
        if time.monotonic() >= deadline:
            return False
    return True


def queue_next_share(brain: Brain, jobs: Queue) -> None:
    """Leaves an unfinished undo to a job. Where nothing works through the queue, the schedule catches up."""
    jobs.send(encode(UndoJob(brain=brain.id)), group=f"undo:{brain.id}", key=new_id())


def restore(brain: Brain, repair: Repair) -> None:
    """Brings back all the words and pages that a repair hid."""
    start_undoing(brain, repair)
    finish_undoing(brain)


def _restore_share(brain: Brain, repair: Repair, plan: Plan) -> None:
    memory, cuts = brain.memory, _cuts(repair, plan.share)
    standing = [one for one in memory.erasable() if one.state == "done"]
    # A run that was killed may have shown some of them already.
    facts = [
        fact
        for fact in memory.facts_of(*plan.share)
        if fact.hidden_by == repair.id or any(map(fact.span.overlaps, cuts[fact.source]))
    ]
    if plan.shows_the_last:
        facts = list({fact.id: fact for fact in [*facts, *memory.hidden_by(repair.id, Fact)]}.values())
    hidden = [fact for fact in facts if fact.hidden_by == repair.id]
    for other in (one for one in standing if one.page and not one.page_only):
        _hand_over(brain, cuts, hidden, other)
    sources = list(memory.get_many(Source, plan.share).values())
    ids = [*(id for fact in facts for id in (*fact.about, fact.object)), *(one.page for one in sources)]
    found = _pages_touched(brain, repair, ids, standing, plan.shows_the_last)
    if (pages := undo_plan.as_first_seen(memory, plan, found)) is None:
        return
    brain = discreet(brain, bool(sources) and all(source.private for source in sources))
    _show(brain, found, [repair, *standing], plan)  # before the words are read, or names would get new pages
    names = [one.id for one in tombstones_of_its_page(brain, repair)]
    update_all(memory, Tombstone, names, lambda stone: None if stone.repair == repair.id else stone)
    _unhide_words(brain, repair, facts, sources)
    run_steps(brain, plan.share, QUICK_STEPS if plan.shows_the_last else INDEXING)
    for page in pages if standing else ():
        _hide_what_is_unfounded(brain, page, facts, sources, standing)
    hidden_at = {one.id: one.at for one in [repair, *standing]}
    for page in (one for one in pages if one.hidden_by in hidden_at and one.handles):
        _absorb_twins(brain, page, hidden_at[page.hidden_by])
    for page in (one for one in pages if one.hidden_by and one.id == repair.page and repair.page_only):
        _read_again(brain, page)
    _revive(brain, repair, sources, cuts)


def _cuts(repair: Repair, sources: Sequence[str]) -> Cuts:
    cuts, wanted = defaultdict[str, list[Span]](list), set(sources)
    for id, span in repair.spans:
        if id in wanted:
            cuts[id].append(span)
    return cuts


def _hand_over(brain: Brain, cuts: Cuts, facts: Sequence[Fact], other: Repair) -> None:
    """Passes the words about a page that is still forgotten to the repair that forgot it."""
    if not (page := brain.memory.get(Page, other.page)):
        return
    about = [one for one in facts if {*page.ids, *page.handles[:1]} & {*one.about, *one.loose}]
    places = tuple(
        (fact.source, Span(max(span.start, fact.span.start), min(span.end, fact.span.end)))
        for fact in about
        for span in cuts[fact.source]
        if span.overlaps(fact.span)
    )

    def with_them(old: Repair) -> Repair:
        return old.but(spans=tuple(dict.fromkeys(old.spans + places))) if old.state == "done" else old

    if places and (stored := brain.memory.update(Repair, other.id, with_them)) and stored.state == "done":
        hide(brain, other.but(spans=places))


def _pages_touched(
    brain: Brain, repair: Repair, ids: Sequence[str], standing: Sequence[Repair], with_the_rest: bool
) -> list[Page]:
    """Gives these pages and the repair's own, less any that are still forgotten by name."""
    memory = brain.memory
    found = memory.get_many(Page, [*ids, repair.page, *repair.aliases])
    while targets := {page.merged_into for page in found.values()} - {"", *found}:
        if not (more := memory.get_many(Page, targets)):
            break
        found |= more
    if with_the_rest:
        found |= {page.id: page for page in memory.hidden_by(repair.id, Page)}
    forgotten = {one.page for one in standing}
    return [page for page in found.values() if not (page.merged_into or page.id in forgotten)]


def _show(brain: Brain, pages: Sequence[Page], repairs: Sequence[Repair], plan: Plan) -> None:
    """Unhides the pages, with every name that a repair took from them.

    Names that nothing bears out are dropped again afterwards.
    """
    versions = {page.id: page.version for page in pages}

    def whole(old: Page) -> Page:
        if old.version != versions[old.id] and not undo_plan.is_current(brain.memory, plan):
            return old  # another worker has done this share, and the page may have been forgotten since
        lost = [alias for one in repairs for id in old.ids for alias in one.aliases.get(id, ())]
        return (with_aliases(old, [*old.aliases, *lost]) if lost else old).but(hidden_by="")

    update_all(brain.memory, Page, versions, whole)


def _unhide_words(brain: Brain, repair: Repair, facts: Sequence[Fact], sources: Sequence[Source]) -> None:
    added = brain.memory.get(Source, repair.added)
    for source in sources:  # a corrected note may have been made private since
        if added and added.private and source.kind != "file" and not source.private:
            withhold(brain, source)

    def left_to(among: Sequence[Source]) -> dict[str, str]:  # another repair may hide the same words
        marks = {one.id: [mark for mark in one.hidden if mark.repair != repair.id] for one in among}
        return {fact.id: covering(marks.get(fact.source, ()), fact) for fact in facts}

    set_hidden(brain, expected := left_to(sources), was=repair.id)
    _lift_tombstones(brain, sources, repair.id)
    restored = list(rehidden(brain, {source.id: () for source in sources}, without=repair.id).values())
    # A repair that came meanwhile found these facts hidden, and so left them alone.
    set_hidden(brain, {id: other for id, other in left_to(restored).items() if other != expected[id]}, was="")
    relabel(brain, restored, "")


def _lift_tombstones(brain: Brain, sources: Sequence[Source], repair: str) -> None:
    """Deletes the repair's tombstones for the sources, and makes those of later repairs again.

    The later ones were made from what this repair had left of the text.
    """
    memory, stale, wanted = brain.memory, defaultdict[str, set[str]](set), list[Tombstone]()
    others = memory.get_many(Repair, {mark.repair for one in sources for mark in one.hidden} - {repair})
    lasting = {id for id, one in others.items() if not one.page_only}
    for source in sources:
        repairs = list(dict.fromkeys(one.repair for one in source.hidden))
        lifted = repairs[repairs.index(repair) :] if repair in repairs else []
        left = source.but(hidden=tuple(one for one in source.hidden if one.repair != repair))
        wanted += [stone for id in lifted[1:] if id in lasting for stone in tombstones_for(brain, left, id)]
        for stone in (stone for id in lifted for stone in tombstones_for(brain, source, id)):
            if stone not in wanted:
                stale[stone.id].update(lifted)
    update_all(memory, Tombstone, stale, lambda stone: None if stone.repair in stale[stone.id] else stone)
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


def _revive(brain: Brain, repair: Repair, hiding: Sequence[Source], cuts: Cuts) -> None:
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
        marks = (mark for one in hiding if one.id == old.id for mark in one.hidden)
        gone = [*cuts[old.id], *(mark.span for mark in marks if mark.repair == repair.id)]
        whole = (span.of(old.visible) for span in sentences(old.visible) if any(map(span.overlaps, gone)))
        if text := "\n".join(one for one in whole if " ".join(words(one)) not in said):
            kept = old.model_dump(include={"channel", "author", "said", "learned", "private", "meant"})
            note = Source(id=derived_id(repair.id, old.id), page="", kind="note", text=text, **kept)
            run_steps(brain, [save(brain, note).source], QUICK_STEPS)
