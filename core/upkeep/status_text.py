"""The upkeep's health in words."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from core.language.voice import Voice
from core.upkeep.health import PhaseResult, Pulse, Status


def status_lines(status: Status, zone: ZoneInfo, say: Voice) -> list[str]:
    lines = [_loop_line(say(f"loop_{loop}"), pulse, zone, say) for loop, pulse in status.loops.items()]
    for one in status.queues:
        line = "queue_unknown" if one.waiting is None else "queue_depth"
        lines.append(say(line, queue=say(f"queue_{one.queue}"), waiting=one.waiting, dead=one.dead))
    return [*lines, say("spent_today", amount=status.spent)]


def night_lines(phases: Sequence[PhaseResult], say: Voice) -> list[str]:
    """What a night did, left and failed at. A phase with nothing to tell has no line."""
    lines: list[str] = []
    for one in phases:
        work = say(f"phase_{one.phase}")
        done = f"night_{one.phase}" if say.line(f"night_{one.phase}") else f"dream_{one.phase}"
        lines += [say(done, count=one.done)] if one.done else []
        lines += [say("dream_left", work=work, count=one.left)] if one.left else []
        lines += [say("dream_failed", work=work, error=one.error)] if one.error else []
    failed = any(one.error for one in phases)
    return [*lines, say("dream_partly" if failed else "dream_over" if lines else "dream_idle")]


def _loop_line(name: str, pulse: Pulse, zone: ZoneInfo, say: Voice) -> str:
    name = name[:1].upper() + name[1:]
    if pulse.ran is None:
        return say("loop_never", loop=name)
    counts = [
        say("job_failed" if job.error else "job_left" if job.left else "job_done", **job.model_dump())
        for job in pulse.jobs.values()
        if job.error or job.done or job.left
    ]
    return say(
        "loop_ran", loop=name, at=_moment(pulse.ran, zone, say), counts="; ".join(counts) or say("no_work")
    )


def _moment(at: datetime, zone: ZoneInfo, say: Voice) -> str:
    local = at.astimezone(zone)
    return f"{say.date(local.date())} {local:%H:%M}"
