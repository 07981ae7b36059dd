"""Carrying what one copy of a brain has forgotten over to the words of another copy."""

from collections import defaultdict
from collections.abc import Iterable

from core.brain import Brain
from core.capture.hiding import hide
from core.capture.lineage import inherit_tombstones
from core.capture.tombstones import buried_in
from core.memory.records import Hidden, Repair, Source, Span


class Forgetting:
    """Repairs that the other copy hasn't heard of. Their tombstones must be in the brain already."""

    def __init__(self, brain: Brain, repairs: Iterable[Repair]) -> None:
        self._brain = brain
        self._repairs = {repair.id: repair for repair in repairs if hides_words(repair)}
        self._named: dict[str, list[Hidden]] = defaultdict(list)
        self._found: dict[str, list[tuple[str, Span]]] = defaultdict(list)
        for repair in self._repairs.values():
            for source, span in repair.spans:
                self._named[source].append(Hidden(span, repair.id))

    def __bool__(self) -> bool:
        return bool(self._repairs)

    def within(self, source: Source) -> list[Hidden]:
        """What must go from the source: the spans that a repair names, and the same sentences elsewhere."""
        named = self._named.get(source.id, [])
        repeats = [one for one in self._repeats(source) if not any(one.span.overlaps(n.span) for n in named)]
        return [one for one in [*named, *repeats] if one.span.of(source.text).strip()]

    def note(self, source: Source, spans: Iterable[Hidden]) -> None:
        for span, repair in spans:
            self._found[repair].append((source.id, span))

    def apply(self) -> None:
        """Hides the noted spans, and with them the titles, tags and pages that only they gave."""
        for repair in self._repairs.values():
            hide(self._brain, repair.but(spans=tuple(self._found[repair.id])))

    def _repeats(self, source: Source) -> Iterable[Hidden]:
        if not self._repairs:
            return
        inherit_tombstones(self._brain, source.text)
        for part in buried_in(self._brain, source.text):
            repair = self._repairs.get(part.repair)
            # Saying a thing again after forgetting it is meant. A file that brings it back is not.
            if repair and (source.origin or source.learned <= repair.at):
                yield part


def hides_words(repair: Repair) -> bool:
    return repair.kind in ("forget", "correct") and repair.state != "undone"
