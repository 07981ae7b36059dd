"""Bringing in what is new in a brain's feeds: a mail folder, a subscribed calendar, a Google account."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import RootModel

from core.brain import Brain
from core.capture.imports.document_pages import keep_document
from core.capture.imports.fingerprints import content_of, origin_id
from core.capture.imports.importer import File, finish, save_document, save_file
from core.capture.meetings.cancellation import call_off
from core.capture.provenance import slug_in
from core.capture.spending import OverBudget
from core.capture.steps import BATCH, run_steps
from core.capture.transcriptions import Pieces, Unfinished
from core.errors import BadInput, Unavailable
from core.memory.heartbeats import LAPSE, Lapse
from core.ports.documents import Reader
from core.ports.feeds import Arrival, Arrivals, Batch, Changes, Feed, Lapsed, Listing
from core.values import Frozen

POLL_SECONDS = 240  # shared among the feeds, which leaves the hour's other work time on Lambda
MAX_TRIES = 6  # polls for which a scan or a recording that fails may hold up its folder

log = logging.getLogger(__name__)

Progress = Callable[[str, int, int], object]  # is told a feed's name, how many it gave, and how many are left


_Events = RootModel[dict[str, str]]  # a fingerprint of each event of a calendar, by its origin


class _Place(Frozen):
    """How far a mail folder has been read."""

    position: str = ""
    failures: int = 0  # of the next mail


def poll_feeds(
    brain: Brain,
    feeds: Sequence[Feed],
    reader: Reader,
    now: datetime,
    seconds: float = POLL_SECONDS,
    progress: Progress | None = None,
) -> tuple[int, int]:
    """Imports what is new in each feed. Returns how many mails and events were kept, and how many wait.

    A feed that fails stops no other. Once all have had their turn, Unavailable names those that
    failed. What an account gives can then be searched, and its other steps are left pending.
    """
    polls = [_Poll(brain, feed, reader, now, progress) for feed in feeds]
    failures, lapse, end = [], Lapse(), time.monotonic() + seconds
    for number, poll in enumerate(polls):
        try:
            poll.run((end - time.monotonic()) / (len(polls) - number), [feed.id for feed in feeds])
        except Lapsed as error:
            lapse = Lapse(since=brain.memory.state(Lapse, LAPSE).since or now, cause=str(error))
        except (BadInput, Unavailable) as error:
            failures.append(f"I couldn't read {poll.feed.name}: {error}")
    if lapse != brain.memory.state(Lapse, LAPSE):
        brain.memory.set_state(LAPSE, lapse)
    if failures:
        raise Unavailable(" ".join(failures))
    return sum(poll.kept for poll in polls), sum(poll.waiting for poll in polls)


class _Poll:
    def __init__(
        self, brain: Brain, feed: Feed, reader: Reader, now: datetime, progress: Progress | None
    ) -> None:
        self.brain, self.feed, self.reader, self.now, self.progress = brain, feed, reader, now, progress
        self.state = f"folder-{feed.id}"
        self.kept = self.waiting = 0
        self.deadline = 0.0

    def run(self, seconds: float, subscribed: Sequence[str]) -> None:
        position = self.brain.memory.state(_Place, self.state).position
        with self.feed.open(position, self.now) as news:
            self.deadline = time.monotonic() + seconds
            match news:
                case Arrivals():
                    self.take_files(news.files)
                case Changes():
                    self.take_batches(news.batches)
                case Listing():
                    subscription = Subscription(self.brain, self.feed.id, subscribed, self.now)
                    self.kept, self.waiting = subscription.follow(news, self.is_late)
                    self.reach(position if self.waiting else news.position)

    def take_batches(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            sources = [id for one in batch.documents for id in save_document(self.brain, one, self.now)]
            for first in range(0, len(sources), BATCH):
                run_steps(self.brain, sources[first : first + BATCH], ["words"])
            self.kept, self.waiting = self.kept + len(batch.documents), batch.left
            self.reach(batch.position)
            if self.is_late():
                return

    def reach(self, position: str) -> None:
        if position:
            self.brain.memory.set_state(self.state, _Place(position=position))
        if self.progress:
            self.progress(self.feed.name, self.kept, self.waiting)

    def is_late(self) -> bool:
        return time.monotonic() >= self.deadline

    def take_files(self, files: Sequence[Arrival]) -> None:
        memory, self.waiting = self.brain.memory, len(files)
        for arrival in files:
            try:
                self.take_file(arrival)
            except (Unfinished, OverBudget):
                return
            except Unavailable:
                place = memory.state(_Place, self.state)
                memory.set_state(self.state, place.but(failures=place.failures + 1))
                raise
            except BadInput as error:
                log.warning("Skipped mail %s in %s: %s", arrival.position, self.feed.name, error)
            memory.set_state(self.state, _Place(position=arrival.position))
            self.waiting -= 1
            if self.is_late():
                return

    def take_file(self, arrival: Arrival) -> None:
        if data := arrival.read():
            file = File("", "", f"{self.feed.id}/{arrival.position}", lambda: data)
            failures = self.brain.memory.state(_Place, self.state).failures
            pieces = Pieces(self.brain, self.is_late, last_try=failures + 1 >= MAX_TRIES)
            imported, sources = save_file(self.brain, self.reader, file, self.now, pieces)
            finish(self.brain, sources)
            self.kept += bool(imported.slugs)


@dataclass(frozen=True, slots=True)
class Subscription:
    """A subscribed calendar, whose events are kept in step with the brain."""

    brain: Brain
    id: str
    subscribed: Sequence[str]  # the ids of all the brain's feeds
    now: datetime

    def follow(self, listing: Listing, is_late: Callable[[], bool]) -> tuple[int, int]:
        """Saves a calendar's new and changed events, and cancels those that have left it.

        Returns how many events it dealt with, and how many there was no time for.
        """
        brain, known = self.brain, self._known(self.id)
        listed = {origin_id(brain, event.key): event for event in listing.events}
        contents = {origin: content_of(event) for origin, event in listed.items()}
        changed = [origin for origin in listed if known.get(origin) != contents[origin]]
        count = self._call_off(known.keys() - listed.keys()) if listing.whole else 0
        is_a_change = listing.position and not listing.whole  # it says nothing of the other events
        known = {origin: content for origin, content in known.items() if origin in listed or is_a_change}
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
        brain.memory.set_state(_state_of(self.id), _Events(known))
        return count, len(changed)

    def _known(self, feed: str) -> dict[str, str]:
        """Returns a fingerprint of each event as that feed last listed it, by origin."""
        return self.brain.memory.state(_Events, _state_of(feed)).root

    def _call_off(self, missing: Iterable[str]) -> int:
        """Cancels the missing events that no other subscribed calendar lists, and returns how many.

        An invitation can be in two calendars, and an event can move from one to another.
        """
        elsewhere = {origin for feed in self.subscribed if feed != self.id for origin in self._known(feed)}
        sources = call_off(self.brain, set(missing) - elsewhere, self.now)
        finish(self.brain, sources)
        return len(sources)


def _state_of(feed: str) -> str:
    return f"calendar-{feed}"
