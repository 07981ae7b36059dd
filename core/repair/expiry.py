"""Taking words out of every answer because their time is up."""

from datetime import datetime

from core.brain import Brain
from core.memory.records import Repair, derived_id

EXPIRED = 50  # sources that are looked for at a time


def expire_due(brain: Brain, now: datetime) -> None:
    """Hides every source whose time is up.

    It runs before anything is answered. With nothing due it costs one look-up, and no import.
    """
    while due := brain.memory.expired(now, EXPIRED):
        from core.repair.forgetting import whole
        from core.repair.retraction import retract

        for source in due:
            name = derived_id(brain.id, "expired", source.id, source.version)
            retract(brain, Repair(id=name, kind="expire", at=now, spans=(whole(source),)))
