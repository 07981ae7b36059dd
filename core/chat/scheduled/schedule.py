"""Turning a tick of the clock into a job for each brain that has work due."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from core.agents.authorizations import RECORDS
from core.chat.access.admission import Code
from core.chat.access.passes import PASSES
from core.chat.phone.calls import Call, Socket
from core.memory.directory import Directory
from core.ports.queue import Queue
from core.signals import Upkeep, Work, encode

AT_ONCE = 10  # jobs being queued


def schedule(directory: Directory, queue: Queue, work: Work, now: datetime) -> int:
    """Queues a job of upkeep for each brain that has this work due, and returns their number.

    A tick that is delivered twice within the minute counts once. The night also clears expired calls,
    codes and passes.
    """
    if not directory.timetable.is_complete:
        directory.timetable.complete(directory.holders(), now)

    def send(brain: str, holder: str) -> None:
        body = encode(Upkeep(brain=brain, holder=holder, work=work, at=now, queued=datetime.now(UTC)))
        group = f"{'tick' if work == 'tick' else 'upkeep'}:{brain}"  # a reminder never waits for the night
        queue.send(body, group=group, key=f"{work}:{brain}:{now.astimezone(UTC):%F %R}")

    brains = dict(directory.timetable.due(work, now))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(send, brains, brains.values()))
    if work == "night":
        for kind in (Call, Socket, Code, *PASSES, *RECORDS):
            directory.sweep(kind, now)
    return len(brains)
