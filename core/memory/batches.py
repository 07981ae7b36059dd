"""Editing many records in few commits."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from core.errors import Conflict, TooLarge
from core.memory.change import Change, retrying
from core.memory.records import Page, Record
from core.memory.repository import Memory
from core.ports.storage import MAX_WRITES

R = TypeVar("R", bound=Record)

FULL = MAX_WRITES * 3 // 4  # writes; the rest of a commit is room for one more record


def update_all(
    memory: Memory,
    kind: type[R],
    ids: Iterable[str],
    edit: Callable[[R], R | None],
    along: Callable[[Change, R], object] = lambda *_: None,
) -> dict[str, R]:
    """Applies the edit to each record as it stands, and gives those that remain. None deletes one.

    `along` adds to each record's commit. The records of a commit that fails, by a
    race or by its size, are done again one by one.
    """
    edited: dict[str, R | None] = {}

    def stage(change: Change, old: R, new: R | None) -> Change:
        edited[old.id] = new
        if new != old:
            change = change.replace(old, new) if new else change.remove(old)
        along(change, old)
        return change

    def alone(id: str) -> None:
        edited[id] = None
        if old := memory.get(kind, id):
            stage(memory.change(), old, edit(old)).commit()

    def commit(change: Change, batch: dict[str, str]) -> None:
        try:
            change.commit()
        except (Conflict, TooLarge):
            for id in batch.values():
                retrying(partial(alone, id))

    change, batch = memory.change(), dict[str, str]()
    for old in memory.get_many(kind, ids).values():
        new = edit(old)
        # An edit chooses among the slugs that are free in the Store, so it must see those of this batch.
        if (is_taken := _label(new or old) in batch) or len(change) >= FULL:
            commit(change, batch)
            change, batch, new = memory.change(), {}, edit(old) if is_taken else new
        batch[_label(new or old)] = old.id
        stage(change, old, new)
    commit(change, batch)
    return {id: record for id, record in edited.items() if record}


def _label(record: Record) -> str:
    return record.slug if isinstance(record, Page) else record.id
