"""Bringing in what is new in a brain's feeds."""

import logging
import time
from collections.abc import Sequence
from datetime import datetime

from core.brain import Brain
from core.capture.importing import File, finish, save_file
from core.capture.pieces import Pieces, Unfinished
from core.capture.subscriptions import Subscription
from core.errors import BadInput, Unavailable
from core.ports.documents import Reader
from core.ports.feeds import Arrival, Arrivals, Feed, Listing
from core.upkeep.spending import OverBudget

POLL_SECONDS = 240  # shared among the feeds, which leaves the hour's other work time on Lambda
MAX_TRIES = 6  # polls for which a scan or a recording that fails may hold up its folder

log = logging.getLogger(__name__)


def poll_feeds(brain: Brain, feeds: Sequence[Feed], reader: Reader, now: datetime) -> tuple[int, int]:
    """How many mails and events were kept, and how many wait for the next poll.

    A feed that fails stops no other. Once all have had their turn, Unavailable names those that did.
    """
    polls = [_Poll(brain, feed, reader, now) for feed in feeds]
    failures = []
    for poll in polls:
        try:
            poll.run(POLL_SECONDS / len(feeds), [feed.id for feed in feeds])
        except (BadInput, Unavailable) as error:
            failures.append(f"I couldn't read {poll.feed.name}: {error}")
    if failures:
        raise Unavailable(" ".join(failures))
    return sum(poll.kept for poll in polls), sum(poll.waiting for poll in polls)


class _Poll:
    def __init__(self, brain: Brain, feed: Feed, reader: Reader, now: datetime) -> None:
        self.brain, self.feed, self.reader, self.now = brain, feed, reader, now
        self.state = f"folder-{feed.id}"
        self.kept = self.waiting = 0
        self.deadline = 0.0

    def run(self, seconds: float, subscribed: Sequence[str]) -> None:
        position = self.brain.memory.state(self.state).get("position", "")
        with self.feed.open(position, self.now) as news:
            self.deadline = time.monotonic() + seconds
            match news:
                case Arrivals():
                    self.take_files(news.files)
                case Listing():
                    subscription = Subscription(self.brain, self.feed.id, subscribed, self.now)
                    self.kept, self.waiting = subscription.follow(news, self.is_late)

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
                state = memory.state(self.state)
                memory.set_state(self.state, state | {"failures": state.get("failures", 0) + 1})
                raise
            except BadInput as error:
                log.warning("Skipped mail %s in %s: %s", arrival.position, self.feed.name, error)
            memory.set_state(self.state, {"position": arrival.position})
            self.waiting -= 1
            if self.is_late():
                return

    def take_file(self, arrival: Arrival) -> None:
        if data := arrival.read():
            file = File("", "", f"{self.feed.id}/{arrival.position}", lambda: data)
            failures = self.brain.memory.state(self.state).get("failures", 0)
            pieces = Pieces(self.brain, self.is_late, last_try=failures + 1 >= MAX_TRIES)
            imported, sources = save_file(self.brain, self.reader, file, self.now, pieces)
            finish(self.brain, sources)
            self.kept += bool(imported.slugs)
