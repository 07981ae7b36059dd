"""Whether the upkeep works, going by its heartbeats, as data and in words."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel

from core.brain import Brain
from core.errors import FarleyError
from core.language.voice import Voice, voice
from core.memory.heartbeats import LAPSE, OVERDUE, Beat, Lapse, PhaseResult, Pulse, pulse
from core.memory.records import Task
from core.ports.queue import Queue
from core.signals import Work

PATIENCE = timedelta(hours=20)  # before an alert on a job that fails, or does nothing while work waits
LOOKED_AT = 100  # sources with steps pending
BY_HAND = timedelta(days=3)  # between nights, where only `farley dream` runs them


class Trouble(NamedTuple):
    """A problem with the upkeep, in words for the owner."""

    key: str  # the same for as long as it lasts
    text: str


class Depth(BaseModel):
    queue: str
    waiting: int | None = None  # None when the queue can't be asked
    dead: int | None = None


class Status(BaseModel):
    loops: dict[Work, Pulse]
    queues: list[Depth]
    spent: float  # today, in dollars
    troubles: list[str]


def _pulses(brain: Brain) -> dict[Work, Pulse]:
    return {loop: pulse(brain.memory, loop) for loop in get_args(Work)}


def diagnose(brain: Brain, now: datetime, say: Voice) -> list[Trouble]:
    """Returns the troubles that have lasted long enough to be worth an alert."""
    return _diagnosis(brain, _pulses(brain), now, say, PATIENCE)


def _diagnosis(
    brain: Brain, pulses: Mapping[Work, Pulse], now: datetime, say: Voice, patience: timedelta
) -> list[Trouble]:
    """Finds the jobs that are stuck or have failed for `patience`, and the loops that have stopped.

    Jobs that fail for one cause are one trouble, and so are loops that stopped together.
    """
    jobs = [job for one in pulses.values() for job in one.jobs.values()]
    found, failing = [], dict[str, list[Beat]]()
    for job in jobs:
        if job.failing_since and job.ran - job.failing_since >= patience:
            failing.setdefault(job.error, []).append(job)
        elif job.stuck_since and job.ran - job.stuck_since >= PATIENCE + timedelta(hours=3):
            text = say("job_stuck", job=job.phase, count=job.left, date=_day(brain, say, job.stuck_since))
            found.append(Trouble(f"stuck {job.phase} {job.stuck_since}", text))
    for error, same in failing.items():
        first = min(job.failing_since or now for job in same)
        names = say.listed(dict.fromkeys(job.phase for job in same))
        text = say("job_failing", job=names, date=_day(brain, say, first), error=error)
        found.append(Trouble(f"failing {first}", text))
    if (lapse := brain.memory.state(Lapse, LAPSE)).since:  # waiting would mend nothing
        found.append(Trouble(f"lapsed {lapse.since}", lapse.cause))
    if brain.is_owners and (stopped := _stopped(pulses, now)):  # any other brain rests
        loops, last = say.listed(say(f"loop_{loop}") for loop in stopped), max(stopped.values())
        line = "loop_stopped" if _is_scheduled(pulses) else "missed_by_hand"
        text = say(line, loops=loops, date=_day(brain, say, last))
        found.append(Trouble(f"stopped {last}", text))
    return found


def _is_scheduled(pulses: Mapping[Work, Pulse]) -> bool:
    """Whether a schedule has ever run. Otherwise only `farley dream` does the upkeep."""
    return any(one.ran for loop, one in pulses.items() if loop != "night")


def _stopped(pulses: Mapping[Work, Pulse], now: datetime) -> dict[Work, datetime]:
    """Returns the loops that are overdue, with when each last ran.

    The time for which a laptop slept doesn't count, once it is awake again.
    """
    daytime = {loop: one for loop, one in pulses.items() if loop != "night" and one.since and one.ran}
    running = [one for loop, one in daytime.items() if one.ran and now - one.ran <= OVERDUE[loop]]
    awake = min((one.since for one in running if one.since), default=None)
    limits: Mapping[Work, timedelta] = OVERDUE if daytime else {"night": BY_HAND}
    return {
        loop: last
        for loop, limit in limits.items()
        if (last := pulses[loop].ran or awake) and now - max(last, awake or last) > limit
    }


def troubles(brain: Brain, now: datetime) -> list[str]:
    """Describes every failure on record, however new. It tries no model, and so is quick."""
    return _on_record(brain, _pulses(brain), now, voice(), [])


def _on_record(
    brain: Brain, pulses: Mapping[Work, Pulse], now: datetime, say: Voice, known: Sequence[str]
) -> list[str]:
    """Lists the `known` troubles, then failing jobs, then any other causes of unfinished notes."""
    found = [*known, *(one.text for one in _diagnosis(brain, pulses, now, say, timedelta()))]
    tasks = islice(brain.memory.every(Task), LOOKED_AT)
    causes = Counter(task.error for task in tasks if task.failures and "fetch" not in task.steps)
    untold = (cause for cause in causes if not any(cause in text for text in found))
    return [*found, *(say("steps_failing", count=causes[cause], error=cause) for cause in untold)]


def _failing_now(brain: Brain, say: Voice) -> Iterator[str]:
    """Tries the index, the embedder and the reranker, and describes each that fails.

    The language model costs too much to try on every look.
    """
    trials: dict[str, Callable[[], object]] = {
        "index": lambda: brain.index.counts(brain.id, []),
        "embedder": lambda: brain.embedder and brain.embedder.embed(["Hello"]),
        "reranker": lambda: brain.reranker and brain.reranker.relevance("Hello?", ["Hello"]),
    }
    for part, trial in trials.items():
        try:
            trial()
        except FarleyError as error:
            yield say(f"{part}_failing", error=error)


def status(
    brain: Brain, now: datetime, queues: Mapping[str, Queue], say: Voice | None = None, trying: bool = True
) -> Status:
    """Reports on the loops, queues, spending and troubles. `trying` also tests the index and models.

    Only the owner sees the queues, since their counts would tell a guest when others write.
    """
    from core.capture.spending import spent  # a prompt hook reads this module, and has no time for that one

    say, pulses = say or voice(), _pulses(brain)
    depths = [_depth(name, queue) for name, queue in queues.items() if brain.is_owners]
    dead = sum(one.dead or 0 for one in depths)
    return Status(
        loops=pulses,
        queues=depths,
        spent=spent(brain, now.astimezone(brain.zone).date()),
        troubles=_on_record(brain, pulses, now, say, list(_failing_now(brain, say) if trying else ()))
        + [say("dead_letters", count=dead)] * bool(dead)
        + [say("queues_failing")] * any(one.waiting is None for one in depths),
    )


def next_step(brain: Brain, status: Status, say: Voice) -> str:
    """Says what to do about a status: where to take its troubles, or how to start the upkeep. Or nothing."""
    if status.troubles:
        return where_to_turn(brain, say)
    return say("not_scheduled") if brain.is_owners and not _is_scheduled(status.loops) else ""


def where_to_turn(brain: Brain, say: Voice) -> str:
    """Says what to do first about any trouble. Only the owner can run a command."""
    return say("ask_the_doctor" if brain.is_owners else "ask_the_owner")


def _depth(name: str, queue: Queue) -> Depth:
    try:
        return Depth(queue=name, waiting=queue.depth(), dead=queue.dead_count())
    except FarleyError:
        return Depth(queue=name)


def _day(brain: Brain, say: Voice, moment: datetime) -> str:
    return say.date(moment.astimezone(brain.zone).date())


def status_lines(status: Status, zone: ZoneInfo, say: Voice) -> list[str]:
    lines = [_loop_line(say(f"loop_{loop}"), pulse, zone, say) for loop, pulse in status.loops.items()]
    for one in status.queues:
        line = "queue_unknown" if one.waiting is None else "queue_depth"
        lines.append(say(line, queue=say(f"queue_{one.queue}"), waiting=one.waiting, dead=one.dead))
    return [*lines, say("spent_today", amount=status.spent)]


def night_lines(phases: Sequence[PhaseResult], say: Voice) -> list[str]:
    """Describes what a night did, left and failed at. A phase with nothing to tell has no line."""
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
