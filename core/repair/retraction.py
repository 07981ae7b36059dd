"""Forgetting what is named by its id or pointed at (a fact, a source, a page), and bringing it back."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import count

from core.brain import Brain
from core.errors import BadInput, NotFound
from core.memory.records import OWNER, Fact, Finding, Page, Repair, Source, derived_id, new_id
from core.memory.repository import Memory
from core.repair.correction import renaming_of
from core.repair.forgetting import Place, Target, everything_on, minding_labels, whole, with_earlier_revisions
from core.repair.hiding import GRACE, hide
from core.repair.merges import put_back
from core.repair.undo import finish_undoing, restore, start_undoing

_GONE = "That is already forgotten."


def place_of(memory: Memory, id: str) -> Place | None:
    """Gives the words that an id stands for: a fact's sentence, or all of a source."""
    if fact := memory.get(Fact, id):
        return fact.source, fact.span
    source = memory.get(Source, id)
    return whole(source) if source else None


def stands(memory: Memory, place: Place) -> bool:
    """Whether any words are still visible at that place."""
    source = memory.get(Source, place[0])
    return source is not None and source.live and bool(place[1].of(source.visible).strip())


def repair_for(brain: Brain, id: str) -> tuple[str, Repair | None]:
    """The id of the repair that retracts this, and the repair if it stands."""
    for generation in count():
        repair = brain.memory.get(Repair, name := derived_id(brain.id, "retracted", id, generation))
        if not (repair and repair.is_taken_back):
            return name, repair
    raise AssertionError


def retract(brain: Brain, repair: Repair) -> Repair:
    """Stores the repair, hides its words in every revision, and gives the repair as it is stored.

    A second try hides what the first one chose.
    """
    spans = minding_labels(brain, with_earlier_revisions(brain, repair.spans), repair.page)
    brain.memory.add_missing(Repair, [repair.but(spans=spans)])
    stored = brain.memory.get(Repair, repair.id) or repair
    hide(brain, stored)
    return stored


def forget_facts(brain: Brain, ids: Iterable[str], now: datetime) -> Repair:
    finish_undoing(brain)
    given = brain.memory.get_many(Fact, ids).values()
    if not (facts := [fact for fact in given if not fact.hidden_by]):
        return _earlier(brain, [fact.hidden_by for fact in given])
    return _forget(brain, Target(tuple((fact.source, fact.span) for fact in facts)), now)


def forget_source(brain: Brain, id: str, now: datetime) -> Repair:
    finish_undoing(brain)
    if not ((source := brain.memory.get(Source, id)) and source.live):
        return _earlier(brain, [one.repair for one in source.hidden] if source else [])
    return _forget(brain, Target((whole(source),)), now)


def forget_page(brain: Brain, id: str, now: datetime) -> Repair:
    """Forgets a page and its words. With a person or a company goes every sentence about them."""
    finish_undoing(brain)
    if not (page := brain.memory.page(id)):
        return _earlier(brain, [one.hidden_by for one in brain.memory.get_many(Page, [id]).values()])
    if page.id == OWNER:
        raise BadInput("Your own page can't be forgotten as a whole. Forget its sentences one by one.")
    if page.handles and not page.titled_by:
        return _forget(brain, everything_on(brain, page, now), now)
    sources = (source for id in page.ids for source in brain.memory.sources_of(id))
    return _forget(brain, Target(tuple(map(whole, sources)), page), now)


def _earlier(brain: Brain, repairs: Sequence[str]) -> Repair:
    """The last of these repairs, for a request that comes a second time."""
    if not (repair := brain.memory.get(Repair, repairs[-1]) if repairs else None):
        raise NotFound(_GONE)
    return repair


def undoable(brain: Brain, now: datetime) -> list[Repair]:
    """What was forgotten or corrected and can still be brought back, newest first."""
    return [one for one in brain.memory.erasable() if _is_undoable(one, now)]


def bring_back(brain: Brain, id: str, now: datetime) -> Repair:
    """Undoes a forgetting, a correction, or the answer to a question. Doing it twice changes no more."""
    repair = brain.memory.get(Repair, id)
    if repair and _is_undoable(repair, now):
        reverse(brain, repair, now)
    elif not (repair and repair.is_taken_back):
        raise NotFound(f"That can't be brought back. Forgotten words are erased after {GRACE.days} days.")
    return repair


def _is_undoable(repair: Repair, now: datetime) -> bool:
    is_automatic = repair.kind == "expire" or (repair.kind == "correct" and not repair.spans)
    return not is_automatic and repair.state == "done" and now - repair.at <= GRACE


def _forget(brain: Brain, target: Target, now: datetime) -> Repair:
    page = target.page.id if target.page else ""
    return retract(brain, Repair(id=new_id(), kind="forget", at=now, spans=target.spans, page=page))


def reverse(brain: Brain, repair: Repair, now: datetime) -> None:
    """Undoes any repair. Words that it put in place of others are forgotten.

    Of many hidden words only the first share comes back here: see `is_unfinished`.
    """
    finish_undoing(brain)
    # First, since a repair that is undone is not taken up again.
    if added := brain.memory.get(Source, repair.added):
        name = derived_id(repair.id, "taken back")
        retract(brain, Repair(id=name, kind="forget", at=now, spans=(whole(added),)))
    (start_undoing if repair.hides else put_back)(brain, repair)
    if repair.question:
        brain.memory.update(Finding, repair.question, lambda old: old.but(settled=False))
    if (renaming := brain.memory.get(Repair, renaming_of(repair))) and renaming.state == "done":
        put_back(brain, renaming)


def is_unfinished(brain: Brain, repair: Repair) -> bool:
    """Whether undoing the repair has left work for a job."""
    return (brain.memory.get(Repair, repair.id) or repair).state == "undoing"


def discard(brain: Brain, page: Page, now: datetime) -> str:
    """Hides a page and its own words, and gives the repair's id. What other notes say of it stays."""
    finish_undoing(brain)
    sources = [source for id in page.ids for source in brain.memory.sources_of(id)]
    id = derived_id(page.id, "discarded", page.version, now)
    repair = Repair(
        id=id, kind="forget", at=now, spans=tuple(map(whole, sources)), page=page.id, page_only=True
    )
    brain.memory.add_missing(Repair, [repair])
    hide(brain, repair)
    return id


def restore_page(brain: Brain, id: str) -> bool:
    """Brings back a discarded page, given the repair's id. Gives False if it is erased or unknown."""
    repair = brain.memory.get(Repair, id)
    if repair and repair.state in ("done", "undoing"):
        restore(brain, repair)
    return repair is not None and repair.state != "erased"
