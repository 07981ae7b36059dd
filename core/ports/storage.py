"""The Store, which is the truth, and the blobs that hold what is too large for it.

Both back ends allow the same names for blobs, so a brain can move from one to the other.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar
from urllib.parse import quote

from core.errors import BadInput, TooLarge

# DynamoDB's limits. Every Store enforces them, so a laptop finds what would break on AWS.
MAX_WRITES = 100
MAX_KEY_BYTES = 1024
MAX_ITEM_BYTES = 400_000
MAX_COMMIT_BYTES = 4_000_000

ABSENT = 0

Json = Mapping[str, Any]
T = TypeVar("T")

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

MAX_SEGMENT = 255
MAX_PATH = 800


class Item(NamedTuple):
    key: str
    value: Json
    version: int


@dataclass(frozen=True, slots=True)
class Write:
    """Puts a value, or deletes the key when the value is None.

    `expect` guards the write: the item must be at that version, or ABSENT, and a put leaves it at
    `expect + 1`. An unguarded put leaves it at version 1, so use it only for items that are never guarded.
    """

    key: str
    value: Json | None
    expect: int | None = None


class Store(Protocol):
    """An ordered key-value store with strongly consistent reads. Keys sort by their UTF-8 bytes."""

    def get(self, partition: str, keys: Sequence[str]) -> dict[str, Item]:
        """The items that exist, by key. Any number of keys, repeats included."""

    def scan(
        self, partition: str, prefix: str, *, after: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[Item]:
        """Items whose keys start with the prefix, in order, starting just past the key `after`."""

    def commit(self, partition: str, writes: Sequence[Write]) -> None:
        """All of the writes or none. Raises Conflict when a guard fails."""

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        """The results of calls that use this Store and don't depend on each other, in the order given.

        Where a request has to cross a network, they run side by side.
        """

    def scrub(self) -> None:
        """Leaves no trace of deleted and overwritten values, as far as the back end allows."""


class Blobs(Protocol):
    def put(self, partition: str, name: str, data: bytes) -> None: ...

    def get(self, partition: str, name: str) -> bytes:
        """Raises NotFound."""

    def delete(self, partition: str, name: str) -> None:
        """Does nothing when the blob is absent."""


def encode_commit(partition: str, writes: Sequence[Write]) -> list[tuple[Write, str | None]]:
    """Each write with its value as JSON text, once the commit is known to be within the limits."""
    if len(writes) > MAX_WRITES:
        raise TooLarge(f"A commit holds at most {MAX_WRITES} writes, not {len(writes)}.")
    if len({write.key for write in writes}) < len(writes):
        raise ValueError("A commit writes each key once.")
    encoded, total = [], 0
    for write in writes:
        text = None if write.value is None else _to_json(write.value) if write.value else "{}"
        if not 0 < len(write.key.encode()) <= MAX_KEY_BYTES:
            raise TooLarge(f"A key holds from 1 to {MAX_KEY_BYTES} bytes.")
        size = len(f"{partition}{write.key}{text or ''}".encode())
        if size > MAX_ITEM_BYTES:
            raise TooLarge(f"An item holds at most {MAX_ITEM_BYTES:,} bytes, not {size:,}.")
        total += size
        encoded.append((write, text))
    if total > MAX_COMMIT_BYTES:
        raise TooLarge(f"A commit holds at most {MAX_COMMIT_BYTES:,} bytes, not {total:,}.")
    return encoded


def blob_path(partition: str, name: str) -> str:
    """A relative path that stays inside its partition."""
    segments = [quote(segment, safe="") for segment in (partition, *name.split("/"))]
    if any(not segment or segment.startswith(".") for segment in segments):
        raise BadInput("No part of a blob's name may be empty or start with a dot.")
    path = "/".join(segments)
    if len(path) > MAX_PATH or max(map(len, segments)) > MAX_SEGMENT:
        raise TooLarge(
            f"A blob's name holds at most {MAX_PATH} characters, and {MAX_SEGMENT} between slashes."
        )
    return path
