"""The record of when each upkeep loop last ran, and how each of its jobs went."""

from datetime import datetime, timedelta

from pydantic import AwareDatetime

from core.memory.repository import Memory
from core.signals import Work
from core.values import Frozen

LAPSE = "lapsed-connection"  # a state

# The silence after which a loop counts as stopped.
OVERDUE: dict[Work, timedelta] = {
    "tick": timedelta(hours=1),
    "enrich": timedelta(hours=4),
    "night": timedelta(hours=28),
}


class PhaseResult(Frozen):
    phase: str
    done: int = 0
    left: int = 0
    error: str = ""


class Beat(PhaseResult):
    """A job's latest run."""

    ran: AwareDatetime
    worked: AwareDatetime | None = None
    failing_since: AwareDatetime | None = None
    stuck_since: AwareDatetime | None = None


class Pulse(Frozen):
    """One loop, with each of its jobs."""

    since: AwareDatetime | None = None  # without a break; a laptop that sleeps begins anew
    ran: AwareDatetime | None = None  # to its end
    worked: AwareDatetime | None = None  # with no job failing
    jobs: dict[str, Beat] = {}


class Lapse(Frozen):
    """A connected account that can't be read until its owner signs in again."""

    since: AwareDatetime | None = None
    cause: str = ""


def heartbeat_name(loop: Work) -> str:
    """The name of the state that holds a loop's Pulse."""
    return f"heartbeat-{loop}"


def pulse(memory: Memory, loop: Work) -> Pulse:
    """Reads the record of a loop's latest run."""
    return memory.state(Pulse, heartbeat_name(loop))


def beat(memory: Memory, loop: Work, results: list[PhaseResult], now: datetime) -> None:
    """Records that a loop has just run, and how each of its jobs went."""
    old = pulse(memory, loop)
    unbroken = old.ran is not None and now - old.ran <= OVERDUE[loop]
    new = Pulse(
        since=old.since if unbroken else now,
        ran=now,
        worked=old.worked if any(result.error for result in results) else now,
        jobs={result.phase: _beat(result, old.jobs.get(result.phase), now) for result in results},
    )
    memory.set_state(heartbeat_name(loop), new)


def _beat(result: PhaseResult, last: Beat | None, now: datetime) -> Beat:
    last = last or Beat(phase=result.phase, ran=now)
    idles = result.left and not result.done
    return Beat(
        **result.model_dump(),
        ran=now,
        worked=last.worked if result.error else now,
        failing_since=(last.failing_since or now) if result.error else None,
        stuck_since=(last.stuck_since or now) if idles else None,
    )
