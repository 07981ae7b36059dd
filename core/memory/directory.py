"""Who may talk to the bot and which brain each of them writes to, and what belongs to no brain."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from pydantic import AwareDatetime

from core.errors import Conflict
from core.memory.change import retrying
from core.memory.migrations import FORMAT, refuse_newer
from core.memory.read_once import ReadOnce
from core.memory.records import derived_id, new_id
from core.memory.timetable import PARTITION, PREFIX, Timetable
from core.ports.storage import ABSENT, Item, Json, Store, Write
from core.signals import Message
from core.values import Frozen

OWNER = "owner"

Name = tuple[str, ...]

_BRAINS = "brain/"
_TOKENS = "token/"  # they stay behind, so that no restore brings back one that was revoked


class Entry(Frozen):
    """Stored under its class's name and a hash of its own. It holds ids, and never a note's words."""


class Expiring(Entry):
    expires: AwareDatetime


class Account(Entry):
    """Somebody who came in with a code. A holder is a person, whichever account they write from."""

    channel: str
    id: str
    holder: str
    name: str = ""


E = TypeVar("E", bound=Entry)


class Directory:
    """Admits senders, finds each one's brain, and stores the entries that belong to no brain.

    `allowed` lists each channel's senders, the owner first. An empty list admits nobody.
    """

    def __init__(self, store: Store, allowed: Mapping[str, Collection[str]]) -> None:
        self._store, self.allowed, self.timetable = store, allowed, Timetable(store)

    def reading_once(self) -> "Directory":
        """Gives a copy that reads nothing twice, for one message: see read_once.py."""
        return Directory(ReadOnce(self._store, PARTITION), self.allowed)

    def expect(self, kind: type[Entry], name: Name) -> None:
        """Where it reads once, has this entry come along with the next one that is read."""
        if isinstance(self._store, ReadOnce):
            self._store.expect([_key(kind, name)])

    # People and brains

    def admits(self, channel: str, id: str) -> bool:
        return id in self.allowed.get(channel, ()) or self.get(Account, (channel, id)) is not None

    def holder(self, channel: str, id: str) -> str | None:
        """Gives the id of the person behind a channel's account, or None for a stranger."""
        listed = list(self.allowed.get(channel, ()))
        if listed[:1] == [id]:
            return OWNER
        if account := self.get(Account, (channel, id)):
            return account.holder
        return f"person/{derived_id(channel, id)}" if id in listed else None

    def owners_brain(self) -> str:
        return self.brain_of(OWNER)

    def brain_for(self, message: Message) -> str:
        """Gives the brain that a message writes to: its shared room's, or else its sender's.

        A workspace's public channels count as one room. Raises ValueError for a stranger's private chat.
        """
        channel = message.origin.channel
        if message.shared:
            return self.brain_of(_team(message) if message.workspace else _room(channel, message.origin.room))
        if not (holder := self.holder(channel, message.speaker.id)):
            raise ValueError("A stranger has no brain.")
        return self.brain_of(holder)

    def also_readable(self, message: Message) -> str | None:
        """Gives a second brain that the message may read, if there is one.

        A private chat may read its team's brain. A public channel may read the one it had while closed.
        """
        if not message.workspace:
            return None
        channel, room = message.origin.channel, message.origin.room
        return self.room_brain(channel, room) if message.shared else self._existing(_team(message))

    def room_brain(self, channel: str, room: str) -> str | None:
        return self._existing(_room(channel, room))

    def move_room(self, channel: str, old: str, new: str) -> None:
        """Lets a room keep its brain when its id changes."""
        if brain := self.room_brain(channel, old):
            self._claim(_room(channel, new), brain)

    def brain_of(self, holder: str) -> str:
        """Gives the id of the holder's brain, assigning a new one if they have none."""
        return self._existing(holder) or self._claim(holder, new_id())

    def release(self, holder: str) -> None:
        """Forgets which brain a holder has."""
        leaving = self.timetable.leaving(self._existing(holder) or "")
        self._store.commit(PARTITION, [Write(f"brain/{holder}", None), *leaving])

    def brains(self) -> Iterator[str]:
        return iter(self.holders())

    def holders(self) -> dict[str, str]:
        """Maps each brain to the person who holds it, or to "" for a room's or a team's."""
        items = self._store.scan(PARTITION, "brain/")
        held = {item.value["brain"]: item.key.removeprefix("brain/") for item in items}
        return {brain: _person(one) for brain, one in held.items()}

    # Entries

    def get(self, kind: type[E], name: Name) -> E | None:
        item = self._item(_key(kind, name))
        return kind.model_validate(item.value) if item else None

    def every(self, kind: type[E]) -> list[E]:
        return [kind.model_validate(item.value) for item in self._store.scan(PARTITION, _prefix(kind))]

    def put(self, entry: Entry, *names: Name) -> None:
        """Stores the entry under each of the names. The last write wins.

        A kind is written either with this or with `update`, never with both.
        """
        keys = {_key(type(entry), name) for name in names}
        self._store.commit(PARTITION, [Write(key, _encoded(entry)) for key in keys])

    def update(self, kind: type[E], name: Name, edit: Callable[[E | None], E | None]) -> E | None:
        """Applies the edit even if others are writing too, and gives the entry as it was. None deletes."""
        key = _key(kind, name)

        def attempt() -> E | None:
            item = self._item(key)
            old = kind.model_validate(item.value) if item else None
            if (new := edit(old)) != old:
                value = _encoded(new) if new else None
                self._store.commit(PARTITION, [Write(key, value, item.version if item else ABSENT)])
            return old

        return retrying(attempt)

    def delete(self, kind: type[Entry], name: Name) -> None:
        self._store.commit(PARTITION, [Write(_key(kind, name), None)])

    def sweep(self, kind: type[Expiring], now: datetime) -> None:
        """Deletes the entries of this kind that have expired."""
        for item in self._store.scan(PARTITION, _prefix(kind)):
            if kind.model_validate(item.value).expires < now:
                self._store.commit(PARTITION, [Write(item.key, None)])

    def _existing(self, holder: str) -> str | None:
        item = self._item(f"brain/{holder}")
        return str(item.value["brain"]) if item else None

    def _claim(self, holder: str, brain: str) -> str:
        """Assigns a brain to a holder, and gives the one that stands. Of two that race, the first wins."""
        with suppress(Conflict):
            write = Write(f"brain/{holder}", {"format": FORMAT, "brain": brain}, ABSENT)
            self._store.commit(PARTITION, [write, *self.timetable.entering(brain, _person(holder))])
            return brain
        return self.brain_of(holder)

    def _item(self, key: str) -> Item | None:
        if item := self._store.get(PARTITION, [key]).get(key):
            refuse_newer(item.value["format"])
        return item


