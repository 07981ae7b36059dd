"""Sending each notice that has fallen due to its person's private chat."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from itertools import islice

from core.brain import Brain
from core.channels.outbox import Outbox
from core.errors import Conflict
from core.language.voice import voice_for
from core.memory.records import Receipt, derived_id
from core.recall.inquiry import Inquiry, inquire
from core.replies import Reply
from core.upkeep.health import diagnose
from core.upkeep.notices.digest import digests
from core.upkeep.notices.meetings import briefs, prompts
from core.upkeep.notices.notice import Notice, Occasion
from core.upkeep.notices.reminders import reminders
from core.upkeep.notices.weekly import syntheses
from core.upkeep.phases import Counts
from core.upkeep.preferences import Switch, switched_on

FOLLOWERS = 2  # the most notices that come on the heels of another
SENDING = timedelta(minutes=3)  # longer than a send takes, and shorter than the time between ticks on AWS
RECENT = 10  # sentences, whose language the notices take


def _alerts(inquiry: Inquiry) -> Iterator[Occasion]:
    for trouble in diagnose(inquiry.brain, inquiry.now, inquiry.voice):
        yield Occasion(f"alert {trouble.key}", partial(Notice, Reply(intent="status", text=trouble.text)))


OCCASIONS: dict[Switch, Callable[[Inquiry], Iterable[Occasion]]] = {
    "briefs": briefs,
    "reminders": reminders,
    "prompts": prompts,
    "digest": digests,
    "weekly": syntheses,
    "alerts": _alerts,
}


@dataclass(frozen=True)
class Announcer:
    outbox: Outbox
    brain: Brain
    holder: str
    now: datetime

    def announce(self, kind: Switch) -> Counts:
        if kind not in self._wanted:
            return 0, 0
        sent = 0
        for occasion in self._unclaimed(OCCASIONS[kind](self._inquiry)):
            sent += self._take_up(occasion)
            sent += sum(map(self._take_up, islice(self._unclaimed(occasion.followers()), FOLLOWERS)))
        return sent, 0

    def _unclaimed(self, occasions: Iterable[Occasion]) -> Iterator[Occasion]:
        listed = {self._receipt(occasion).id: occasion for occasion in occasions}
        claimed = self.brain.memory.get_many(Receipt, listed)
        return (occasion for id, occasion in listed.items() if self._is_free(claimed.get(id)))

    def _is_free(self, receipt: Receipt | None) -> bool:
        return receipt is None or (receipt.held_until is not None and receipt.held_until <= self.now)

    def _take_up(self, occasion: Occasion) -> bool:
        """The claim keeps a rival from sending it too. It lapses, since a repeat is better than a loss."""
        memory, notice, receipt = self.brain.memory, occasion.write(), self._receipt(occasion)
        old, claim = memory.get(Receipt, receipt.id), receipt.but(held_until=self.now + SENDING)
        if not self._is_free(old):
            return False
        try:
            (memory.change().replace(old, claim) if old else memory.change().add(claim)).commit()
        except Conflict:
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
    def _inquiry(self) -> Inquiry:
        facts = self.brain.memory.between(date.min, self.now.date(), RECENT)
        return replace(
            inquire(self.brain, "", self.now), voice=voice_for(" ".join(fact.quote for fact in facts))
        )
