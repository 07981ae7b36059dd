"""What is kept between the calls of one agent's session. It is ids and positions, and never words."""

from datetime import datetime, timedelta
from typing import Any

from core.memory.records import State, derived_id
from core.memory.repository import Memory

LIFE = timedelta(days=30)

_PREFIX = "session-"


class SessionNote:
    def __init__(self, memory: Memory, *name: str) -> None:
        self._memory, self._name = memory.whole, _PREFIX + derived_id(*name)

    def read(self) -> dict[str, Any]:
        return self._memory.state(self._name)

    def write(self, now: datetime, **values: object) -> None:
        self._memory.set_state(self._name, {**values, "day": now.date().isoformat()})


def drop_idle_sessions(memory: Memory, now: datetime) -> None:
    last = (now - LIFE - timedelta(days=1)).date().isoformat()
    for note in memory.starting_with(State, _PREFIX):
        if note.value["day"] < last:
            memory.delete(State, note.id)
