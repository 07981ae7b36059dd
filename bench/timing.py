"""Timing work, and printing a figure beside its baseline."""

import time
from collections.abc import Callable, Iterable
from typing import Any


def timings(work: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    """In milliseconds, sorted."""
    taken = []
    for one in inputs:
        start = time.perf_counter()
        work(one)
        taken.append(1000 * (time.perf_counter() - start))
    return sorted(taken)


def percentile(taken: list[float], share: float) -> float:
    return taken[min(len(taken) - 1, int(share * len(taken)))]


def report(what: str, ours: float, bare: float | None = None) -> None:
    print(f"{what:<52}{ours:>9.1f}{'' if bare is None else f'{bare:>9.1f}'}", flush=True)
