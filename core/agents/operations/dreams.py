"""Running the night's upkeep on request."""

from datetime import datetime

from pydantic import BaseModel

from core.agents.operations.definition import operation
from core.brain import Brain
from core.memory.heartbeats import PhaseResult
from core.upkeep.night.routine import run_night


class Nothing(BaseModel):
    pass


class Night(BaseModel):
    phases: list[PhaseResult]


@operation(Nothing, writes=True)
def dream(brain: Brain, request: Nothing, now: datetime) -> Night:
    """Runs the night's upkeep: erases what was forgotten a week ago, and catches up on pending work."""
    return Night(phases=run_night(brain, now))
