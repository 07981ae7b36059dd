"""The Index on Qdrant: one collection, with a point for each place, each passage and each brain's mark.

It runs on a server, or in the client's local mode, which takes one process at a time.
"""

import atexit
import base64
import math
import uuid
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from qdrant_client import QdrantClient, models

from core.errors import FarleyError, Unavailable
from core.ports.index import Counts, Days, Meaning, Place, Words
from core.ports.models import Vectors
from infra.indexes.hashing import term_hash

T = TypeVar("T")

UPSERT_BATCH = 64  # keeps a request far below the server's 32 MB
LENGTH_SAMPLE = 200
AT_ONCE = 16  # requests; Qdrant counts one term in each
TYPICAL_LENGTH = 200  # stored weights can't follow the true average; the core ranks again with that

SPARSE = "words"

# A collection's vector sizes are fixed when it is made, so it declares several and a point fills one.
# A change of embedder then needs no new collection, and other brains are left alone.
SIZES = (384, 768, 1024, 1536, 2048, 4096)

_KEYWORD = models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD)
_INTEGER = models.IntegerIndexType.INTEGER

# Qdrant Cloud refuses a filter on any field that is missing here.
PAYLOAD_INDEXES: dict[str, models.KeywordIndexParams | models.IntegerIndexParams] = {
    "brain": models.KeywordIndexParams(type=models.KeywordIndexType.KEYWORD, is_tenant=True),
    "kind": _KEYWORD,
    "source": _KEYWORD,
    "space": _KEYWORD,
    "terms": models.IntegerIndexParams(type=_INTEGER, lookup=True, range=False),
    "day": models.IntegerIndexParams(type=_INTEGER, lookup=False, range=True),
}

TIMEOUT_SECONDS = 20


