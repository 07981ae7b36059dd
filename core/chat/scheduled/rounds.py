"""One brain's scheduled work, and sending the notices that fall due.

There is a tick every few minutes, a round every hour, and the night.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from itertools import islice

from core.answer.inquiry import Inquiry, inquire
from core.brain import Brain
from core.capture.imports.polls import poll_feeds
from core.capture.meetings.agenda import mark_attended
from core.capture.spending import metered
from core.chat.conversation import Conversation
from core.chat.outbox import Outbox
from core.chat.scheduled.next_work import rest
from core.errors import Conflict
from core.language.voice import voice_for
from core.memory.directory import OWNER
from core.memory.heartbeats import PhaseResult, beat
from core.memory.records import Receipt, derived_id
from core.ports.feeds import Feed
from core.replies import Reply
from core.search.indexing import catch_up
from core.signals import Upkeep, Work
from core.upkeep.attempts import Counts, Job, attempt
from core.upkeep.enrichment.backlog import enrich
from core.upkeep.health import diagnose, where_to_turn
from core.upkeep.night.routine import finish_pending, run_night
from core.upkeep.notices.digests import digests, syntheses
from core.upkeep.notices.meeting_notices import briefs, prompts
from core.upkeep.notices.notice import Notice, Occasion
from core.upkeep.notices.reminders import reminders
from core.upkeep.preferences import Switch, switched_on

REVIEWING = 600  # seconds, which leaves the rest of the night a third of what Lambda allows
FINISHING = 360  # seconds of each hour for pending steps, of which a new mailbox leaves thousands

FOLLOWERS = 2  # the most notices that come on the heels of another
SENDING = timedelta(minutes=3)  # longer than a send takes, and shorter than the time between ticks on AWS
RECENT = 10  # sentences, whose language the notices take


@dataclass(frozen=True, slots=True)
class Rounds:
    conversation: Conversation
    open_brain: Callable[[str], Brain]  # without waking it, or no brain would ever rest
    feeds: Callable[[], Sequence[Feed]]

    def run(self, upkeep: Upkeep) -> None:
        """Runs one brain's tick, hourly round or night.

        The owner's brain never rests, since it has the feeds and watches the loops. Any other then does.
        """
        brain, now, work = self.open_brain(upkeep.brain), upkeep.now(), upkeep.work
        announcer = Announcer(self.conversation.outbox, brain, upkeep.holder, now)
        timetable = self.conversation.directory.timetable
        if work == "tick":
            results = _looped(brain, work, _tick(announcer), now)
        else:
            timetable.wake(brain.id, now, ["tick"])  # it may find something to announce
            results = self._slow_work(brain, upkeep, now)
            timetable.wake(brain.id, upkeep.now(), ["tick"])  # again, since it may have outlasted the hold
        if upkeep.holder == OWNER:
            self._watch(announcer, results)
        elif not announcer.in_flight:
            rest(timetable, announcer.inquiry, work, results)

    def _slow_work(self, brain: Brain, upkeep: Upkeep, now: datetime) -> list[PhaseResult]:
        if upkeep.work == "night":
            return run_night(brain, now, seconds=REVIEWING)
        return _looped(brain, upkeep.work, self._hourly(metered(brain, now), upkeep.holder, now), now)

    def _watch(self, announcer: "Announcer", results: Sequence[PhaseResult]) -> None:
        """What the owner's brain does for all of them."""
        directory = self.conversation.directory
        if any(one.done and one.phase == "index" for one in results):  # all brains share the index
            directory.timetable.wake_all(directory.brains(), announcer.now, ["enrich"])
        # Every loop watches the others, since any of them may be the one that has stopped.
        attempt("alerts", partial(announcer.announce, "alerts"))

    def _hourly(self, brain: Brain, holder: str, now: datetime) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        if holder == OWNER:  # the settings name the owner's mail and calendars
            jobs["feeds"] = lambda: poll_feeds(brain, self.feeds(), brain.reader(), now)
        jobs["index"] = lambda: (catch_up(brain), 0)
        return jobs | {
            "pending": partial(finish_pending, brain, FINISHING),
            "lookups": partial(enrich, brain, now),
        }


