"""Running a loop's jobs one after another, so that one which fails doesn't stop the rest."""

from collections.abc import Callable

from core.capture.spending import OverBudget
from core.errors import FarleyError, report
from core.memory.heartbeats import PhaseResult

Counts = tuple[int, int]  # how much was done, and how much is left
Job = Callable[[], Counts]


def attempt(name: str, job: Job) -> PhaseResult:
    """Runs a job, and returns its counts or its error as a result. A spent budget is no error."""
    try:
        done, left = job()
    except OverBudget:
        return PhaseResult(phase=name, left=1)
    except Exception as error:
        report(error)
        unexpected = f"It ran into a fault in Farley ({type(error).__name__}), which the log describes."
        return PhaseResult(phase=name, error=str(error) if isinstance(error, FarleyError) else unexpected)
    return PhaseResult(phase=name, done=done, left=left)
