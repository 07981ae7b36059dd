"""The Store in a SQLite file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic_core import from_json

from core.errors import Conflict
from core.ports.storage import ABSENT, Item, T, Write, encode_commit
from infra.sqlite_file import Database

KEYS_PER_QUERY = 500

# Keys are blobs, so they sort by their UTF-8 bytes as DynamoDB's do.
SCHEMA = """
CREATE TABLE IF NOT EXISTS items (
    pk TEXT NOT NULL, sk BLOB NOT NULL, version INTEGER NOT NULL, value TEXT NOT NULL, UNIQUE (pk, sk)
);
"""
_SELECT = "SELECT sk, value, version FROM items WHERE pk = ?"
_PUT = """
INSERT INTO items VALUES (?, ?, ?, ?)
ON CONFLICT (pk, sk) DO UPDATE SET version = excluded.version, value = excluded.value
"""


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, SCHEMA)

    def get(self, partition: str, keys: Sequence[str]) -> dict[str, Item]:
        wanted = [key.encode() for key in keys]
        rows = []
        with self._database.connection() as connection:
            for start in range(0, len(wanted), KEYS_PER_QUERY):
                batch = wanted[start : start + KEYS_PER_QUERY]
                marks = ",".join("?" * len(batch))
                rows += connection.execute(f"{_SELECT} AND sk IN ({marks})", [partition, *batch]).fetchall()
        return {item.key: item for item in map(_item, rows)}

    def scan(
        self, partition: str, prefix: str, *, after: str = "", limit: int | None = None, reverse: bool = False
    ) -> list[Item]:
        low, high = prefix.encode(), prefix.encode() + b"\xff"  # a byte that UTF-8 never uses
        if after and reverse:
            high = min(high, after.encode())
        elif after:
            low = max(low, after.encode() + b"\x00")
        query = f"{_SELECT} AND sk >= ? AND sk < ? ORDER BY sk {'DESC' if reverse else 'ASC'} LIMIT ?"
        with self._database.connection() as connection:
            rows = connection.execute(
                query, (partition, low, high, -1 if limit is None else limit)
            ).fetchall()
        return [_item(row) for row in rows]

    def commit(self, partition: str, writes: Sequence[Write]) -> None:
        if not (encoded := encode_commit(partition, writes)):
            return
        guards = {write.key.encode(): write.expect for write in writes if write.expect is not None}
        puts = [(partition, one.key.encode(), (one.expect or 0) + 1, text) for one, text in encoded if text]
        deletes = [(partition, one.key.encode()) for one, text in encoded if text is None]
        versions = f"SELECT sk, version FROM items WHERE pk = ? AND sk IN ({','.join('?' * len(guards))})"
        with self._database.transaction() as connection:
            stored = dict(connection.execute(versions, [partition, *guards]).fetchall())
            if any(stored.get(key, ABSENT) != expected for key, expected in guards.items()):
                raise Conflict("Something else changed the same item first.")
            connection.executemany(_PUT, puts)
            if deletes:
                connection.executemany("DELETE FROM items WHERE pk = ? AND sk = ?", deletes)

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        return [call() for call in calls]

    def scrub(self) -> None:
        self._database.scrub()

    def close(self) -> None:
        self._database.close()


def _item(row: tuple[bytes, str, int]) -> Item:
    key, value, version = row
    return Item(key.decode(), {} if value == "{}" else from_json(value), version)  # most items are pointers
