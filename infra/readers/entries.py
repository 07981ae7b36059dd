"""The entries of an export in JSON, read one by one, so that a damaged one costs only itself."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from core.capture.provenance import YEARS

Read = TypeVar("Read")

# What a missing field, or a value of the wrong kind, leads to.
_DAMAGE = (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError, RecursionError)


@dataclass(slots=True)
class Sieve:
    damaged: int = 0

    def each(self, entries: Any, read: Callable[[Any], Read | None]) -> list[Read]:
        """`read` gives None for an entry that is sound and of no interest."""
        if not isinstance(entries, list):
            self.damaged += entries is not None
            return []
        found = []
        for entry in entries:
            try:
                found.append(read(entry))
            except _DAMAGE:
                self.damaged += 1
        return [one for one in found if one is not None]

    @property
    def repairs(self) -> list[str]:
        return [f"Left out the entries that are damaged ({self.damaged})."] if self.damaged else []


def plausible(moment: datetime) -> datetime:
    """At either end of the calendar, a time can't be moved into another zone."""
    if moment.year not in YEARS:
        raise ValueError(moment)
    return moment
