"""Looking up pages by name, where those that share a name are loaded only on demand."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from core.memory.records import Page


class Namesakes(Mapping[str, list[Page]]):
    """Maps each folded name to its pages, and loads those of a shared name only when asked.

    A text that names Ana Ruiz also holds "Ana", but seldom needs all the other Anas.
    """

    def __init__(self, ids: dict[str, list[str]], load: Callable[[Iterable[str]], dict[str, Page]]) -> None:
        self._ids, self._load = ids, load
        self._pages = load(group[0] for group in ids.values() if len(group) == 1)

    def __getitem__(self, handle: str) -> list[Page]:
        self._pages |= self._load(id for id in self._ids[handle] if id not in self._pages)
        return [self._pages[id] for id in self._ids[handle] if id in self._pages]

    def __contains__(self, handle: object) -> bool:
        return handle in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)
