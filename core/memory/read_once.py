"""A Store that asks for nothing twice. It is for one question, since it never sees what others write."""

from collections.abc import Sequence

from core.ports.storage import Item, Store, Write


class ReadOnce:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._items: dict[tuple[str, str], Item | None] = {}
        self._scans: dict[tuple[object, ...], list[Item]] = {}

    def get(self, partition: str, keys: Sequence[str]) -> dict[str, Item]:
        if unread := [key for key in keys if (partition, key) not in self._items]:
            found = self._store.get(partition, unread)
            self._items |= {(partition, key): found.get(key) for key in unread}
        return {key: item for key in keys if (item := self._items[partition, key])}

    def scan(
        self, partition: str, prefix: str, *, after: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[Item]:
        if (request := (partition, prefix, after, limit, reverse)) not in self._scans:
            found = self._store.scan(partition, prefix, after=after, limit=limit, reverse=reverse)
            self._scans[request] = found
        return list(self._scans[request])

    def commit(self, partition: str, writes: Sequence[Write]) -> None:
        self._items, self._scans = {}, {}
        self._store.commit(partition, writes)

    def scrub(self) -> None:
        self._store.scrub()
