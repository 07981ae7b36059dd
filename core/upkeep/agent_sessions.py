"""What is kept between the calls of one agent's session. It is ids and positions, and never words."""

from datetime import date, datetime, timedelta

from core.memory.records import State, derived_id
from core.memory.repository import Memory
from core.values import Frozen

LIFE = timedelta(days=30)

_PREFIX = "session-"


class Progress(Frozen):
    day: date = date.min  # when it was last written
    shown: list[str] = []  # the facts that hints have given
    position: tuple[int, int, str] | None = None  # how far `delta` has got
    changed: str = ""  # when the log had last changed, as the harvest saw it
    remarks: int = 0  # of the log, that the harvest has read


class SessionNote:
    """A small stored record for one agent's session, which is dropped after a month unused."""

    def __init__(self, memory: Memory, *name: str) -> None:
        self._memory, self._name = memory, _PREFIX + derived_id(*name)

    def read(self) -> Progress:
        return self._memory.state(Progress, self._name)

    def write(self, now: datetime, progress: Progress) -> None:
        self._memory.set_state(self._name, progress.but(day=now.date()))


def drop_idle_sessions(memory: Memory, now: datetime) -> None:
    last = (now - LIFE - timedelta(days=1)).date()
    for note in memory.starting_with(State, _PREFIX):
        if Progress(**note.value).day < last:
            memory.delete(State, note.id)
