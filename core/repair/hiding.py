"""Hiding what a repair removes. Bringing it back is in undo.py, and erasing it in erasure.py."""

from collections import defaultdict
from datetime import datetime, timedelta

from core.brain import Brain
from core.capture.clues import unfounded
from core.capture.promise_updates import refresh_promise
from core.capture.saving import queue_steps
from core.capture.steps import QUICK_STEPS, run_steps
from core.capture.tombstones import tombstones_for
from core.facts.pages import titled_by, with_aliases
from core.facts.visibility import discreet
from core.folding import fold
from core.language.text.labels import hashtags, tags_from
from core.memory.change import retrying
from core.memory.records import OWNER, Fact, Hidden, Page, Repair, Source, Tombstone, derived_id
from core.values import Frozen, Span

GRACE = timedelta(days=7)
WITNESSES = 200  # a page's newest facts, which may bear out its other names
LAST_QUESTIONS = "last-questions"  # the one place outside sources and facts that holds a person's words

EXPIRED = 50  # sources that are looked for at a time


def hide(brain: Brain, repair: Repair) -> None:
    """Takes the repair's spans out of every answer. Running it again finishes an interrupted run."""
    memory = brain.memory
    memory.set_state(LAST_QUESTIONS, Frozen())  # not deleted, or a guard on its old version could hold again
    by_source: dict[str, list[Span]] = defaultdict(list)
    for id, span in repair.spans:
        by_source[id].append(span)
    for id, spans in by_source.items():
        marks = [Hidden(span, repair.id) for span in spans]
        if not (source := rehidden(brain, id, marks)):
            continue
        if not repair.page_only:  # deleting a file says nothing against its words
            memory.add_missing(Tombstone, tombstones_for(brain, source, repair.id))
        for fact in memory.facts_of(id):
            if not fact.hidden_by and any(span.overlaps(fact.span) for span in spans):
                set_hidden(brain, fact, repair.id)
        relabel(brain, source, repair.id)
    # A correction is read before pages are pruned, since it may be all that is left to name them.
    run_steps(brain, list(dict.fromkeys([*by_source, *filter(None, [repair.added])])), QUICK_STEPS)
    gone = memory.hidden_by(repair.id, Fact)
    named = {repair.page, *(id for fact in gone for id in (*fact.about, fact.object))}
    _hide_unfounded(brain, named, repair.id)
    pruning = discreet(brain, all(fact.visibility == "private" for fact in gone))
    # It may have gone already, with words about somebody else. Now it stays hidden when those come back.
    memory.update(Page, repair.page, lambda old: old.but(hidden_by=repair.id) if old.hidden_by else old)
    for page in memory.pages(named).values():
        _prune(pruning, page, gone, repair)


def _hide_unfounded(brain: Brain, pages: set[str], repair: str) -> None:
    """Hides the web sources that a look-up recognised by words now hidden, lest they give those away."""
    sources = unfounded(brain, brain.memory.pages(pages).values())
    for source in sources:
        rehidden(brain, source.id, [Hidden(Span(0, len(source.text)), repair)])
    run_steps(brain, [source.id for source in sources], QUICK_STEPS)


def rehidden(brain: Brain, id: str, marks: list[Hidden], without: str = "") -> Source | None:
    """Changes what a source hides, and in the same commit queues the steps that make the rest follow."""

    def attempt() -> Source | None:
        if not (old := brain.memory.get(Source, id)):
            return None
        new = old.but(
            hidden=tuple(one for one in dict.fromkeys([*old.hidden, *marks]) if one.repair != without)
        )
        queue_steps(brain, brain.memory.change().replace(old, new), id, QUICK_STEPS).commit()
        return new

    return retrying(attempt)


def set_hidden(brain: Brain, fact: Fact, repair: str) -> None:
    """Marks a fact as hidden by the repair, or as shown for "", and refreshes any promise it updates."""
    brain.memory.update(Fact, fact.id, lambda old: old.but(hidden_by=repair))
    if fact.target:
        refresh_promise(brain.memory, fact.target)


def relabel(brain: Brain, source: Source, repair: str) -> None:
    """Remakes a note's title, slug and tags from its visible words, and hides it if none are left."""
    live = [one for one in brain.memory.sources_of(source.page) if one.live]

    def edit(page: Page) -> Page:
        if page.titled_by and (page.type == "note" or page.title not in " ".join(source.visible.split())):
            page = titled_by(brain, page, live[0] if live else source)
        gone = set(tags_from(hashtags(source.text))) - set(tags_from(hashtags(source.visible)))
        page = page.but(
            topics=(),
            tags=tuple(tag for tag in tags_from([*page.tags, *hashtags(source.visible)]) if tag not in gone),
        )
        is_entity = bool(page.handles) and not page.titled_by
        return page if live or is_entity or page.hidden_by or page.id == OWNER else page.but(hidden_by=repair)

    discreet(brain, source.private).memory.update(Page, source.page, edit)


def _prune(brain: Brain, page: Page, gone: list[Fact], repair: Repair) -> None:
    """Hides a page, or drops a nickname, that only the hidden words knew of. A name can be the secret."""
    memory = brain.memory
    if page.id == OWNER:
        return
    left = memory.timeline(page, WITNESSES)
    if page.id == repair.page or not (left or any(source.live for source in memory.sources_of(page.id))):
        memory.update(Page, page.id, lambda old: old.but(hidden_by=repair.id))
        return
    drop_aliases(brain, page, gone, left, repair.id)


def drop_aliases(brain: Brain, page: Page, gone: list[Fact], left: list[Fact], repair: str) -> None:
    """Removes the aliases that only the hidden facts use. The repair keeps them, to give them back."""
    hidden, kept = (fold(" ".join(fact.quote for fact in facts)) for facts in (gone, left))
    if not (dropped := tuple(one for one in page.aliases if fold(one) in hidden and fold(one) not in kept)):
        return

    def keeping_them(old: Repair) -> Repair:
        return old.but(aliases=old.aliases | {page.id: (*old.aliases.get(page.id, ()), *dropped)})

    brain.memory.update(Repair, repair, keeping_them)
    brain.memory.update(
        Page, page.id, lambda old: with_aliases(old, [one for one in old.aliases if one not in dropped])
    )


def expire_due(brain: Brain, now: datetime) -> None:
    """Hides every source whose time is up.

    It runs before anything is answered. With nothing due it costs one look-up, and no import.
    """
    while due := brain.memory.expired(now, EXPIRED):
        from core.repair.forgetting import whole
        from core.repair.retraction import retract

        for source in due:
            name = derived_id(brain.id, "expired", source.id, source.version)
            retract(brain, Repair(id=name, kind="expire", at=now, spans=(whole(source),)))
