"""Running calls side by side, so that their waits for a network overlap."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

AT_ONCE = 32


def side_by_side(calls: Sequence[Callable[[], T]]) -> list[T]:
    """Gives the results in order, once all the calls have ended. Each keeps the request's deadline."""
    if len(calls) < 2:
        return [call() for call in calls]
    # A pool of its own, since a call may run others side by side and would wait on a shared one for ever.
    with ThreadPoolExecutor(min(len(calls), AT_ONCE)) as threads:
        running = [threads.submit(copy_context().run, call) for call in calls]
    return [one.result() for one in running]
