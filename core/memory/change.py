"""Writing records: a unit of work that commits them together with their pointers."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Self, TypeVar

from core.errors import Conflict
from core.memory import keys
from core.memory.migrations import FORMAT
from core.memory.records import Fact, Page, Record, Source, Stamped, derived_id
from core.ports.storage import ABSENT, Blobs, Item, Json, Store, Write

T = TypeVar("T")

INLINE_BYTES = 100_000  # a longer text goes to a blob
RACES = 25


def retrying(attempt: Callable[[], T]) -> T:
    """Runs a read followed by a commit until no other writer gets in between."""
    for _ in range(RACES):
        try:
            return attempt()
        except Conflict:
            continue
    return attempt()


class Change:
    """A set of writes that are committed together or not at all.

    `commit` raises Conflict if any record has changed since it was read.
    """

    def __init__(self, store: Store, blobs: Blobs, brain: str, quiet: bool = False) -> None:
        self._store, self._blobs, self._brain, self._quiet = store, blobs, brain, quiet
        self._writes: dict[str, Write] = {}
        self._handles: dict[str, dict[str, bool]] = {}  # handle -> page -> whether it now has it
        self._stale_blobs: list[str] = []
        self._news: dict[str, Stamped] = {}  # those that the commit will stamp, by key

    def __len__(self) -> int:
        return len(self._writes) + len(self._handles) + len(self._news) + bool(self._news)

    def add(self, *records: Record) -> Self:
        for record in records:
            self._swap(None, record)
        return self

    def replace(self, old: Record, new: Record) -> Self:
        self._swap(old, new)
        return self

    def remove(self, *records: Record) -> Self:
        for record in records:
            self._swap(record, None)
        return self

    def commit(self) -> int:
        """Writes it all. Gives the stamp put on its pages and new facts, or 0 if it has none."""
        stamp, writes = 0, [*self._writes.values(), *self._handle_writes()]
        if self._news:
            stamp = self._commit_stamped(writes)
        elif writes:
            self._store.commit(self._brain, writes)
        for name in self._stale_blobs:
            self._blobs.delete(self._brain, name)
        return stamp

    def _commit_stamped(self, writes: list[Write]) -> int:
        """Commits the writes under a new stamp from the brain's clock, and gives that stamp.

        The clock is guarded, so no commit can land behind a stamp that a reader has passed.
        """
        clock = self._clock()
        while True:
            stamp = max(time.time_ns() // 1_000_000, clock.value["stamp"]) + 1
            stamped = [
                replace(one, value={**one.value, "stamp": stamp})
                if one.value and one.key in self._news
                else one
                for one in writes
            ]
            stamped += [Write(keys.change_of(one.but(stamp=stamp)), {}) for one in self._news.values()]
            try:
                self._store.commit(self._brain, [*stamped, Write(clock.key, {"stamp": stamp}, clock.version)])
            except Conflict:
                if clock == (clock := self._clock()):  # so it was a record that had changed
                    raise
            else:
                return stamp

    def _clock(self) -> Item:
        stopped = Item(keys.CLOCK, {"stamp": 0}, ABSENT)
        return self._store.get(self._brain, [keys.CLOCK]).get(keys.CLOCK, stopped)

    def _swap(self, old: Record | None, new: Record | None) -> None:
        record = old or new
        assert record is not None
        value = self._encode(new) if new else None
        own = keys.record(type(record), record.id)
        if isinstance(new, Stamped) and _is_news(old, new) and not (self._quiet and isinstance(old, Page)):
            self._news[own] = new
        if isinstance(old, Stamped) and value and own not in self._news:
            value = {**value, "stamp": old.stamp}
        elif isinstance(old, Stamped):
            self._write(keys.change_of(old), None)
        self._write(own, value, old.version if old else ABSENT)
        before, after = (keys.pointers(one) if one else {} for one in (old, new))
        for key in before.keys() | after.keys():
            if before.get(key) != after.get(key):
                self._write(key, after.get(key))
        if isinstance(record, Page):
            self._relabel(record.id, *(one if isinstance(one, Page) else None for one in (old, new)))
        if isinstance(old, Source) and old.blob and old.blob != (value or {}).get("blob"):
            self._stale_blobs.append(old.blob)

    def _write(self, key: str, value: Json | None, expect: int | None = None) -> None:
        self._writes[key] = Write(key, value, expect)

    def _encode(self, record: Record) -> Json:
        if isinstance(record, Source):
            data, name = record.text.encode(), ""
            if len(data) > INLINE_BYTES:
                # Named for its content, so that a commit which fails leaves the old text in place.
                name = f"{record.id}-{derived_id(record.text)}"
                if name != record.blob:
                    self._blobs.put(self._brain, name, data)
            record = record.but(text="" if name else record.text, blob=name)
        return {"format": FORMAT, **record.model_dump(mode="json", exclude_defaults=True)}

    def _relabel(self, id: str, old: Page | None, new: Page | None) -> None:
        if (old and old.slug) != (new and new.slug):
            if old:
                self._write(keys.slug(old.slug), None)
            if new:
                self._write(keys.slug(new.slug), {"page": id}, ABSENT)
        before, after = (set(page.handles) if page and page.live else set() for page in (old, new))
        for handle in before ^ after:
            self._handles.setdefault(keys.handle(handle), {})[id] = handle in after

    def _handle_writes(self) -> list[Write]:
        items = self._store.get(self._brain, list(self._handles)) if self._handles else {}
        writes = []
        for key, changes in self._handles.items():
            item = items.get(key)
            pages = [page for page in (item.value["pages"] if item else []) if page not in changes]
            pages += [page for page, has_it in changes.items() if has_it]
            writes.append(Write(key, {"pages": pages} if pages else None, item.version if item else ABSENT))
        return writes


def _is_news(old: Record | None, new: Stamped) -> bool:
    """Whether a write belongs on the list of changes.

    Any change to a page does. A fact does when it is made, and when it leaves or comes into view.
    """
    if isinstance(old, Fact) and isinstance(new, Fact):
        return (old.hidden_by, old.visibility) != (new.hidden_by, new.visibility)
    return True
