"""What the laptop's adapters promise beyond their ports: privacy, erasure, and surviving accidents."""

import errno
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from core.errors import FarleyError
from core.ports.queue import MAX_ATTEMPTS
from core.ports.storage import Write
from infra.blobs.folder import FolderBlobs
from infra.queues.sqlite import DEAD_LETTER_SECONDS, REPEAT_SECONDS, VISIBILITY_SECONDS, SqliteQueue
from infra.sqlite_file import Database
from infra.stores.sqlite import SqliteStore

WRITER = """
import itertools, pathlib, sys
from core.ports.storage import Write
from infra.stores.sqlite import SqliteStore
store = SqliteStore(pathlib.Path(sys.argv[1]))
for n in itertools.count():
    store.commit("brain", [Write(f"{half}/{sys.argv[2]}-{n}", {}, 0) for half in "ab"])
    print(f"{sys.argv[2]}-{n}", flush=True)
    sys.stdin.read(1)
"""
QUITTER = """
import os, pathlib, sys
from infra.queues.sqlite import SqliteQueue
SqliteQueue(pathlib.Path(sys.argv[1]), "signals").receive()
os._exit(0)
"""


def python(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdin=pipe, stdout=pipe, text=True)


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_acknowledged_commits_survive_killed_writers(tmp_path):
    writers = [python(WRITER, tmp_path / "store.db", name) for name in "xyz"]
    for writer in writers:
        writer.stdin.write("." * 500)
        writer.stdin.flush()
    acknowledged = set()
    for writer in writers:
        with writer:
            acknowledged |= {writer.stdout.readline().strip() for _ in range(100)}
            writer.kill()
    store = SqliteStore(tmp_path / "store.db")
    first, second = ({item.key[2:] for item in store.scan("brain", half)} for half in "ab")
    assert len(acknowledged) == 300
    assert acknowledged <= first == second


def test_scrubbing_leaves_no_deleted_words(tmp_path):
    store, other = SqliteStore(tmp_path / "store.db"), SqliteStore(tmp_path / "store.db")
    chance = random.Random(1)
    for n in range(200):
        secret = {"text": "marzipan " * chance.choice([1, 30, 900])}
        store.commit("brain", [Write(f"{n}/marzipan", {}), Write(f"{n}", secret), Write(f"{n}/kept", {})])
    for n in chance.sample(range(200), 200):
        other.commit("brain", [Write(f"{n}/marzipan", None), Write(f"{n}", {"text": "nougat"})])
    assert b"marzipan" in bytes_in(tmp_path)
    store.scrub()
    assert b"marzipan" not in bytes_in(tmp_path)
    assert len(other.scan("brain", "")) == 400


def test_a_finished_message_leaves_no_words(tmp_path):
    queue, chance = SqliteQueue(tmp_path / "queue.db", "signals"), random.Random(1)
    for n in range(120):
        word = chance.choice(["marzipan", "nougat"])
        queue.send(f"{word} " * chance.choice([1, 40, 900]), group=f"{word}{n}", key=f"{word}{n}")
    for delivery in chance.sample(list(iter(queue.receive, None)), 120):
        if "marzipan" in delivery.body:
            queue.done(delivery)
    assert b"nougat" in bytes_in(tmp_path)
    assert b"marzipan" not in bytes_in(tmp_path)


def test_everything_written_is_private(tmp_path):
    home = tmp_path / "new" / "home"
    store, queue = SqliteStore(home / "store.db"), SqliteQueue(home / "queue.db", "signals")
    store.commit("brain", [Write("a", {})])
    queue.send("words", group="a", key="a")
    FolderBlobs(home / "blobs").put("brain", "text/a", b"words")
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")} == {0o600, 0o700}


def test_a_damaged_file_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "store.db").write_bytes(b"not a database" * 100)
    with pytest.raises(FarleyError, match=r"store\.db is damaged.*backup"):
        SqliteStore(path)
    assert path.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize(
    ("pragma", "cause"), [("max_page_count = 3", "is full"), ("query_only = 1", "permissions")]
)
def test_a_refused_write_names_its_cause(tmp_path, pragma, cause):
    database = Database(tmp_path / "a.db", f"CREATE TABLE notes (text); PRAGMA {pragma};")
    with pytest.raises(FarleyError, match=cause), database.transaction() as connection:
        connection.execute("INSERT INTO notes VALUES (zeroblob(100000))")


def test_a_failed_put_keeps_the_old_blob(tmp_path, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    blobs = FolderBlobs(tmp_path)
    blobs.put("brain", "a", b"old")
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(FarleyError, match="is full"):
        blobs.put("brain", "a", b"new")
    assert bytes_in(tmp_path) == b"old"


def test_a_dead_consumers_message_comes_back_at_once(tmp_path):
    queue = SqliteQueue(tmp_path / "queue.db", "signals")
    queue.send("words", group="a", key="a")
    python(QUITTER, tmp_path / "queue.db").communicate()
    assert queue.receive().attempt == 2


def test_leases_keys_and_dead_letters_expire(tmp_path):
    now = 1e9
    queue = SqliteQueue(tmp_path / "queue.db", "signals", clock=lambda: now)
    queue.send("words", group="a", key="a")
    stale = queue.receive()
    for attempt in range(2, MAX_ATTEMPTS + 1):
        now += VISIBILITY_SECONDS
        assert queue.receive().attempt == attempt
        queue.done(stale)
    now += VISIBILITY_SECONDS
    assert (queue.receive(), queue.dead_letters()) == (None, ["words"])
    now += max(REPEAT_SECONDS, DEAD_LETTER_SECONDS)
    queue.send("again", group="a", key="a")
    assert (queue.receive().body, queue.dead_letters()) == ("again", [])


def test_queues_in_one_file_are_apart(tmp_path):
    signals, jobs = (SqliteQueue(tmp_path / "queue.db", name) for name in ("signals", "jobs"))
    signals.send("signal", group="a", key="a")
    jobs.send("job", group="a", key="a")
    assert (jobs.receive().body, signals.receive().body) == ("job", "signal")
