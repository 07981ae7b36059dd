"""What every Store must do."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pytest

from core.deadlines import seconds_left, within
from core.errors import Conflict, TooLarge
from core.ports.storage import ABSENT, MAX_ITEM_BYTES, MAX_KEY_BYTES, MAX_WRITES, Item, Write
from infra.stores.dynamodb import DynamoStore
from infra.stores.sqlite import SqliteStore


@pytest.fixture(params=["sqlite", "dynamodb"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return SqliteStore(tmp_path / "store.db")
    aws = request.getfixturevalue("aws")
    return DynamoStore(aws.client("dynamodb"), aws.create_table())


def put(store, *keys):
    store.commit("brain", [Write(key, {}) for key in keys])


def scanned(store, prefix, **options):
    return [item.key for item in store.scan("brain", prefix, **options)]


def test_values_come_back_unchanged(store):
    value = {"text": "林晓雯 🚀\x00", "score": 0.1, "big": 2**70, "none": None, "nested": [{"empty": ""}]}
    store.commit("brain", [Write("a", value)])
    assert store.get("brain", ["a"]) == {"a": Item("a", value, 1)}


def test_get_takes_any_keys(store):
    put(store, "k7", "k640")
    keys = [f"k{n}" for n in range(700)] + ["k7", "", "x" * 2000]
    assert set(store.get("brain", keys)) == {"k7", "k640"}
    assert store.get("brain", []) == {}


def test_partitions_are_apart(store):
    put(store, "a")
    store.commit("brain2", [Write("a", None), Write("b", {})])
    assert scanned(store, "") == ["a"]
    assert store.get("brain2", ["a"]) == {}


def test_keys_sort_by_their_utf8_bytes(store):
    keys = ["p/", "p/B", "p/a", "p/é", "p/林", "p/\uff5e", "p/🚀", "p/\U0010ffffz"]
    put(store, "p", "p0", *reversed(keys))
    assert scanned(store, "p/") == keys
    assert scanned(store, "p/", reverse=True) == keys[::-1]


def test_a_prefix_has_no_wildcards(store):
    put(store, "a%b", "a_b", "axb", "A%b")
    assert scanned(store, "a%") == ["a%b"]
    assert scanned(store, "a_") == ["a_b"]


def test_a_scan_starts_past_any_key(store):
    keys = ["b/1", "b/3", "b/5"]
    put(store, "a/9", "c/0", *keys)
    for after in ["a", "a/9", "b/", "b/1", "b/2", "b/5", "b/6", "c/0", "z"]:
        assert scanned(store, "b/", after=after) == [key for key in keys if key > after]
        assert scanned(store, "b/", after=after, reverse=True) == [key for key in keys[::-1] if key < after]


def test_a_scan_stops_at_its_limit(store):
    put(store, "1", "2", "3")
    assert scanned(store, "", limit=2) == ["1", "2"]
    assert scanned(store, "", limit=2, reverse=True) == ["3", "2"]
    assert scanned(store, "", limit=0) == []


def test_a_scan_reads_past_a_megabyte(store):
    store.commit("brain", [Write(str(n), {"text": "x" * 390_000}) for n in range(6)])
    assert scanned(store, "") == list("012345")
    assert scanned(store, "", limit=5) == list("01234")


def test_guarded_writes_count_versions(store):
    store.commit("brain", [Write("a", {"n": 1}, ABSENT)])
    store.commit("brain", [Write("a", {"n": 2}, 1)])
    assert store.get("brain", ["a"])["a"] == Item("a", {"n": 2}, 2)
    store.commit("brain", [Write("a", None, 2), Write("never", None, ABSENT)])
    assert scanned(store, "") == []


@pytest.mark.parametrize(
    "stale", [Write("a", {}, ABSENT), Write("a", {}, 2), Write("a", None, 2), Write("z", {}, 1)]
)
def test_a_failed_guard_writes_nothing(store, stale):
    put(store, "a", "b")
    with pytest.raises(Conflict):
        store.commit("brain", [Write("b", None), Write("c", {}), stale])
    assert scanned(store, "") == ["a", "b"]


def test_racing_writers_lose_no_update(store):
    store.commit("brain", [Write("count", {"n": 0}, ABSENT)])

    def add_one(_):
        while True:
            item = store.get("brain", ["count"])["count"]
            with suppress(Conflict):
                return store.commit("brain", [Write("count", {"n": item.value["n"] + 1}, item.version)])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(12)))
    assert store.get("brain", ["count"])["count"].value == {"n": 12}


def test_the_limits_can_be_reached(store):
    store.commit("brain", [])
    put(store, "k" * MAX_KEY_BYTES, *map(str, range(MAX_WRITES - 1)))
    store.commit("brain", [Write("big", {"t": "x" * (MAX_ITEM_BYTES - len('brainbig{"t":""}'))})])
    store.scrub()
    assert len(scanned(store, "")) == MAX_WRITES + 1


@pytest.mark.parametrize(
    "writes",
    [
        [Write(str(n), {}) for n in range(MAX_WRITES + 1)],
        [Write("é" * 513, {})],
        [Write("a", {"text": "x" * MAX_ITEM_BYTES})],
        [Write(str(n), {"text": "x" * 390_000}) for n in range(11)],
    ],
    ids=["writes", "key", "item", "commit"],
)
def test_the_limits_cannot_be_passed(store, writes):
    with pytest.raises(TooLarge):
        store.commit("brain", writes)
    assert scanned(store, "") == []


def test_calls_made_together_give_their_results_in_order_however_deeply_they_nest(store):
    put(store, *(f"{outer}/{inner}" for outer in "abc" for inner in "xy"))

    def under(outer):
        return store.together([partial(scanned, store, f"{outer}/{inner}") for inner in "yx"])

    assert store.together([partial(under, outer) for outer in "cab"]) == [
        [[f"{outer}/y"], [f"{outer}/x"]] for outer in "cab"
    ]
    assert store.together([]) == []


def test_calls_made_together_keep_the_deadline_and_pass_on_a_failure(store):
    with within(60):
        assert all(store.together([seconds_left, seconds_left]))
    with pytest.raises(Conflict):
        store.together([seconds_left, partial(store.commit, "brain", [Write("a", {}, 7)])])
