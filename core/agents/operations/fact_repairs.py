"""Forgetting and correcting one fact, by its id."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from core.agents.operations.definition import Name, Refusal, Sentence, Words, Write, operation
from core.brain import Brain
from core.capture.saving import save_statement
from core.capture.steps import finish_soon
from core.facts.visibility import whole
from core.language.requests.privacy_marks import privacy_marks
from core.memory.records import AGENT, Repair, Source, derived_id
from core.repair.forgetting import Place
from core.repair.retraction import place_of, repair_for, retract, stands
from core.repair.undo import finish_undoing

Id = Annotated[Name, Field(min_length=1, description="A fact's id, from remember, recall or timeline.")]

_KEPT = {"author", "said", "category", "session", "expires", "meant"}


class Forgetting(Write):
    id: Id
    reason: Annotated[str, Field(max_length=2000, description="It is echoed, and not stored.")] = ""
    request_id: Annotated[Name, Field(description="Not needed, since forgetting twice is harmless.")] = ""


class Forgotten(BaseModel):
    id: str
    expired: bool  # False if it had already gone
    reason: str | None


@operation(Forgetting, writes=True)
def forget(brain: Brain, request: Forgetting, now: datetime) -> Forgotten:
    """Takes one fact out of every answer. Its owner can undo that for a week; then it is erased."""
    finish_undoing(whole(brain))
    place, (name, earlier) = place_of(brain.memory, request.id), repair_for(brain, request.id)
    if not (place or earlier):
        raise _unknown()
    expired = place is not None and stands(brain.memory, place)
    if place and (expired or (earlier and earlier.state == "done")):  # the first try may have been cut short
        retract(whole(brain), Repair(id=name, kind="forget", at=now, spans=(place,)))
    return Forgotten(id=request.id, expired=expired, reason=request.reason or None)


class Correction(Words):
    id: Id
    text: Annotated[Sentence, Field(description="The whole sentence as it should have been.")]


class Corrected(BaseModel):
    id: str  # of the new words
    corrected: str


@operation(Correction, writes=True)
def correct(brain: Brain, request: Correction, now: datetime) -> Corrected:
    """Replaces a fact that was never true with the right sentence, under the first one's date.

    What was true and has changed is no mistake: remember the news, and the old fact stays as history.
    """
    finish_undoing(whole(brain))
    memory, place = brain.memory, place_of(brain.memory, request.id)
    if not place or not (old := memory.get(Source, place[0])):
        raise _unknown()
    name, earlier = repair_for(brain, request.id)
    id = derived_id(name, request.text)
    if not stands(memory, place) and not (earlier and earlier.added == id):
        raise Refusal("That fact has been forgotten or corrected, or has expired.", "Remember the right one.")
    new = _in_place_of(brain, old, place, request.text).but(id=id, learned=now)
    new = new.but(private=request.is_private or bool(privacy_marks(request.text)))
    brain = whole(brain)
    save_statement(brain, new)  # before anything is hidden, so that a crash between the two loses nothing
    # It counts as a forgetting, which is what an owner who didn't see it happen can bring back.
    retract(brain, Repair(id=name, kind="forget", at=now, spans=(place,), added=id))
    finish_soon(brain, [id])
    return Corrected(id=id, corrected=request.id)


def _unknown() -> Refusal:
    fix = "Take the id from remember, recall or timeline. A page's slug is not one."
    return Refusal("There is no fact with that id.", fix, "not_found")


def _in_place_of(brain: Brain, old: Source, place: Place, text: str) -> Source:
    facts = (fact for fact in brain.memory.facts_of(old.id) if fact.span.overlaps(place[1]))
    home = brain.memory.page(old.page)
    return Source(
        **old.model_dump(include=_KEPT),
        filed=home.id if home and home.handles else old.filed,
        id="",
        page="",
        kind="forward" if old.kind in ("forward", "web") or (old.kind == "file" and old.author) else "note",
        text=text,
        channel=AGENT,
        provenance=old.provenance or "a correction",
        learned=old.learned,
        context=tuple(dict.fromkeys(id for fact in facts for id in fact.about)),
    )
