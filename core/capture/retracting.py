"""Taking words out of every answer by their id."""

from itertools import count

from core.brain import Brain
from core.capture.forgetting import Place, whole, with_earlier_revisions
from core.capture.hiding import hide
from core.capture.speakers import minding_labels
from core.memory.records import Fact, Repair, Source, derived_id
from core.memory.repository import Memory


def place_of(memory: Memory, id: str) -> Place | None:
    """A fact's id stands for its sentence, and a source's for all of its words."""
    if fact := memory.get(Fact, id):
        return fact.source, fact.span
    source = memory.get(Source, id)
    return whole(source) if source else None


def stands(memory: Memory, place: Place) -> bool:
    source = memory.get(Source, place[0])
    return source is not None and source.live and bool(place[1].of(source.visible).strip())


def repair_for(brain: Brain, id: str) -> tuple[str, Repair | None]:
    """The id of the repair that retracts this, and the repair if it stands."""
    for generation in count():
        repair = brain.memory.get(Repair, name := derived_id(brain.id, "retracted", id, generation))
        if not repair or repair.state != "undone":
            return name, repair
    raise AssertionError


def retract(brain: Brain, repair: Repair) -> Repair:
    """Gives the repair as it is stored. A second try hides what the first one chose."""
    spans = minding_labels(brain, with_earlier_revisions(brain, repair.spans), repair.page)
    brain.memory.add_missing(Repair, [repair.but(spans=spans)])
    stored = brain.memory.get(Repair, repair.id) or repair
    hide(brain, stored)
    return stored