class QdrantIndex:
    def __init__(self, client: QdrantClient, collection: str, is_remote: bool = False) -> None:
        self._client, self._collection, self._at_once = client, collection, AT_ONCE if is_remote else 1
        self._ready = False

    def put_words(self, brain: str, words: Sequence[Words]) -> None:
        points = [_words_point(brain, one) for one in words]
        self._upsert(points)
        kept = [point.id for point in points] + [_id(brain, key) for one in words for key in one.passages]
        stale = _within(brain, _any("source", list({one.place.source for one in words})))
        stale.must_not = [models.HasIdCondition(has_id=kept)]
        if words:
            self._delete(stale)

    def put_meanings(self, brain: str, space: str, meanings: Sequence[Meaning]) -> None:
        self._upsert([_meaning_point(brain, space, one) for one in meanings])

    def remove(self, brain: str, sources: Sequence[str]) -> None:
        if sources:
            self._delete(_within(brain, _any("source", list(sources))))

    def listing(self, brain: str, after: str, limit: int) -> tuple[list[str], str]:
        where, start = _within(brain, _is("kind", "words")), _point_id(after)
        points, following = self._call(
            lambda: self._client.scroll(
                self._collection, scroll_filter=where, limit=limit, offset=start, with_payload=["source"]
            )
        )
        return list(dict.fromkeys((point.payload or {})["source"] for point in points)), str(following or "")

    def holding(self, brain: str, sources: Sequence[str]) -> set[str]:
        held: set[str] = set()
        while wanted := [source for source in sources if source not in held]:
            where = _within(brain, _is("kind", "words"), _any("source", wanted))
            points = self._scroll(where, len(sources), ["source"])
            held |= {(point.payload or {})["source"] for point in points}
            if len(points) < len(sources):  # otherwise long sources may have crowded others out
                break
        return held

    def counts(self, brain: str, terms: Sequence[str]) -> Counts:
        places = self._count(_within(brain, _is("kind", "words")))
        with ThreadPoolExecutor(self._at_once) as pool:
            # Points come in the order of their hashed ids, which makes the first few a fair sample.
            sample = pool.submit(
                self._scroll, _within(brain, _is("kind", "words")), LENGTH_SAMPLE, ["length"]
            )
            holding = pool.map(
                self._count, [_within(brain, _is("terms", _number(brain, one))) for one in terms]
            )
        lengths = [(point.payload or {})["length"] for point in sample.result()]
        return Counts(places, sum(lengths) / max(len(lengths), 1), dict(zip(terms, holding, strict=True)))

    def by_words(
        self, brain: str, weights: Mapping[str, float], limit: int, days: Days | None = None
    ) -> list[Place]:
        conditions = [_is("kind", "words")]
        if days:
            between = models.Range(gte=days[0].toordinal(), lte=days[1].toordinal())
            conditions.append(models.FieldCondition(key="day", range=between))
        where, fields = _within(brain, *conditions), list(Place._fields)
        if not weights:
            return [_place(point) for point in self._scroll(where, limit, fields)] if days else []
        query = _sparse({_number(brain, term): weight for term, weight in weights.items()})
        found = self._call(
            lambda: self._client.query_points(
                self._collection, query, using=SPARSE, query_filter=where, limit=limit, with_payload=fields
            )
        )
        return [_place(point) for point in found.points]

    def by_meaning(self, brain: str, space: str, vector: Vectors, limit: int) -> list[Meaning]:
        found = self._call(
            lambda: self._client.query_points(
                self._collection,
                padded(vector),
                using=dense_name(len(vector)),
                query_filter=_within(brain, _is("space", space)),
                limit=limit,
                with_vectors=True,
            )
        )
        return [_meaning(point) for point in found.points]

    def meanings(self, brain: str, space: str, keys: Sequence[str]) -> dict[str, Meaning]:
        if not keys:
            return {}
        ids = models.HasIdCondition(has_id=[_id(brain, key) for key in keys])
        points = self._scroll(_within(brain, _is("space", space), ids), len(keys), True, vectors=True)
        return {meaning.key: meaning for meaning in map(_meaning, points)}

    def mark(self, brain: str) -> str:
        points = self._scroll(_within(brain, _is("kind", "mark")), 1, ["mark"])
        return str((points[0].payload or {})["mark"]) if points else ""

    def set_mark(self, brain: str, mark: str) -> None:
        payload = {"brain": brain, "kind": "mark", "mark": mark}
        self._upsert([models.PointStruct(id=_id(brain, "mark"), vector={}, payload=payload)])

    def scrub(self) -> None:
        """Qdrant's optimiser drops deleted points in its own time, and offers no way to hurry it."""

    def _upsert(self, points: list[models.PointStruct]) -> None:
        def send() -> None:
            for first in range(0, len(points), UPSERT_BATCH):
                self._client.upsert(self._collection, points[first : first + UPSERT_BATCH], wait=True)

        self._call(send)

    def _delete(self, where: models.Filter) -> None:
        self._call(lambda: self._client.delete(self._collection, where, wait=True))

    def _count(self, where: models.Filter) -> int:
        return self._call(lambda: self._client.count(self._collection, count_filter=where, exact=True)).count

    def _scroll(
        self, where: models.Filter, limit: int, fields: list[str] | bool, vectors: bool = False
    ) -> list[models.Record]:
        return self._call(
            lambda: self._client.scroll(
                self._collection, scroll_filter=where, limit=limit, with_payload=fields, with_vectors=vectors
            )
        )[0]

    def _call(self, request: Callable[[], T]) -> T:
        """After a failure, makes sure of the collection and tries once more: it may have been deleted."""
        try:
            if self._ready:
                try:
                    return request()
                except Exception:
                    self._ready = False
            create_collection(self._client, self._collection)
            self._ready = True
            return request()
        except Unavailable:
            raise
        except Exception as error:  # the client's REST, gRPC and local modes share no error class
            cause = getattr(error, "status_code", None) or type(error).__name__
            raise Unavailable(
                f"Qdrant failed ({cause}). Check its URL and key, and that the cluster is running."
            ) from error


def _id(brain: str, *parts: object) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\x1f".join(map(str, (brain, *parts)))))


def _point_id(place: str) -> str | None:
    """None for the start, and for a place that another kind of index gave."""
    return place if place.count("-") == 4 else None


def _number(brain: str, term: str) -> int:
    return int(term_hash(brain, term)[:8], 16)  # sparse indices have 32 bits