@dataclass(frozen=True)
class Announcer:
    """Sends one brain's due notices to its holder, each once."""

    outbox: Outbox
    brain: Brain
    holder: str
    now: datetime
    in_flight: set[str] = field(default_factory=set)  # claims of other ticks, which may have died

    def announce(self, kind: Switch) -> Counts:
        """Sends the due notices of one kind, if it is switched on. The first count is how many went."""
        if kind not in self._wanted:
            return 0, 0
        sent = 0
        for occasion in self._unclaimed(OCCASIONS[kind](self.inquiry)):
            sent += self._take_up(occasion)
            sent += sum(map(self._take_up, islice(self._unclaimed(occasion.followers()), FOLLOWERS)))
        return sent, 0

    def _unclaimed(self, occasions: Iterable[Occasion]) -> Iterator[Occasion]:
        listed = {self._receipt(occasion).id: occasion for occasion in occasions}
        claimed = self.brain.memory.get_many(Receipt, listed)
        self.in_flight.update(id for id, one in claimed.items() if not self._is_free(one) and one.held_until)
        return (occasion for id, occasion in listed.items() if self._is_free(claimed.get(id)))

    def _is_free(self, receipt: Receipt | None) -> bool:
        return receipt is None or (receipt.held_until is not None and receipt.held_until <= self.now)

    def _take_up(self, occasion: Occasion) -> bool:
        """Claims an occasion and sends its notice. Returns whether one was sent.

        The claim keeps a rival from sending it too. It lapses, since a repeat is better than a loss.
        """
        memory, notice, receipt = self.brain.memory, occasion.write(), self._receipt(occasion)
        old, claim = memory.get(Receipt, receipt.id), receipt.but(held_until=self.now + SENDING)
        if not self._is_free(old):
            self.in_flight.add(receipt.id)
            return False
        try:
            (memory.change().replace(old, claim) if old else memory.change().add(claim)).commit()
        except Conflict:
            self.in_flight.add(receipt.id)
            return False
        try:
            sent = notice is not None and self.outbox.announce(self.brain, self.holder, notice, self.now)
        except Exception:
            memory.delete(Receipt, receipt.id)
            raise
        memory.update(Receipt, receipt.id, lambda held: held.but(held_until=None))
        return sent

    def _receipt(self, occasion: Occasion) -> Receipt:
        return Receipt(id=derived_id("notice", occasion.key))

    @cached_property
    def _wanted(self) -> set[Switch]:
        return switched_on(self.brain) if self.outbox.reaches(self.holder) else set()

    @cached_property
    def inquiry(self) -> Inquiry:
        facts = self.brain.memory.between(date.min, self.now.date(), RECENT)
        return replace(
            inquire(self.brain, "", self.now), voice=voice_for(" ".join(fact.quote for fact in facts))
        )


def _looped(brain: Brain, work: Work, jobs: Mapping[str, Job], now: datetime) -> list[PhaseResult]:
    """Runs each job, whether or not another fails, and leaves the loop's heartbeat."""
    beat(brain.memory, work, results := [attempt(name, job) for name, job in jobs.items()], now)
    return results


def _tick(announcer: Announcer) -> dict[str, Job]:
    jobs: dict[str, Job] = {kind: partial(announcer.announce, kind) for kind in OCCASIONS if kind != "alerts"}
    return jobs | {"meetings": lambda: (mark_attended(announcer.brain, announcer.now), 0)}


def _alerts(inquiry: Inquiry) -> Iterator[Occasion]:
    for trouble in diagnose(inquiry.brain, inquiry.now, inquiry.voice):
        alert = Reply(intent="status", text=trouble.text).followed_by(
            where_to_turn(inquiry.brain, inquiry.voice)
        )
        yield Occasion(f"alert {trouble.key}", partial(Notice, alert))


OCCASIONS: dict[Switch, Callable[[Inquiry], Iterable[Occasion]]] = {
    "briefs": briefs,
    "reminders": reminders,
    "prompts": prompts,
    "digest": digests,
    "weekly": syntheses,
    "alerts": _alerts,
}
