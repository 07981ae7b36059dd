"""Keeping forgotten sentences out when a file brings them back. A tombstone holds no text."""

from dataclasses import replace
from itertools import takewhile

from core.brain import Brain
from core.capture.meetings.meeting import FIELDS
from core.folding import words
from core.language.names.handles import handle
from core.language.text.sentences import sentences
from core.memory.records import Hidden, Source, Tombstone, blank, derived_id
from core.values import Frozen, Span

STATE = "lineage"


def fingerprint(brain: Brain, text: str) -> str:
    """Returns the id of a sentence's tombstone: a hash of its words and the brain's id."""
    return derived_id(brain.id, "forgotten", *words(text))


def tombstones_for(brain: Brain, source: Source, repair: str) -> list[Tombstone]:
    """Makes a tombstone for each sentence that the repair hides a part of.

    Each sentence is fingerprinted as the earlier repairs left it. A calendar's event that goes whole
    gets one under its origin, and none for its fields, which other events share.
    """
    earlier = (one.span for one in takewhile(lambda one: one.repair != repair, source.hidden))
    text = blank(source.text, [Span(0, source.start), *earlier])
    spans, found = [one.span for one in source.hidden if one.repair == repair], []
    is_a_whole_event = source.form == "event" and source.origin and spans and not blank(text, spans).strip()
    for sentence in sentences(text):
        is_a_field = is_a_whole_event and sentence.of(text).startswith(FIELDS)
        if not is_a_field and (touched := [span for span in spans if span.overlaps(sentence)]):
            start, end = (
                max(sentence.start, min(touched).start),
                min(sentence.end, max(span.end for span in touched)),
            )
            part = Span(start - sentence.start, end - sentence.start)
            found.append(
                Tombstone(
                    id=fingerprint(brain, sentence.of(text)),
                    repair=repair,
                    part=part,
                    length=sentence.end - sentence.start,
                )
            )
    if is_a_whole_event:
        found.append(Tombstone(id=source.origin, repair=repair, part=Span(0, 0), length=0))
    return found


def tombstone_of_person(brain: Brain, name: str, repair: str = "") -> Tombstone:
    """Marks somebody who was forgotten by name, so that a calendar's next export doesn't bring them back."""
    return Tombstone(
        id=derived_id(brain.id, "forgotten person", handle(name)), repair=repair, part=Span(0, 0), length=0
    )


def is_a_forgotten_person(brain: Brain, name: str) -> bool:
    ids = [tombstone_of_person(one, name).id for one in with_former_selves(brain)]
    return bool(brain.memory.get_many(Tombstone, ids))


def buried_in(brain: Brain, text: str) -> list[Hidden]:
    """Finds the parts of a text that match tombstones.

    It searches repeatedly, since what one forgetting left of a sentence may have been forgotten too.
    """
    found: list[Hidden] = []
    tried: set[tuple[Span, str]] = set()
    while True:
        said = {(span, fingerprint(brain, span.of(text))) for span in sentences(text)} - tried
        stones = brain.memory.get_many(Tombstone, [id for _, id in said])
        parts = [_part(stones[id], span) for span, id in sorted(said) if id in stones]
        if not parts:
            return found
        found += parts
        tried |= said
        text = blank(text, [part.span for part in parts])


def with_forgotten_hidden(brain: Brain, source: Source) -> Source:
    """Returns a source without its forgotten words, ready to be stored.

    Erased words are blanked. Those that can still be brought back are only hidden.
    """
    if not brain.memory.has_any(Tombstone):
        return source
    hidden = buried_in(brain, source.text)
    undoable = {repair.id for repair in brain.memory.erasable()} if hidden else set()
    text = blank(source.text, [one.span for one in hidden if one.repair not in undoable])
    return source.but(text=text, hidden=tuple(one for one in hidden if one.repair in undoable))


def _part(stone: Tombstone, sentence: Span) -> Hidden:
    """Locates a tombstone's forgotten part within a sentence.

    If the sentence has another length, the offsets mean nothing, so all of it goes.
    """
    part = Span(sentence.start + stone.part.start, sentence.start + stone.part.end)
    return Hidden(part if stone.length == sentence.end - sentence.start else sentence, stone.repair)


class Lineage(Frozen):
    """The brains that were restored into this one. What they forgot stays forgotten here."""

    brains: list[str] = []


def former_ids(brain: Brain) -> list[str]:
    """Returns the ids of the brains whose exports have been restored into this one."""
    return brain.memory.state(Lineage, STATE).brains


def with_former_selves(brain: Brain) -> list[Brain]:
    """The brain under its own id and each former one, for working out the ids of its tombstones."""
    return [brain, *(replace(brain, memory=brain.memory.beside(id)) for id in former_ids(brain))]


def descend_from(brain: Brain, ids: list[str]) -> None:
    """Records that this brain continues those, so that their tombstones still apply."""
    if others := sorted({*former_ids(brain), *ids} - {brain.id}):
        brain.memory.set_state(STATE, Lineage(brains=others))


def inherit_tombstones(brain: Brain, text: str) -> None:
    """Converts to this brain's id any tombstones from former brains that match the text.

    A fingerprint depends on its brain's id, so it can be converted only once its sentence is seen.
    """
    while _converted(brain, text):
        text = blank(text, [part.span for part in buried_in(brain, text)])


def _converted(brain: Brain, text: str) -> bool:
    memory, found = brain.memory, False
    for former in with_former_selves(brain)[1:]:
        said = {fingerprint(former, span.of(text)): span.of(text) for span in sentences(text)}
        for stone in memory.get_many(Tombstone, said).values():
            memory.add_missing(Tombstone, [stone.but(id=fingerprint(brain, said[stone.id]))])
            memory.delete(Tombstone, stone.id)
            found = True
    return found
