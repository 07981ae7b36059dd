"""A SQLite file that several threads and processes use at once."""

import os
import sqlite3
import threading
import time
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core.errors import FarleyError, Unavailable
from infra.disk import FILE_MODE, disk_failure, disk_full, make_private_folder, not_writable

BUSY_SECONDS = 30.0

# Closing any descriptor of a file drops the whole process's locks on it, so creation is never overtaken.
_CREATING = threading.Lock()


class Database:
    """Lends a connection to one caller at a time. `schema` runs on every start, so it must be repeatable."""

    def __init__(self, path: Path, schema: str) -> None:
        self.path = path
        self._idle: deque[sqlite3.Connection] = deque()
        weakref.finalize(self, _close_all, self._idle)
        _create_private(path)
        with self.connection() as connection:
            _switch_to_wal(connection)
            connection.executescript(schema)

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """A connection on which each statement is its own transaction. Fetch all rows before leaving."""
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = _connect(self.path)
            try:
                yield connection
            finally:
                self._idle.append(connection)
        except sqlite3.Error as error:
            if (explained := _explain(error, self.path)) is None:
                raise
            raise explained from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as connection:
            # A deferred transaction that later writes would fail at once instead of waiting its turn.
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()

    def empty_log(self, patience: float = BUSY_SECONDS) -> bool:
        """Empties the write-ahead log, which keeps old copies of pages. False if others were in the way."""
        deadline = time.monotonic() + patience
        with self.connection() as connection:
            # A waiting checkpoint holds up every writer, so wait in short turns.
            connection.execute("PRAGMA busy_timeout = 50")
            try:
                while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                    if time.monotonic() >= deadline:
                        return False
                    time.sleep(0.02)
            finally:
                connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")
        return True

    def scrub(self) -> None:
        """Leaves deleted rows in neither the file nor its log."""
        with self.connection() as connection:
            # secure_delete misses the copies that a row leaves behind when it moves between pages.
            connection.execute("VACUUM")
        if not self.empty_log():
            raise _busy(self.path)

    def close(self) -> None:
        _close_all(self._idle)


def _create_private(path: Path) -> None:
    """SQLite gives the log and the shared-memory file the mode of the main one."""
    try:
        make_private_folder(path.parent)
        with _CREATING, suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, FILE_MODE))
    except OSError as error:
        raise disk_failure(error, path) from error


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        # NORMAL survives a killed process. A power cut may cost the last commits, but never the file.
        connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        # Commits keep rewriting the same few pages, so a longer log saves most of the copying.
        connection.executescript("PRAGMA wal_autocheckpoint = 10000; PRAGMA cache_size = -16000;")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    # The switch ignores the busy timeout when two processes make it together.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
            return
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _close_all(connections: deque[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _busy(path: Path) -> Unavailable:
    return Unavailable(f"Another program is keeping {path} locked. Close it, or try again in a moment.")


def _explain(error: sqlite3.Error, path: Path) -> FarleyError | None:
    """None for an error that is a bug of ours."""
    match _code(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED | sqlite3.SQLITE_PROTOCOL:
            return _busy(path)
        case sqlite3.SQLITE_FULL:
            return disk_full(path)
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return not_writable(path)
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return FarleyError(
                f"{path} is damaged or is not a database. Restore it from a backup, "
                "or move it aside to start afresh."
            )
        case sqlite3.SQLITE_IOERR:
            return FarleyError(
                f"The disk failed to read or write {path}. Check that it has space and is a local disk."
            )
    return None
