"""Waiting less for a Store that is across a network: reading once, ahead of need, and side by side."""

from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from typing import Self, TypeVar, cast

from core.memory import keys
from core.memory.read_once import ReadOnce
from core.memory.records import OWNER, Page, Record
from core.ports.storage import Item, Store, T

A = TypeVar("A")


class RoundTrips:
    """The part of `Memory` that decides when requests are made."""

    brain: str
    _store: Store
    _decoded: dict[str, tuple[Item, Record]] | None = None  # by key, where it reads once

    def reading_once(self) -> Self:
        """Gives a copy that reads nothing twice, for one message or one question: see read_once.py."""
        if isinstance(self._store, ReadOnce):
            return self
        other = copy(self)
        other._store, other._decoded = ReadOnce(self._store, self.brain), {}
        other._store.expect([keys.CLOCK, keys.record(Page, OWNER)])
        return other

    def refresh(self) -> None:
        """Drops what has been read, so that the next reads see what others have written since."""
        if isinstance(self._store, ReadOnce):
            self._store.drop()

    def stop_reusing_reads(self) -> None:
        """Has every later read go to the Store. Two repairs at once rely on the order of their reads."""
        if isinstance(self._store, ReadOnce):
            self._store.stop()

    def expect(self, kind: type[Record], ids: Iterable[str]) -> None:
        """Where it reads once, has these records come along with the next ones that are read."""
        if isinstance(self._store, ReadOnce):
            self._store.expect(keys.record(kind, id) for id in ids if id)

    def read_ahead(self, *reads: Callable[[], object]) -> None:
        """Where it reads once, makes these reads side by side now, so that they need no wait later."""
        if isinstance(self._store, ReadOnce):
            self._store.together(reads)

    def together(self, *calls: Callable[[], T]) -> list[T]:
        """Makes calls that don't depend on each other side by side."""
        return self._store.together(calls)

    def both(self, first: Callable[[], A], second: Callable[[], T]) -> tuple[A, T]:
        """As `together`, for two calls that give different kinds of thing."""
        return cast(tuple[A, T], tuple(self.together(first, second)))

    def each(self, read: Callable[[A], Iterable[T]], things: Iterable[A]) -> list[T]:
        """Joins what `read` gives for each of the things, reading side by side."""
        found = self._store.together([partial(_listed, read, one) for one in things])
        return [one for own in found for one in own]


def _listed(read: Callable[[A], Iterable[T]], thing: A) -> list[T]:
    return list(read(thing))
