"""Deleting a page softly: it is forgotten like anything else, and for a week it can come back."""

from datetime import datetime

from core.brain import Brain
from core.capture.forgetting import whole
from core.capture.hiding import hide
from core.capture.unhiding import restore
from core.memory.records import Page, Repair, derived_id


def discard(brain: Brain, page: Page, now: datetime) -> str:
    """Takes the page and its own words. What other notes say of it stays. Returns the repair's id."""
    sources = [source for id in page.ids for source in brain.memory.sources_of(id)]
    id = derived_id(page.id, "discarded", page.version, now)
    repair = Repair(
        id=id, kind="forget", at=now, spans=tuple(map(whole, sources)), page=page.id, page_only=True
    )
    brain.memory.add_missing(Repair, [repair])
    hide(brain, repair)
    return id


def bring_back(brain: Brain, id: str) -> bool:
    """False once it has been erased."""
    repair = brain.memory.get(Repair, id)
    if repair and repair.state == "done":
        restore(brain, repair)
    return repair is not None and repair.state != "erased"
