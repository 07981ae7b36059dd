"""The pages that a model's reading of a source may leave with no fact, noted before it can.

A page is a name, and a name can be the secret. If the reading is cut short, the next one finds these pages
here, and so does forgetting. The note holds only ids.
"""

from collections.abc import Collection

from core.memory.records import State
from core.memory.repository import Memory
from core.values import Frozen


class _Doubted(Frozen):
    pages: frozenset[str] = frozenset()


def pages_in_doubt(memory: Memory, *sources: str) -> frozenset[str]:
    stored = memory.get_many(State, map(_name, sources)).values()
    return frozenset(id for one in stored for id in _Doubted.model_validate(one.value).pages)


def put_in_doubt(memory: Memory, source: str, pages: Collection[str]) -> None:
    if pages:
        memory.set_state(_name(source), _Doubted(pages=pages_in_doubt(memory, source).union(pages)))


def clear_doubts(memory: Memory, source: str) -> None:
    memory.delete(State, _name(source))


def _name(source: str) -> str:
    return f"in-doubt-{source}"
