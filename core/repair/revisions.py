"""Putting a source on a chosen page, replacing it with a new revision, and withdrawing it."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from core.brain import Brain
from core.capture.private_notes import withhold
from core.capture.saving import queue_steps, save
from core.capture.steps import QUICK_STEPS, run_steps
from core.capture.tombstones import with_forgotten_hidden
from core.facts.pages import titled_by
from core.memory.change import retrying
from core.memory.records import OWNER, Page, Repair, Source, derived_id
from core.repair.forgetting import whole_note, with_earlier_revisions
from core.repair.hiding import hide
from core.values import Span


def place(brain: Brain, source: Source, links: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Saves a source on `source.page`, even if it looks like a comment on a link.

    Gives the ids of its links' sources.
    """
    saved = save(brain, source, links)
    brain.memory.update(Source, source.id, lambda stored: stored.but(page=source.page))
    return saved.articles


def revise(brain: Brain, old: Source, new: Source, links: tuple[str, ...] = ()) -> list[str] | None:
    """Replaces a source with a new revision. What was forgotten stays so.

    Gives the ids of the sources that still have steps pending, or None if nothing changed.
    """
    memory = brain.memory
    new = with_forgotten_hidden(brain, new.but(page=old.page, private=old.private or new.private))
    if new.text == old.text or not (old.live or old.replaced_by == new.id):
        return None
    if _overtaken(brain, old, new):
        return None
    named = {id for fact in memory.facts_of(old.id) for id in fact.about}
    articles = place(brain, new, links)

    def supersede() -> None:
        if (stored := memory.get(Source, old.id)) and not stored.replaced_by:
            change = memory.change().replace(stored, stored.but(replaced_by=new.id))
            queue_steps(brain, change, old.id, ("words", "facts")).commit()

    retrying(supersede)
    if new.private and not old.private:
        withhold(brain, new)
    if (page := memory.page(old.page)) and page.titled_by == old.id:
        memory.update(Page, page.id, lambda stored: titled_by(brain, stored, new))
    progress = run_steps(brain, [new.id, old.id, *articles], QUICK_STEPS)
    _drop_orphans(brain, named, new)
    return [id for id, one in progress.items() if one.pending]


def withdraw(brain: Brain, sources: Iterable[Source], cause: str, at: datetime) -> None:
    """Forgets the sources and their earlier revisions, so that they are erased in their turn."""
    spans = [span for source in sources for span in whole_note(brain, source).spans]
    _forget(brain, Repair(id=cause, kind="forget", at=at, spans=with_earlier_revisions(brain, spans)))


def withdraw_lines(brain: Brain, current: Source, cause: str, at: datetime) -> None:
    """Forgets, in a transcript's earlier revisions, the lines that it no longer has."""
    kept = set(current.text.splitlines())
    earlier = (source for source in brain.memory.sources_of(current.page) if source.replaced_by)
    spans = [(old.id, span) for old in earlier for span in _lines(old) if span.of(old.text) not in kept]
    _forget(brain, Repair(id=cause, kind="forget", at=at, spans=tuple(spans)))


def _overtaken(brain: Brain, old: Source, new: Source) -> bool:
    """Whether a later edit is already stored, as happens when a provider retries an earlier one."""
    stored = brain.memory.get(Source, new.id)
    return bool(stored and stored.replaced_by) or old.learned - new.learned > timedelta(seconds=1)


def _lines(source: Source) -> Sequence[Span]:
    spans, start = [], 0
    for line in source.visible.split("\n"):
        spans += [Span(start, start + len(line))] if line.strip() else []
        start += len(line) + 1
    return spans


def _drop_orphans(brain: Brain, pages: Iterable[str], revision: Source) -> None:
    """Hides the pages that nothing mentions after a revision, such as that of a mistyped name."""
    memory = brain.memory
    for page in memory.pages(pages).values():
        has_words = any(not source.found_at for source in memory.sources_of(page.id))
        if page.id != OWNER and not (has_words or memory.timeline(page, 1)):
            id = derived_id(revision.id, page.id)
            _forget(brain, Repair(id=id, kind="correct", at=revision.learned, page=page.id))


def _forget(brain: Brain, repair: Repair) -> None:
    if repair.spans or repair.page:
        brain.memory.add_missing(Repair, [repair])
        hide(brain, repair)
