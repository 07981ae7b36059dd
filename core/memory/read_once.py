"""A Store that asks for nothing twice. It serves one message, since it misses what others write meanwhile.

Code often reads again after a commit, to see what others did before it. So a commit of anything but
bookkeeping drops what was read, except the items that are only changed under a guard. If one of those is
out of date, its guard fails, and that drops everything.
"""

from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from typing import NamedTuple

from core.memory import keys
from core.memory.records import Page, Receipt, Review, State, Task
from core.ports.storage import Item, Store, T, Write

BOOKKEEPING = (keys.records(Receipt), keys.records(Review), keys.records(State), keys.records(Task))
LASTING = (keys.CLOCK, keys.handle(""), keys.records(Page), keys.records(Receipt), keys.records(State))

Items = dict[str, Item | None]  # None for a key that has no item


class Scan(NamedTuple):
    prefix: str
    after: str
    reverse: bool


class Scanned(NamedTuple):
    items: list[Item]
    is_all: bool


class ReadOnce:
    """Remembers the reads of one partition. Threads may share it."""

    def __init__(self, store: Store, partition: str) -> None:
        self._store, self._lock = store, Lock()
        self._partition: str | None = partition
        # A commit replaces these three, so that a read which overlaps it fills only the old ones.
        self._items: Items = {}
        self._lasting: Items = {}  # those of the items that outlast a commit
        self._scans: dict[Scan, Scanned] = {}
        self._expected: set[str] = set()

    def expect(self, wanted: Iterable[str]) -> None:
        """Has these items come along with the next `get` that must wait anyway."""
        with self._lock:
            self._expected.update(wanted)

    def drop(self) -> None:
        with self._lock:
            self._items, self._lasting, self._scans = {}, {}, {}

    def stop(self) -> None:
        """From now on it passes every request on."""
        self._partition = None

    def get(self, partition: str, keys: Sequence[str]) -> dict[str, Item]:
        if partition != self._partition:
            return self._store.get(partition, keys)
        with self._lock:
            items, lasting = self._items, self._lasting
        if any(key not in items for key in keys):
            with self._lock:
                wanted, self._expected = {*keys, *self._expected}, set()
            unread = sorted(key for key in wanted if key not in items)
            found = self._store.get(partition, unread)
            _file({key: found.get(key) for key in unread}, items, lasting)
        return {key: item for key in keys if (item := items[key])}

    def scan(
        self, partition: str, prefix: str, *, after: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[Item]:
        scans = self._scans if partition == self._partition else {}
        known = scans.get(scan := Scan(prefix, after, reverse))
        if not (known and (known.is_all or (limit is not None and limit <= len(known.items)))):
            items = self._store.scan(partition, prefix, after=after, limit=limit, reverse=reverse)
            known = scans[scan] = Scanned(items, limit is None or len(items) < limit)
        return known.items[:limit]

    def commit(self, partition: str, writes: Sequence[Write]) -> None:
        try:
            self._store.commit(partition, writes)
        except BaseException:
            self.drop()
            raise
        if partition == self._partition:
            self._take_in(writes)

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        return self._store.together(calls)

    def scrub(self) -> None:
        self._store.scrub()

    def _take_in(self, writes: Sequence[Write]) -> None:
        written = {
            one.key: None if one.value is None else Item(one.key, one.value, (one.expect or 0) + 1)
            for one in writes
        }
        with self._lock:
            only_keeps_books = all(key.startswith(BOOKKEEPING) for key in written)
            items, scans = (self._items, self._scans.copy()) if only_keeps_books else (self._lasting, {})
            self._items, self._lasting = items.copy(), self._lasting.copy()
            _file(written, self._items, self._lasting)
            self._scans = {
                scan: found
                for scan, found in scans.items()
                if not any(key.startswith(scan.prefix) for key in written)
            }


def _file(new: Items, items: Items, lasting: Items) -> None:
    items.update(new)
    lasting.update({key: item for key, item in new.items() if key.startswith(LASTING)})
