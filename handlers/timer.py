"""The schedules on a laptop. They go by the wall clock, so they catch up when it wakes."""

import threading
from datetime import datetime, time, timedelta

from core.chat.scheduled.schedule import schedule
from core.errors import report
from core.memory.heartbeats import pulse
from core.signals import Work
from infra.wiring import Farley

PAUSE = 10  # seconds
EVERY: dict[Work, timedelta] = {"tick": timedelta(minutes=1), "enrich": timedelta(hours=1)}
NIGHT = time(4, 30)


def keep_time(farley: Farley, stop: threading.Event) -> None:
    last: dict[Work, datetime] = {}
    while not stop.wait(PAUSE):
        try:
            queue_next(farley, last, datetime.now(farley.brain().zone))
        except Exception as error:
            report(error)


def queue_next(farley: Farley, last: dict[Work, datetime], now: datetime) -> Work | None:
    """One kind at a time and the tick first, so that after a sleep no loop takes another for stopped."""
    due = [work for work, gap in EVERY.items() if work not in last or abs(now - last[work]) >= gap]
    night = datetime.combine(now.date() - timedelta(days=now.time() < NIGHT), NIGHT, now.tzinfo)
    ran = last.get("night") or pulse(farley.brain().memory, "night").ran
    if ran is None or ran < night:
        due.append("night")
    for work in due[:1]:
        # The one worker for slow jobs may be busy for hours, and a tick is quick.
        schedule(farley.directory, farley.signals if work == "tick" else farley.jobs, work, now)
        last[work] = now
    return next(iter(due), None)
