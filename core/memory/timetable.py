"""When each brain next has scheduled work, so that the scheduler reads only what is due.

A write to a brain first wakes it, which makes all its work due and holds it so for a while. A job can put
its work off only if it began after that hold, and so has seen the write.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from math import ceil
from typing import get_args

from pydantic import AwareDatetime

from core.memory.change import retrying
from core.ports.storage import ABSENT, Item, Store, T, Write
from core.signals import Work
from core.values import Frozen

PARTITION, PREFIX = "directory", "timetable/"
WORKS: tuple[Work, ...] = get_args(Work)
HOLD = timedelta(minutes=20)  # longer than a job may run
PAGE = 1000

_NOW = datetime.fromtimestamp(0, UTC)
_COMPLETE = f"{PREFIX}complete"  # marks that the brains from before the timetable are in it


class Slot(Frozen):
    holder: str  # empty for a room's brain
    due: dict[Work, AwareDatetime] = dict.fromkeys(WORKS, _NOW)
    held: dict[Work, AwareDatetime] = {}


class Timetable:
    def __init__(self, store: Store) -> None:
        self._store = store

    def due(self, work: Work, now: datetime) -> Iterator[tuple[str, str]]:
        """Yields each brain that has this work due, with its holder."""
        after, end = "", _pointer(work, now.replace(microsecond=0), "~")
        while items := self._store.scan(PARTITION, f"{PREFIX}{work}/", after=after, limit=PAGE):
            yield from ((one.key.rpartition("/")[2], one.value["holder"]) for one in items if one.key < end)
            if len(items) < PAGE or (after := items[-1].key) > end:
                return

    def slot(self, brain: str) -> Slot | None:
        item = self._item(brain)
        return Slot.model_validate(item.value) if item else None

    def wake(self, brain: str, now: datetime, works: Iterable[Work] = WORKS) -> None:
        due, held = dict.fromkeys(works, _NOW), now + HOLD

        def attempt() -> None:
            if item := self._item(brain):
                old = Slot.model_validate(item.value)
                holds = {work: max(held, old.held.get(work, held)) for work in due}
                self._replace(brain, item, old.but(due=old.due | due, held=old.held | holds))

        retrying(attempt)

    def wake_all(self, brains: Iterable[str], now: datetime, works: Sequence[Work]) -> None:
        self._store.together([partial(self.wake, brain, now, works) for brain in brains])

    def put_off(self, brain: str, work: Work, until: datetime, began: datetime) -> None:
        """Does nothing if the brain may have been written to since the job `began`."""

        def attempt() -> None:
            if item := self._item(brain):
                old = Slot.model_validate(item.value)
                if old.held.get(work, began) <= began:
                    self._replace(brain, item, old.but(due=old.due | {work: until}))

        retrying(attempt)

    def entering(self, brain: str, holder: str) -> list[Write]:
        """The writes that enter a brain with all its work due, if it isn't entered."""
        return [] if self._item(brain) else _writes(brain, None, Slot(holder=holder), ABSENT)

    def leaving(self, brain: str) -> list[Write]:
        item = self._item(brain)
        return _writes(brain, Slot.model_validate(item.value), None, item.version) if item else []

    @property
    def is_complete(self) -> bool:
        return bool(self._store.get(PARTITION, [_COMPLETE]))

    def complete(self, holders: Mapping[str, str], now: datetime) -> None:
        """Enters those of the brains that are missing, as if just written to. It can be run again."""

        def enter(brain: str) -> None:
            slot = Slot(holder=holders[brain], held=dict.fromkeys(WORKS, now + HOLD))
            if not self._item(brain):
                self._store.commit(PARTITION, _writes(brain, None, slot, ABSENT))

        entered = self._store.get(PARTITION, [_key(brain) for brain in holders])
        missing = [partial(enter, brain) for brain in holders if _key(brain) not in entered]
        self._store.together([partial(retrying, attempt) for attempt in missing])
        self._store.commit(PARTITION, [Write(_COMPLETE, {})])

    def _item(self, brain: str) -> Item | None:
        return self._store.get(PARTITION, [_key(brain)]).get(_key(brain))

    def _replace(self, brain: str, item: Item, new: Slot) -> None:
        self._store.commit(PARTITION, _writes(brain, Slot.model_validate(item.value), new, item.version))


class WakingStore:
    """A Store that wakes a brain before writing to it, and again only when half of the hold is over."""

    def __init__(self, store: Store, awake: dict[str, datetime]) -> None:
        """`awake` is shared by a process's stores: until when each brain needs no waking."""
        self._store, self._awake = store, awake

    def get(self, partition: str, keys: Sequence[str]) -> dict[str, Item]:
        return self._store.get(partition, keys)

    def scan(
        self, partition: str, prefix: str, *, after: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[Item]:
        return self._store.scan(partition, prefix, after=after, limit=limit, reverse=reverse)

    def commit(self, partition: str, writes: Sequence[Write]) -> None:
        now = datetime.now(UTC)
        if partition != PARTITION and self._awake.get(partition, now) <= now:
            Timetable(self._store).wake(partition, now)
            self._awake[partition] = now + HOLD / 2
        self._store.commit(partition, writes)

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        return self._store.together(calls)

    def scrub(self) -> None:
        self._store.scrub()


def _key(brain: str) -> str:
    return f"{PREFIX}brain/{brain}"


def _pointer(work: Work, at: datetime, brain: str) -> str:
    return f"{PREFIX}{work}/{ceil(at.timestamp()):012}/{brain}"


def _writes(brain: str, old: Slot | None, new: Slot | None, version: int) -> list[Write]:
    """A slot and its pointers, which sort by when they are due."""
    before, after = (
        {_pointer(work, at, brain) for work, at in one.due.items()} if one else set() for one in (old, new)
    )
    return [
        Write(_key(brain), new.model_dump(mode="json") if new else None, version),
        *(Write(key, None) for key in before - after),
        *(Write(key, {"holder": new.holder}) for key in after - before if new),
    ]
