"""The brains that were restored into this one. What they forgot stays forgotten here."""

from dataclasses import replace

from core.brain import Brain
from core.capture.tombstones import buried_in, fingerprint
from core.language.sentences import sentences
from core.memory.records import Tombstone, blank

STATE = "lineage"


def former_ids(brain: Brain) -> list[str]:
    return list(brain.memory.state(STATE).get("brains", []))


def descend_from(brain: Brain, ids: list[str]) -> None:
    if others := sorted({*former_ids(brain), *ids} - {brain.id}):
        brain.memory.set_state(STATE, {"brains": others})


def inherit_tombstones(brain: Brain, text: str) -> None:
    """A fingerprint depends on its brain's id, so it can be converted only once its sentence is seen."""
    while _converted(brain, text):
        text = blank(text, [part.span for part in buried_in(brain, text)])


def _converted(brain: Brain, text: str) -> bool:
    memory, found = brain.memory, False
    for id in former_ids(brain):
        former = replace(brain, memory=memory.beside(id))
        said = {fingerprint(former, span.of(text)): span.of(text) for span in sentences(text)}
        for stone in memory.get_many(Tombstone, said).values():
            memory.add_missing(Tombstone, [stone.but(id=fingerprint(brain, said[stone.id]))])
            memory.delete(Tombstone, stone.id)
            found = True
    return found
