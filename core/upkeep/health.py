"""Heartbeats, and what they say about whether the upkeep works."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple, get_args

from pydantic import AwareDatetime, BaseModel

from core.brain import Brain
from core.errors import FarleyError
from core.language.voice import Voice, voice
from core.memory.records import Task
from core.ports.queue import Queue
from core.signals import Work

# The silence after which a loop counts as stopped.
OVERDUE: dict[Work, timedelta] = {
    "tick": timedelta(hours=1),
    "enrich": timedelta(hours=4),
    "night": timedelta(hours=28),
}
PATIENCE = timedelta(hours=20)  # before an alert on a job that fails, or does nothing while work waits
LOOKED_AT = 100  # sources with steps pending
BY_HAND = timedelta(days=3)  # between nights, where only `farley dream` runs them


class PhaseResult(BaseModel):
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


class Pulse(BaseModel):
    """One loop, with each of its jobs."""

    since: AwareDatetime | None = None  # without a break; a laptop that sleeps begins anew
    ran: AwareDatetime | None = None  # to its end
    worked: AwareDatetime | None = None  # with no job failing
    jobs: dict[str, Beat] = {}


class Trouble(NamedTuple):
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


def pulse(brain: Brain, loop: Work) -> Pulse:
    return Pulse.model_validate(brain.memory.state(f"heartbeat-{loop}"))


def beat(brain: Brain, loop: Work, results: list[PhaseResult], now: datetime) -> None:
    old = pulse(brain, loop)
    unbroken = old.ran is not None and now - old.ran <= OVERDUE[loop]
    new = Pulse(
        since=old.since if unbroken else now,
        ran=now,
        worked=old.worked if any(result.error for result in results) else now,
        jobs={result.phase: _beat(result, old.jobs.get(result.phase), now) for result in results},
    )
    brain.memory.set_state(f"heartbeat-{loop}", new.model_dump(mode="json", exclude_defaults=True))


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


def _pulses(brain: Brain) -> dict[Work, Pulse]:
    return {loop: pulse(brain, loop) for loop in get_args(Work)}


def diagnose(brain: Brain, now: datetime, say: Voice) -> list[Trouble]:
    """What has lasted long enough to be worth a message that nobody asked for."""
    return _diagnosis(brain, _pulses(brain), now, say, PATIENCE)


def _diagnosis(
    brain: Brain, pulses: Mapping[Work, Pulse], now: datetime, say: Voice, patience: timedelta
) -> list[Trouble]:
    """Jobs that fail for one cause are one trouble, and so are loops that stopped together."""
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
    if stopped := _stopped(pulses, now):
        loops, last = say.listed(say(f"loop_{loop}") for loop in stopped), max(stopped.values())
        text = say("loop_stopped", loops=loops, date=_day(brain, say, last))
        found.append(Trouble(f"stopped {last}", text))
    return found


def _stopped(pulses: Mapping[Work, Pulse], now: datetime) -> dict[Work, datetime]:
    """With when each last ran. The time for which a laptop slept doesn't count, once it is awake again."""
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
    """Every failure that is on record, however new. It tries no model, and so is quick."""
    return _on_record(brain, _pulses(brain), now, voice(), [])


def _on_record(
    brain: Brain, pulses: Mapping[Work, Pulse], now: datetime, say: Voice, known: Sequence[str]
) -> list[str]:
    """The `known` troubles, then failing jobs, then the unfinished notes whose cause none of those gives."""
    found = [*known, *(one.text for one in _diagnosis(brain, pulses, now, say, timedelta()))]
    tasks = islice(brain.memory.every(Task), LOOKED_AT)
    causes = Counter(task.error for task in tasks if task.failures and "fetch" not in task.steps)
    untold = (cause for cause in causes if not any(cause in text for text in found))
    return [*found, *(say("steps_failing", count=causes[cause], error=cause) for cause in untold)]


def _failing_now(brain: Brain, say: Voice) -> Iterator[str]:
    """Tries each part that a search needs. The language model costs too much to try on every look."""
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


def upkeep_warning(brain: Brain, now: datetime, say: Voice) -> str:
    """A line for a brief, once the night has missed two turns. Nothing else may be left to say it."""
    night = pulse(brain, "night")
    last = night.worked or night.since
    if last is None or now - last < OVERDUE["night"] + timedelta(days=1):
        return ""
    return say("upkeep_last", date=_day(brain, say, last)) if night.worked else say("upkeep_never")


def status(
    brain: Brain, now: datetime, queues: Mapping[str, Queue], say: Voice | None = None, trying: bool = True
) -> Status:
    """With `trying`, the index and the models are tried now.

    Only the owner sees the queues, since their counts would tell a guest when others write.
    """
    from core.upkeep.spending import spent  # a prompt hook reads this module, and has no time for that one

    say, pulses = say or voice(), _pulses(brain)
    depths = [_depth(name, queue) for name, queue in queues.items() if brain.is_owners]
    dead = sum(one.dead or 0 for one in depths)
    return Status(
        loops=pulses,
        queues=depths,
        spent=spent(brain, now.astimezone(brain.zone).date()),
        troubles=_on_record(brain, pulses, now, say, list(_failing_now(brain, say) if trying else ()))
        + [say("dead_letters", count=dead)] * bool(dead),
    )


def _depth(name: str, queue: Queue) -> Depth:
    try:
        return Depth(queue=name, waiting=queue.depth(), dead=queue.dead_count())
    except FarleyError:
        return Depth(queue=name)


def _day(brain: Brain, say: Voice, moment: datetime) -> str:
    return say.date(moment.astimezone(brain.zone).date())
