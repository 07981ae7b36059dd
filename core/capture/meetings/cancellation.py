"""Calling off the events that have left their calendar."""

from datetime import datetime
from functools import partial

from core.brain import Brain
from core.capture.saving import queue_steps
from core.capture.steps import QUICK_STEPS
from core.memory.change import retrying

_GONE = "\n\nCancelled: it is no longer in the calendar."


def call_off(brain: Brain, origins: set[str], now: datetime) -> list[str]:
    """Marks the events with these origins as cancelled. Returns the sources to read again.

    What is past is left alone, since it may only have dropped out of a feed's range.
    """
    return [id for origin in origins if (id := retrying(partial(_cancel, brain, origin, now)))]


def _cancel(brain: Brain, origin: str, now: datetime) -> str:
    old = brain.memory.read_from(origin)
    if not (old and old.live) or old.cancelled:
        return ""
    if not (old.series.last >= now.date() if old.series else old.ends and old.said > now):
        return ""
    # Without its fingerprint, the event counts as changed if it comes back.
    new = old.but(text=old.text + _GONE, cancelled=True, awaited=False, content="")
    queue_steps(brain, brain.memory.change().replace(old, new), old.id, QUICK_STEPS).commit()
    return old.id
