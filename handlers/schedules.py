"""The Lambda function that EventBridge Scheduler calls. It only queues the work."""

from datetime import UTC, datetime
from typing import Any

from pydantic import AwareDatetime, BaseModel

from core.chat.scheduled.schedule import schedule
from core.signals import Work
from handlers.runtime import Event, entry_point, wired


class Tick(BaseModel):
    work: Work
    at: AwareDatetime | None = None


@entry_point
def handler(event: Event, context: Any) -> Event:
    farley, tick = wired(), Tick.model_validate(event)
    now = (tick.at or datetime.now(UTC)).astimezone(farley.settings.zone)
    return {"brains": schedule(farley.directory, farley.jobs, tick.work, now)}
