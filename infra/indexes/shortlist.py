"""Nearest vectors in two steps: compare signs in memory, then the few best exactly, from the file.

One bit a dimension keeps a large brain's vectors quick to load, small to hold and quick to scan.
"""

import json
import sqlite3
import threading

import numpy as np

from core.ports.models import Vectors

OVERSAMPLE = 12


def signs(vector: Vectors) -> bytes:
    packed = np.packbits(vector > 0).tobytes()
    return packed + bytes(-len(packed) % 8)


class Shortlist:
    """Rows are never changed and their ids only grow, so reading the newer ones keeps it current."""

    def __init__(self, brain: str, space: str) -> None:
        self._brain, self._space = brain, space
        self._lock = threading.Lock()
        self._newest = 0
        self._ids = np.empty(0, np.int64)
        self._signs = np.empty((0, 0), np.uint64)  # a column for each vector

    def nearest(self, db: sqlite3.Connection, vector: Vectors, limit: int) -> list[int]:
        with self._lock:
            self._read_newer(db)
            return self._nearest(db, vector, limit)

    def _nearest(self, db: sqlite3.Connection, vector: Vectors, limit: int) -> list[int]:
        while len(self._ids):
            ids = self._closest_in_sign(vector, limit * OVERSAMPLE)
            sql = "SELECT id, vector FROM meanings WHERE id IN (SELECT value FROM json_each(?))"
            rows = dict(db.execute(sql, (json.dumps(ids),)).fetchall())
            if len(rows) < len(ids):
                kept = ~np.isin(self._ids, [id for id in ids if id not in rows])
                self._ids, self._signs = self._ids[kept], self._signs[:, kept]
            if len(rows) * 2 > len(ids):  # otherwise too many were deleted for this to be a fair choice
                vectors = np.frombuffer(b"".join(rows.values()), "<f2").reshape(len(rows), -1)
                best = np.argsort(-(vectors.astype(np.float32) @ vector), kind="stable")[:limit]
                return [int(id) for id in np.array(list(rows))[best]]
        return []

    def _closest_in_sign(self, vector: Vectors, count: int) -> list[int]:
        if len(self._ids) <= count:
            return list(self._ids.tolist())
        distance = np.zeros(len(self._ids), np.uint16)
        for row, word in zip(self._signs, np.frombuffer(signs(vector), np.uint64), strict=True):
            distance += np.bitwise_count(row ^ word)
        return list(self._ids[np.argpartition(distance, count)[:count]].tolist())

    def _read_newer(self, db: sqlite3.Connection) -> None:
        # Joined by SQLite, because a Python object for each row would take most of a cold search.
        sql = """SELECT group_concat(id), group_concat(hex(signs), '') FROM meanings
            WHERE brain = ? AND space = ? AND id > ?"""
        [(listed, digits)] = db.execute(sql, (self._brain, self._space, self._newest)).fetchall()
        if listed:
            ids = np.fromstring(listed, np.int64, sep=",")
            added = np.frombuffer(bytes.fromhex(digits), np.uint64).reshape(len(ids), -1).T
            self._signs = np.ascontiguousarray(np.hstack([self._signs, added]) if len(self._ids) else added)
            self._ids, self._newest = np.concatenate([self._ids, ids]), int(ids.max())
