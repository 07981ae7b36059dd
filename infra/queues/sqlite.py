"""A FIFO queue in a SQLite file, which behaves as SQS does. Several queues can share a file."""

import os
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from core.ports.queue import MAX_ATTEMPTS, Delivery, check_body, opaque_id
from infra.sqlite_file import Database

VISIBILITY_SECONDS = 15 * 60
REPEAT_SECONDS = 5 * 60
DEAD_LETTER_SECONDS = 14 * 24 * 3600
POLL_SECONDS = 0.1

# A page of padding pushes a body into overflow pages. Those are zeroed on deletion and never moved,
# whereas a row in a shared page leaves copies of itself when the tree is rebalanced.
SCHEMA = """
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, lane TEXT NOT NULL,
    visible REAL NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0,
    handle TEXT, holder INTEGER, died REAL, padding BLOB NOT NULL, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS messages_waiting ON messages (queue, lane, id) WHERE died IS NULL;
CREATE INDEX IF NOT EXISTS messages_dead ON messages (died) WHERE died IS NOT NULL;
CREATE TABLE IF NOT EXISTS recent_keys (
    queue TEXT NOT NULL, key TEXT NOT NULL, sent REAL NOT NULL, PRIMARY KEY (queue, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS recent_keys_by_age ON recent_keys (sent);
"""
_SEND = """
INSERT INTO messages (queue, lane, padding, body)
VALUES (?, ?, zeroblob((SELECT page_size FROM pragma_page_size)), ?)
"""
_REVIVE = """
UPDATE messages SET died = NULL, attempts = 0, visible = 0, handle = NULL, holder = NULL
WHERE queue = ? AND died IS NOT NULL
"""
_FIRST_OF_EACH_GROUP = """
SELECT id, attempts, visible, holder FROM messages
WHERE id IN (SELECT min(id) FROM messages WHERE queue = ? AND died IS NULL GROUP BY lane) ORDER BY id
"""


class SqliteQueue:
    def __init__(self, path: Path, name: str, *, clock: Callable[[], float] = time.time) -> None:
        self._database = Database(path, SCHEMA)
        self._name, self._clock = name, clock
        self._changed = threading.Event()
        self._log_holds_words = False

    def send(self, body: str, *, group: str, key: str) -> None:
        check_body(body)
        now = self._clock()
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM recent_keys WHERE sent <= ?", (now - REPEAT_SECONDS,))
            connection.execute("DELETE FROM messages WHERE died <= ?", (now - DEAD_LETTER_SECONDS,))
            noted = connection.execute(
                "INSERT OR IGNORE INTO recent_keys VALUES (?, ?, ?)", (self._name, opaque_id(key), now)
            )
            if noted.rowcount:
                connection.execute(_SEND, (self._name, opaque_id(group), body))
        self._changed.set()

    def receive(self, wait: float = 0) -> Delivery | None:
        deadline = time.monotonic() + wait
        while True:
            self._changed.clear()
            if delivery := self._take():
                return delivery
            if self._log_holds_words:
                self._empty_log()
            if (left := deadline - time.monotonic()) <= 0:
                return None
            self._changed.wait(min(left, POLL_SECONDS))  # another process's message is only seen by looking

    def done(self, delivery: Delivery) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM messages WHERE id = ? AND handle = ?", _lease(delivery))
        self._changed.set()
        self._empty_log()

    def retry(self, delivery: Delivery, delay: float) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE messages SET visible = ?, holder = NULL WHERE id = ? AND handle = ?",
                (self._clock() + delay, *_lease(delivery)),
            )
        self._changed.set()

    def set_aside(self, delivery: Delivery) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE messages SET died = ? WHERE id = ? AND handle = ?", (self._clock(), *_lease(delivery))
            )
        self._changed.set()

    def depth(self) -> int:
        query = "SELECT count(*) FROM messages WHERE queue = ? AND died IS NULL"
        with self._database.connection() as connection:
            return int(connection.execute(query, (self._name,)).fetchone()[0])

    def dead_count(self) -> int:
        return len(self.dead_letters())

    def replay(self) -> int:
        with self._database.transaction() as connection:
            return connection.execute(_REVIVE, (self._name,)).rowcount

    def dead_letters(self) -> list[str]:
        query = "SELECT body FROM messages WHERE queue = ? AND died IS NOT NULL ORDER BY id"
        with self._database.connection() as connection:
            return [body for (body,) in connection.execute(query, (self._name,))]

    def close(self) -> None:
        self._database.close()

    def _take(self) -> Delivery | None:
        with self._database.connection() as connection:
            if self._next(connection) is None:  # an idle consumer never takes the write lock
                return None
        with self._database.transaction() as connection:
            while found := self._next(connection):
                id, attempts = found
                if attempts >= MAX_ATTEMPTS:
                    connection.execute("UPDATE messages SET died = ? WHERE id = ?", (self._clock(), id))
                    continue
                handle = uuid.uuid4().hex
                connection.execute(
                    "UPDATE messages SET attempts = ?, visible = ?, handle = ?, holder = ? WHERE id = ?",
                    (attempts + 1, self._clock() + VISIBILITY_SECONDS, handle, os.getpid(), id),
                )
                [(body,)] = connection.execute("SELECT body FROM messages WHERE id = ?", (id,))
                return Delivery(body, f"{id}:{handle}", attempts + 1)
        return None

    def _next(self, connection: sqlite3.Connection) -> tuple[int, int] | None:
        now = self._clock()
        for id, attempts, visible, holder in connection.execute(
            _FIRST_OF_EACH_GROUP, (self._name,)
        ).fetchall():
            if visible <= now or (holder and _has_ended(holder)):
                return id, attempts
        return None

    def _empty_log(self) -> None:
        self._log_holds_words = not self._database.empty_log(patience=0)


def _lease(delivery: Delivery) -> tuple[int, str]:
    id, _, handle = delivery.handle.partition(":")
    return int(id), handle


def _has_ended(process: int) -> bool:
    """Lets a killed consumer's message come back at once, so that it doesn't hold up its conversation."""
    if os.name != "posix":  # on Windows, signal 0 is not a harmless probe
        return False
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