def _is(key: str, value: str | int) -> models.FieldCondition:
    return models.FieldCondition(key=key, match=models.MatchValue(value=value))


def _any(key: str, values: list[str]) -> models.FieldCondition:
    return models.FieldCondition(key=key, match=models.MatchAny(any=values))


def _within(brain: str, *conditions: models.Condition) -> models.Filter:
    return models.Filter(must=[_is("brain", brain), *conditions])


def _sparse(values: Mapping[int, float]) -> models.SparseVector:
    indices = sorted(values)
    return models.SparseVector(indices=indices, values=[values[index] for index in indices])


def _words_point(brain: str, words: Words) -> models.PointStruct:
    counts = Counter(_number(brain, term) for term in words.terms)
    damping = 1.2 * math.sqrt(max(len(words.terms), 1) / TYPICAL_LENGTH)
    payload = {"brain": brain, "kind": "words", "terms": sorted(counts), "length": len(words.terms)}
    counts.update(_number(brain, hint) for hint in words.hints)
    return models.PointStruct(
        id=_id(brain, words.place.source, words.place.start),
        vector={SPARSE: _sparse({term: count / (count + damping) for term, count in counts.items()})},
        payload=payload | words.place._asdict() | ({"day": words.day.toordinal()} if words.day else {}),
    )


def _meaning_point(brain: str, space: str, meaning: Meaning) -> models.PointStruct:
    size = len(meaning.vector)
    payload = {"brain": brain, "kind": "meaning", "space": space, "key": meaning.key, "size": size}
    return models.PointStruct(
        id=_id(brain, meaning.key),
        vector={dense_name(size): padded(meaning.vector)},
        payload=payload | meaning.place._asdict() | {"tokens": base64.b64encode(meaning.tokens).decode()},
    )


def _place(point: models.Record | models.ScoredPoint) -> Place:
    return Place(*((point.payload or {})[field] for field in Place._fields))


def _meaning(point: models.Record | models.ScoredPoint) -> Meaning:
    assert point.payload
    assert isinstance(point.vector, dict)
    size = point.payload["size"]
    vector = np.array(point.vector[dense_name(size)], np.float32)[:size]
    return Meaning(point.payload["key"], _place(point), vector, base64.b64decode(point.payload["tokens"]))


def dense_name(size: int) -> str:
    return f"dense{_slot(size)}"


def padded(vector: Vectors) -> list[float]:
    """Zeros leave every dot product as it was."""
    return [*vector.tolist(), *[0.0] * (_slot(len(vector)) - len(vector))]


def create_collection(client: QdrantClient, name: str) -> None:
    """Makes whatever is missing, so it also finishes what a killed process began."""
    if not client.collection_exists(name):
        dense = {dense_name(n): models.VectorParams(size=n, distance=models.Distance.DOT) for n in SIZES}
        try:
            client.create_collection(name, dense, {SPARSE: models.SparseVectorParams()})
        except Exception:
            if not client.collection_exists(name):  # otherwise another process got there first
                raise
    declared = client.get_collection(name).payload_schema
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Payload indexes have no effect")  # in local mode
        for field, schema in PAYLOAD_INDEXES.items():
            if field not in declared:
                client.create_payload_index(name, field, schema, wait=True)


def _slot(size: int) -> int:
    if size > SIZES[-1]:
        raise Unavailable(f"The index holds vectors of up to {SIZES[-1]} numbers. Choose a smaller embedder.")
    return next(slot for slot in SIZES if slot >= size)


def connect(location: str, api_key: str | None) -> QdrantClient:
    if "://" in location:
        return QdrantClient(url=location, api_key=api_key, timeout=TIMEOUT_SECONDS, check_compatibility=False)
    try:
        client = QdrantClient(path=location, force_disable_check_same_thread=True)
    except RuntimeError:
        raise FarleyError(
            f"Another process is using the Qdrant folder {location}. Stop it, or use a Qdrant server."
        ) from None
    atexit.register(client.close)  # its own finaliser runs too late, and fails noisily
    return client
