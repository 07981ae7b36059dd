"""Forgetting what a person has pointed at rather than described, and bringing it back."""

from collections.abc import Iterable
from datetime import datetime

from core.brain import Brain
from core.capture.forgetting import Target, everything_on, whole
from core.capture.hiding import GRACE
from core.capture.merging import put_back
from core.capture.patching import renaming_of
from core.capture.retracting import retract
from core.capture.unhiding import restore
from core.errors import BadInput, NotFound
from core.memory.records import OWNER, Fact, Repair, Source, derived_id, new_id

_GONE = "That is already forgotten."


def forget_facts(brain: Brain, ids: Iterable[str], now: datetime) -> Repair:
    facts = [fact for fact in brain.memory.get_many(Fact, ids).values() if not fact.hidden_by]
    if not facts:
        raise NotFound(_GONE)
    return _forget(brain, Target(tuple((fact.source, fact.span) for fact in facts)), now)


def forget_source(brain: Brain, id: str, now: datetime) -> Repair:
    if not ((source := brain.memory.get(Source, id)) and source.live):
        raise NotFound(_GONE)
    return _forget(brain, Target((whole(source),)), now)


def forget_page(brain: Brain, id: str, now: datetime) -> Repair:
    """With a person or a company goes every sentence about them."""
    if not (page := brain.memory.page(id)):
        raise NotFound(_GONE)
    if page.id == OWNER:
        raise BadInput("Your own page can't be forgotten as a whole. Forget its sentences one by one.")
    if page.handles and not page.titled_by:
        return _forget(brain, everything_on(brain, page, now), now)
    sources = (source for id in page.ids for source in brain.memory.sources_of(id))
    return _forget(brain, Target(tuple(map(whole, sources)), page), now)


def undoable(brain: Brain, now: datetime) -> list[Repair]:
    """What was forgotten or corrected and can still be brought back, newest first."""
    return [one for one in brain.memory.erasable() if _is_undoable(one, now)]


def bring_back(brain: Brain, id: str, now: datetime) -> Repair:
    """Undoes a forgetting, a correction, or the answer to a question. Doing it twice changes no more."""
    repair = brain.memory.get(Repair, id)
    if repair and _is_undoable(repair, now):
        reverse(brain, repair, now)
    elif not repair or repair.state != "undone":
        raise NotFound(f"That can't be brought back. Forgotten words are erased after {GRACE.days} days.")
    return repair


def _is_undoable(repair: Repair, now: datetime) -> bool:
    is_automatic = repair.kind == "expire" or (repair.kind == "correct" and not repair.spans)
    return not is_automatic and repair.state == "done" and now - repair.at <= GRACE


def _forget(brain: Brain, target: Target, now: datetime) -> Repair:
    page = target.page.id if target.page else ""
    return retract(brain, Repair(id=new_id(), kind="forget", at=now, spans=target.spans, page=page))


def reverse(brain: Brain, repair: Repair, now: datetime) -> None:
    """Undoes any repair. Words that it put in place of others are forgotten."""
    # First, since a repair that is undone is not taken up again.
    if added := brain.memory.get(Source, repair.added):
        name = derived_id(repair.id, "taken back")
        retract(brain, Repair(id=name, kind="forget", at=now, spans=(whole(added),)))
    (restore if repair.hides else put_back)(brain, repair)
    if (renaming := brain.memory.get(Repair, renaming_of(repair))) and renaming.state == "done":
        put_back(brain, renaming)
