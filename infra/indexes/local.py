"""The Index on a laptop: FTS5 for words and NumPy for meanings, in one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import FarleyError, Unavailable
from core.ports.index import Counts, Days, Meaning, Place, Words
from core.ports.models import Vectors
from infra.indexes.hashing import term_hash
from infra.sqlite_file import Database

if TYPE_CHECKING:
    from infra.indexes.shortlist import Shortlist

SCHEMA = """
CREATE TABLE IF NOT EXISTS brains (
    brain TEXT PRIMARY KEY, mark TEXT DEFAULT '', places INTEGER DEFAULT 0, length INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS places (
    id INTEGER PRIMARY KEY, brain TEXT, source TEXT, start INTEGER, stop INTEGER,
    day INTEGER, length INTEGER);
CREATE INDEX IF NOT EXISTS places_by_source ON places (brain, source);
CREATE INDEX IF NOT EXISTS places_by_day ON places (brain, day);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (terms, tokenize = ascii);
CREATE TABLE IF NOT EXISTS meanings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, brain TEXT, space TEXT, key TEXT,
    source TEXT, start INTEGER, stop INTEGER, signs BLOB, vector BLOB, tokens BLOB, UNIQUE (brain, key));
CREATE INDEX IF NOT EXISTS meanings_by_source ON meanings (brain, source);
CREATE INDEX IF NOT EXISTS meanings_in_order ON meanings (brain, space, id, signs);
"""
MEANING = "key, source, start, stop, vector, tokens"
LISTED = "(SELECT value FROM json_each(?))"


class LocalIndex:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._opening = threading.Lock()
        self._database: Database | None = None
        self._file: int | None = None
        self._shortlists: dict[tuple[str, str], Shortlist] = {}

    def put_words(self, brain: str, words: Sequence[Words]) -> None:
        sources = json.dumps(list({one.place.source for one in words}))
        keys = json.dumps([key for one in words for key in one.passages])
        hashed = [" ".join([term_hash(brain, term) for term in (*one.terms, *one.hints)]) for one in words]
        with self._writing() as db:
            _drop_words(db, brain, sources)
            db.execute(
                f"DELETE FROM meanings WHERE brain = ? AND source IN {LISTED} AND +key NOT IN {LISTED}",
                (brain, sources, keys),
            )
            for one, terms in zip(words, hashed, strict=True):
                row = (brain, *one.place, one.day and one.day.toordinal(), len(one.terms))
                id = db.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
                db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (id, terms))
            _tally(db, brain, len(words), sum(len(one.terms) for one in words))

    def put_meanings(self, brain: str, space: str, meanings: Sequence[Meaning]) -> None:
        from infra.indexes.shortlist import signs

        rows = [
            (brain, space, m.key, *m.place, signs(m.vector), m.vector.astype("<f2").tobytes(), m.tokens)
            for m in meanings
        ]
        with self._writing() as db:
            db.executemany("INSERT OR REPLACE INTO meanings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def remove(self, brain: str, sources: Sequence[str]) -> None:
        listed = json.dumps(list(sources))
        with self._writing() as db:
            _drop_words(db, brain, listed)
            db.execute(f"DELETE FROM meanings WHERE brain = ? AND source IN {LISTED}", (brain, listed))

    def listing(self, brain: str, after: str, limit: int) -> tuple[list[str], str]:
        sql = "SELECT DISTINCT source FROM places WHERE brain = ? AND source > ? ORDER BY source LIMIT ?"
        with self._reading() as db:
            sources = [source for (source,) in db.execute(sql, (brain, after, limit))]
        return sources, sources[-1] if len(sources) == limit else ""

    def holding(self, brain: str, sources: Sequence[str]) -> set[str]:
        sql = f"SELECT source FROM places WHERE brain = ? AND source IN {LISTED}"
        with self._reading() as db:
            return {source for (source,) in db.execute(sql, (brain, json.dumps(list(sources))))}

    def counts(self, brain: str, terms: Sequence[str]) -> Counts:
        with self._reading() as db:
            totals = db.execute("SELECT places, length FROM brains WHERE brain = ?", (brain,)).fetchone()
            count = "SELECT count(*) FROM words WHERE words MATCH ?"
            holding = {term: db.execute(count, (_any(brain, [term]),)).fetchone()[0] for term in terms}
        places, length = totals or (0, 0)
        return Counts(places, length / max(places, 1), holding)

    def by_words(
        self, brain: str, weights: Mapping[str, float], limit: int, days: Days | None = None
    ) -> list[Place]:
        """FTS5 takes no weights, but works out the same rarities for itself."""
        between = [day.toordinal() for day in days or ()]
        values: list[object] = [_any(brain, list(weights)), *between, limit]
        if weights and days:
            sql = """SELECT source, start, stop FROM words CROSS JOIN places ON id = words.rowid
                WHERE words MATCH ? AND day BETWEEN ? AND ? ORDER BY bm25(words) LIMIT ?"""
        elif weights:
            sql = """SELECT source, start, stop FROM (SELECT rowid AS found, bm25(words) AS score FROM words
                WHERE words MATCH ? ORDER BY score LIMIT ?) CROSS JOIN places ON id = found ORDER BY score"""
        elif days:
            sql = "SELECT source, start, stop FROM places WHERE brain = ? AND day BETWEEN ? AND ? LIMIT ?"
            values[0] = brain
        else:
            return []
        with self._reading() as db:
            return [Place(*row) for row in db.execute(sql, values)]

    def by_meaning(self, brain: str, space: str, vector: Vectors, limit: int) -> list[Meaning]:
        from infra.indexes.shortlist import Shortlist

        with self._reading() as db:
            shortlist = self._shortlists.setdefault((brain, space), Shortlist(brain, space))
            ids = shortlist.nearest(db, vector, limit)
            rows = db.execute(f"SELECT id, {MEANING} FROM meanings WHERE id IN {LISTED}", (json.dumps(ids),))
            found = {row[0]: _meaning(row[1:]) for row in rows}
        return [found[id] for id in ids if id in found]

    def meanings(self, brain: str, space: str, keys: Sequence[str]) -> dict[str, Meaning]:
        sql = f"SELECT {MEANING} FROM meanings WHERE brain = ? AND +space = ? AND key IN {LISTED}"
        with self._reading() as db:
            return {row[0]: _meaning(row) for row in db.execute(sql, (brain, space, json.dumps(list(keys))))}

    def mark(self, brain: str) -> str:
        with self._reading() as db:
            row = db.execute("SELECT mark FROM brains WHERE brain = ?", (brain,)).fetchone()
        return str(row[0]) if row else ""

    def set_mark(self, brain: str, mark: str) -> None:
        with self._writing() as db:
            _tally(db, brain, 0, 0)
            db.execute("UPDATE brains SET mark = ? WHERE brain = ?", (mark, brain))

    def scrub(self) -> None:
        with self._writing() as db:
            # FTS5 only marks a deleted row's terms, until its segments are merged.
            db.execute("INSERT INTO words (words) VALUES ('optimize')")
        self._open().scrub()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with _as_unavailable(), self._open().connection() as db:
            yield db

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with _as_unavailable(), self._open().transaction() as db:
            yield db

    def _open(self) -> Database:
        """Follows the path, so that a running process notices when the file is deleted or replaced."""
        with self._opening:
            if self._database is None or _identity(self._path) != self._file:
                if self._database:
                    self._database.close()
                self._database = Database(self._path, SCHEMA)
                self._file, self._shortlists = _identity(self._path), {}
            return self._database


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


@contextmanager
def _as_unavailable() -> Iterator[None]:
    """Whatever is wrong with the index, the Store is intact and the work can be done later."""
    try:
        yield
    except FarleyError as error:
        raise Unavailable(str(error)) from error


def _meaning(row: Sequence[Any]) -> Meaning:
    import numpy as np

    return Meaning(row[0], Place(*row[1:4]), np.frombuffer(row[4], "<f2").astype(np.float32), row[5])


def _any(brain: str, terms: Sequence[str]) -> str:
    return " OR ".join(term_hash(brain, term) for term in terms)


def _drop_words(db: sqlite3.Connection, brain: str, sources: str) -> None:
    sql = f"DELETE FROM places WHERE brain = ? AND source IN {LISTED} RETURNING id, length"
    if dropped := db.execute(sql, (brain, sources)).fetchall():
        db.executemany("DELETE FROM words WHERE rowid = ?", [(id,) for id, _ in dropped])
        _tally(db, brain, -len(dropped), -sum(length for _, length in dropped))


def _tally(db: sqlite3.Connection, brain: str, places: int, length: int) -> None:
    db.execute(
        """INSERT INTO brains (brain, places, length) VALUES (?, ?, ?) ON CONFLICT (brain)
        DO UPDATE SET places = places + excluded.places, length = length + excluded.length""",
        (brain, places, length),
    )
