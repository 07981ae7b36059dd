"""Following a subscribed calendar, which lists all its events each time and doesn't say what changed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from core.brain import Brain
from core.capture.file_labels import slug_in
from core.capture.files import content_of, keep_document, origin_id
from core.capture.importing import finish
from core.capture.saving import queue_steps
from core.memory.change import retrying
from core.ports.feeds import Listing
from core.upkeep.tasks import BATCH, QUICK_STEPS

_GONE = "\n\nCancelled: it is no longer in the calendar."


@dataclass(frozen=True, slots=True)
class Subscription:
    brain: Brain
    id: str
    subscribed: Sequence[str]  # the ids of all the brain's feeds
    now: datetime

    def follow(self, listing: Listing, is_late: Callable[[], bool]) -> tuple[int, int]:
        """How many events were new, changed or called off, and how many there was no time for."""
        brain, known = self.brain, self._known(self.id)
        listed = {origin_id(brain, event.key): event for event in listing.events}
        contents = {origin: content_of(event) for origin, event in listed.items()}
        changed = [origin for origin in listed if known.get(origin) != contents[origin]]
        count = self._call_off(known.keys() - listed.keys()) if listing.whole else 0
        known = {origin: content for origin, content in known.items() if origin in listed}
        while changed:
            batch, changed, sources = changed[:BATCH], changed[BATCH:], list[str]()
            for origin in batch:
                event, known[origin] = listed[origin], contents[origin]
                _, kept = keep_document(brain, slug_in(brain, "", event), event, self.now, "", latest=True)
                sources += kept
            finish(brain, sources)
            count += len(batch)
            if is_late():
                break
        brain.memory.set_state(_state_of(self.id), known)
        return count, len(changed)

    def _known(self, feed: str) -> dict[str, str]:
        """A fingerprint of each event as that feed last listed it, by origin."""
        return dict(self.brain.memory.state(_state_of(feed)))

    def _call_off(self, missing: Iterable[str]) -> int:
        """An invitation is in two calendars, and one moved between them is in the other."""
        elsewhere = {origin for feed in self.subscribed if feed != self.id for origin in self._known(feed)}
        cancelled = (retrying(partial(self._cancel, origin)) for origin in set(missing) - elsewhere)
        sources = [id for id in cancelled if id]
        finish(self.brain, sources)
        return len(sources)

    def _cancel(self, origin: str) -> str:
        """One that is past has only dropped out of the feed's range."""
        memory = self.brain.memory
        old = memory.read_from(origin)
        if not (old and old.live and old.ends and old.said > self.now) or old.cancelled:
            return ""
        # Without its fingerprint, the event counts as changed if it comes back.
        new = old.but(text=old.text + _GONE, cancelled=True, awaited=False, content="")
        queue_steps(self.brain, memory.change().replace(old, new), old.id, QUICK_STEPS).commit()
        return old.id


def _state_of(feed: str) -> str:
    return f"calendar-{feed}"
