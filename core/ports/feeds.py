"""Places that are read again and again: a mail folder, a calendar, a Google account, a coding agent's log."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from core.errors import BadInput
from core.ports.documents import Document


@dataclass(frozen=True, slots=True)
class Arrival:
    """A file that has come to a feed which only grows."""

    position: str  # from which the feed goes on once this is kept
    read: Callable[[], bytes]  # empty if it has gone meanwhile. Raises TooLarge or Unavailable


@dataclass(frozen=True, slots=True)
class Arrivals:
    files: Sequence[Arrival]  # oldest first


@dataclass(frozen=True, slots=True)
class Listing:
    """All that a calendar holds now. An event that was ahead and isn't among these is off."""

    events: Sequence[Document]
    whole: bool = True  # False when some of it couldn't be read, so that an absence proves nothing
    position: str = ""  # from which the feed goes on once all of this is kept


@dataclass(frozen=True, slots=True)
class Batch:
    documents: Sequence[Document]
    position: str  # from which the feed goes on once these are kept
    left: int = 0  # about how many more there are


@dataclass(frozen=True, slots=True)
class Changes:
    """What an account has that is new, fetched a batch at a time as it is asked for."""

    batches: Iterator[Batch]


class Lapsed(BadInput):
    """The owner must sign in again, and until then no try will work."""


class Feed(Protocol):
    """Failures are BadInput, or Unavailable where a later try may work. Neither holds a secret."""

    @property
    def id(self) -> str:
        """A fingerprint of its address."""

    @property
    def name(self) -> str:
        """Safe to show and to log."""

    def check(self) -> str:
        """Reaches it, changes nothing, and says what it holds."""

    def open(self, position: str, now: datetime) -> AbstractContextManager[Arrivals | Listing | Changes]:
        """`position` is that of the last arrival that was kept, and empty at first."""


@dataclass(frozen=True, slots=True)
class Remark:
    """What the person or the agent said in one turn, with any secret blanked."""

    by_user: bool
    at: datetime
    text: str


@dataclass(frozen=True, slots=True)
class Transcript:
    agent: str  # such as "Claude Code"
    session: str
    project: str  # the name of the folder that it worked in
    remarks: tuple[Remark, ...]


@dataclass(frozen=True, slots=True)
class AgentLog:
    path: str
    changed: datetime
    read: Callable[[], Transcript]  # raises BadInput
