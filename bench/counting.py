"""Counting requests, items and waits at the Store's and the Index's ports."""

import time
from collections import Counter
from collections.abc import Callable, Sequence, Sized
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from infra.threads import side_by_side

T = TypeVar("T")


class Counted:
    """Stands in for an adapter. `tally` gains "<name> requests", "<name> read" and "<name> written"."""

    def __init__(self, adapter: object, name: str, tally: Counter[str]) -> None:
        self._adapter, self._name, self._tally = adapter, name, tally

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        return [call() for call in calls]

    def __getattr__(self, method: str) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            result = getattr(self._adapter, method)(*arguments, **options)
            self._tally[f"{self._name} requests"] += 1
            if method in ("commit", "put_words", "put_meanings"):
                self._tally[f"{self._name} written"] += len(arguments[-1])
            elif isinstance(result, Sized) and not isinstance(result, str):
                self._tally[f"{self._name} read"] += len(result)
            return result

        return call


class Distant:
    """A Store across a network: each request takes `delay` seconds longer, and calls run side by side.

    `waits` is the longest chain of requests in which each began after the one before had ended.
    """

    def __init__(self, store: object, delay: float) -> None:
        self._store, self._delay = store, delay
        self._waits = ContextVar("waits", default=0)

    @property
    def waits(self) -> int:
        return self._waits.get()

    def together(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        def counted(call: Callable[[], T]) -> tuple[T, int]:
            return call(), self.waits

        ended = self.run([partial(counted, call) for call in calls])
        self._waits.set(max((waits for _, waits in ended), default=self.waits))
        return [result for result, _ in ended]

    def run(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        return side_by_side(calls)

    def __getattr__(self, method: str) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            time.sleep(self._delay)
            self._waits.set(self.waits + 1)
            return getattr(self._store, method)(*arguments, **options)

        return call