def _person(holder: str) -> str:
    return "" if holder.startswith(("room/", "team/")) else holder


def _room(channel: str, room: str) -> str:
    return f"room/{derived_id(channel, room)}"


def _team(message: Message) -> str:
    return f"team/{derived_id(message.origin.channel, message.workspace)}"


def _prefix(kind: type[Entry]) -> str:
    return f"{kind.__name__.lower()}/"


def _key(kind: type[Entry], name: Name) -> str:
    return _prefix(kind) + derived_id(*name)


def _encoded(entry: Entry) -> Json:
    return {"format": FORMAT, **entry.model_dump(mode="json", exclude_defaults=True)}


class Register:
    """Raw access to the directory's holders and entries, for backing them up and restoring them."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def holders(self) -> dict[str, str]:
        """Maps each person, team and room to its brain."""
        items = self._store.scan(PARTITION, _BRAINS)
        return {item.key.removeprefix(_BRAINS): item.value["brain"] for item in items}

    def brain_of(self, holder: str) -> str | None:
        item = self._store.get(PARTITION, [_BRAINS + holder]).get(_BRAINS + holder)
        return item.value["brain"] if item else None

    def is_owners(self, brain: str) -> bool:
        return self.brain_of(OWNER) == brain

    def assign(self, holder: str, brain: str) -> None:
        key, timetable, old = _BRAINS + holder, Timetable(self._store), self.brain_of(holder) or brain
        is_left = old != brain and list(self.holders().values()).count(old) == 1
        leaving = timetable.leaving(old) if is_left else []
        entering = timetable.entering(brain, _person(holder))
        self._store.commit(PARTITION, [Write(key, {"format": FORMAT, "brain": brain}), *leaving, *entering])

    def entries(self) -> dict[str, Json]:
        """Gives the lasting entries by key, such as invited people's accounts, less brains and tokens."""
        return {
            item.key: item.value
            for item in self._store.scan(PARTITION, "")
            if not item.key.startswith((_BRAINS, _TOKENS, PREFIX)) and "expires" not in item.value
        }

    def add(self, key: str, value: Json) -> None:
        """Stores an entry, unless one already has that key."""
        with suppress(Conflict):
            self._store.commit(PARTITION, [Write(key, value, ABSENT)])
