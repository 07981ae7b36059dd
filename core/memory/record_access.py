"""Reading and writing one brain's records of any kind, its small named values and its files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import groupby, takewhile
from typing import Self, TypeVar, cast

from pydantic import BaseModel

from core.errors import Conflict
from core.memory import keys
from core.memory.change import Change, retrying
from core.memory.migrations import upgraded
from core.memory.records import (
    Page,
    Record,
    Source,
    State,
)
from core.memory.round_trips import RoundTrips
from core.ports.storage import MAX_WRITES, Blobs, Item, Json, Store, Write

R = TypeVar("R", bound=Record)
M = TypeVar("M", bound=BaseModel)

BATCH = 500
OVERHEAD = 3  # writes for a record besides its pointers: itself, its stamp and the clock


class RecordAccess(RoundTrips):
    """The part of `Memory` that is the same for every kind of record."""

    _quiet = False

    def __init__(self, store: Store, blobs: Blobs, brain: str) -> None:
        self._store, self._blobs, self.brain = store, blobs, brain

    def quietly(self) -> Self:
        """The same brain, where editing a page doesn't list it as changed."""
        other = copy(self)
        other._quiet = True
        return other

    def get(self, kind: type[R], id: str) -> R | None:
        return self.get_many(kind, [id]).get(id)

    def get_many(self, kind: type[R], ids: Iterable[str]) -> dict[str, R]:
        """Reads the records that exist, by id, in the order asked for. Hidden and merged ones count."""
        prefix = keys.records(kind)
        if not (wanted := {prefix + id: id for id in ids if id}):
            return {}
        items = self._store.get(self.brain, list(wanted))
        return {id: self._decode(kind, items[key]) for key, id in wanted.items() if key in items}

    def every(self, kind: type[R], after: str = "") -> Iterator[R]:
        """Yields every record of a kind in order of id, starting past the id `after`."""
        start = keys.record(kind, after) if after else ""
        return (self._decode(kind, item) for item in self._walk(keys.records(kind), start))

    def starting_with(self, kind: type[R], prefix: str) -> Iterator[R]:
        """Yields the records whose id has the prefix, in order of id."""
        return takewhile(lambda record: record.id.startswith(prefix), self.every(kind, prefix))

    def change(self) -> Change:
        return Change(self._store, self._blobs, self.brain, self._quiet)

    def update(self, kind: type[R], id: str, edit: Callable[[R], R]) -> R | None:
        """Applies the edit to the record as it stands, even if others are writing it too."""

        def attempt() -> R | None:
            if (old := self.get(kind, id)) is None:
                return None
            if (new := edit(old)) == old:
                return old
            stamp = self.change().replace(old, new).commit()
            return new.but(version=old.version + 1, **({"stamp": stamp} if stamp else {}))

        return retrying(attempt)

    def add_missing(self, kind: type[R], records: Sequence[R]) -> None:
        """Adds the records that aren't stored yet, in as few commits as hold them."""

        def attempt() -> None:
            present = self.get_many(kind, [record.id for record in records])
            self._add([record for record in records if record.id not in present])

        retrying(attempt)

    def add_new(self, *records: Record) -> None:
        """As `add_missing`, for records that are seldom stored yet. It only looks if one of them is."""
        try:
            self._add(records)
        except Conflict:
            for kind, own in groupby(records, type):
                self.add_missing(kind, list(own))

    def _add(self, records: Sequence[Record]) -> None:
        change = self.change()
        for record in {record.id: record for record in records}.values():
            labels = 1 + len(record.handles) if isinstance(record, Page) else 0
            if len(change) + len(keys.pointers(record)) + labels + OVERHEAD > MAX_WRITES:
                change.commit()
                change = self.change()
            change.add(record)
        change.commit()

    def has_any(self, kind: type[Record]) -> bool:
        return bool(self._store.scan(self.brain, keys.records(kind), limit=1))

    def delete(self, kind: type[R], id: str) -> None:
        def attempt() -> None:
            if record := self.get(kind, id):
                self.change().remove(record).commit()

        retrying(attempt)

    def wipe(self) -> None:
        """Deletes every item of a scratch brain, with no way back."""
        while items := list(self._store.scan(self.brain, "", limit=MAX_WRITES)):
            self._store.commit(self.brain, [Write(item.key, None) for item in items])

    def scrub(self) -> None:
        """Has the Store wipe what is left of deleted data."""
        self._store.scrub()

    def state(self, kind: type[M], name: str) -> M:
        """A small value that is kept under a name. Until it is set, each of its fields has its default."""
        return kind.model_validate(stored.value if (stored := self.get(State, name)) else {})

    def set_state(self, name: str, state: BaseModel) -> None:
        self._edit_state(name, lambda _: state)

    def update_state(self, kind: type[M], name: str, edit: Callable[[M], M]) -> None:
        """Applies the edit to the state as it stands, even if others are writing it too."""
        self._edit_state(name, lambda value: edit(kind.model_validate(value)))

    def _edit_state(self, name: str, edit: Callable[[Json], BaseModel]) -> None:
        def attempt() -> None:
            old = self.get(State, name)
            new = State(
                id=name, value=edit(old.value if old else {}).model_dump(mode="json", exclude_defaults=True)
            )
            if not old or old.value != new.value:
                (self.change().replace(old, new) if old else self.change().add(new)).commit()

        retrying(attempt)

    # Files

    def put_file(self, name: str, data: bytes) -> None:
        self._blobs.put(self.brain, f"files/{name}", data)

    def file(self, name: str) -> bytes:
        """Reads a stored file. Raises NotFound if there is none."""
        return self._blobs.get(self.brain, f"files/{name}")

    def delete_file(self, name: str) -> None:
        self._blobs.delete(self.brain, f"files/{name}")

    def _follow(self, kind: type[R], prefixes: list[str], limit: int | None = None) -> list[R]:
        return list(
            self.get_many(kind, (keys.id_in(one.key) for one in self._pointers(prefixes, limit))).values()
        )

    def _pointers(self, prefixes: list[str], limit: int | None) -> list[Item]:
        return self.each(
            lambda prefix: self._store.scan(self.brain, prefix, limit=limit, reverse=True), prefixes
        )

    def _walk(self, prefix: str, after: str = "") -> Iterator[Item]:
        return (item for items in self._batches(prefix, after, size=BATCH) for item in items)

    def _batches(
        self, prefix: str, after: str = "", size: int = 50, reverse: bool = False
    ) -> Iterator[list[Item]]:
        while items := self._store.scan(self.brain, prefix, after=after, limit=size, reverse=reverse):
            yield items
            after = items[-1].key

    def _decode(self, kind: type[R], item: Item) -> R:
        if self._decoded and (known := self._decoded.get(item.key)) and known[0] is item:
            return cast(R, known[1])
        value = upgraded(kind.__name__, item.value)
        if kind is Source and value.get("blob"):
            value["text"] = self._blobs.get(self.brain, value["blob"]).decode()
        record = kind.model_validate(value | {"version": item.version})
        if self._decoded is not None:
            self._decoded[item.key] = item, record
        return record
