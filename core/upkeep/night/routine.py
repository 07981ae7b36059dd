"""The night's upkeep. Each phase is safe to run twice, and one that fails doesn't stop the rest.

After an upgrade it reads old notes again by the better rules, so that a brain loses its false people and
promises.
"""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from itertools import islice

from core.brain import Brain
from core.capture.meetings.agenda import mark_attended
from core.capture.readers import reread
from core.capture.spending import metered
from core.capture.steps import catch_up_tasks
from core.errors import Unavailable
from core.memory.heartbeats import PhaseResult, beat
from core.memory.migrations import REREADING, Progress
from core.memory.records import Repair, Review, Source, Task
from core.repair.erasure import erase
from core.repair.expiry import expire_due
from core.repair.hiding import GRACE, hide
from core.repair.merges import claim_namesake
from core.repair.undo import finish_undoing
from core.search.indexing import catch_up
from core.upkeep.attempts import Counts, attempt
from core.upkeep.night.batch import Changes
from core.upkeep.night.consistency import check_index, repair_citations, sweep
from core.upkeep.night.doubts import find_contradictions, find_duplicates
from core.upkeep.night.harvest import harvest
from core.upkeep.night.summaries import refresh_summaries
from core.upkeep.notices.reminders import plan_the_day

FLAGS = 100  # as many as one commit can clear
COUNTED = 10_000  # of the flags that are left

Phase = Callable[[Brain, datetime], Counts]

BATCH, SECONDS = 50, 120  # sources between two marks of progress, and the time for this in one night


def run_night(brain: Brain, now: datetime, seconds: float = float("inf")) -> list[PhaseResult]:
    """Runs every phase of the night's upkeep, and records and returns their results.

    Changes that haven't been reviewed within `seconds` wait for the next night.
    """
    deadline, brain = time.monotonic() + seconds, metered(brain, now)
    before = BEFORE | {"pending": partial(_finish_the_days_work, seconds=seconds / 2)}
    results = [attempt(name, partial(run, brain, now)) for name, run in before.items()]
    results += _review(brain, now, deadline)
    results += [attempt(name, partial(run, brain, now)) for name, run in AFTER.items()]
    beat(brain.memory, "night", results, now)
    return results


def _review(brain: Brain, now: datetime, deadline: float) -> list[PhaseResult]:
    """Runs the review phases over the changed sources, a batch at a time, until the deadline.

    A flag is cleared once every phase has seen it, so a phase that failed sees it again tomorrow.
    """
    results = {name: PhaseResult(phase=name) for name in REVIEWS}
    flags = brain.memory.starting_with(Review, "night-")
    while time.monotonic() < deadline and (batch := list(islice(flags, FLAGS))):
        changes = Changes(brain, now, {flag.source for flag in batch})
        for name, so_far in list(results.items()):
            if not so_far.error:
                result = attempt(name, partial(_counted, REVIEWS[name], changes))
                results[name] = result.but(done=so_far.done + result.done)
        if not any(result.error for result in results.values()):
            brain.memory.reviewed(batch)
    # Only the last phase reports the backlog: the others may rightly find nothing in it.
    *others, last = results.values()
    return [*others, last.but(left=sum(1 for _ in islice(flags, COUNTED)))]


def _counted(review: Callable[[Changes], int], changes: Changes) -> Counts:
    return review(changes), 0


def _erase_forgotten(brain: Brain, now: datetime) -> Counts:
    expire_due(brain, now)
    due = [one for one in brain.memory.erasable() if one.state == "done" and now - one.at >= GRACE]
    for repair in due:
        if not (brain.memory.get(Repair, repair.id) or repair).is_taken_back:  # at the last moment
            hide(brain, repair)  # in case it was interrupted
    if due:
        erase(brain, due)
    return len(due), 0


def finish_pending(brain: Brain, seconds: float = float("inf")) -> Counts:
    """Runs the pending steps, and returns how many sources were finished and how many are left.

    If none could be finished, it raises a failed task's error, so that the phase reports the cause.
    """
    deadline = time.monotonic() + seconds
    if not finish_undoing(brain, deadline):  # first, since its notes mustn't be read until all are back
        return 0, 1
    done, left = catch_up_tasks(brain, lambda *_: time.monotonic() < deadline)
    if left and not done:
        failed = (task for task in islice(brain.memory.every(Task), FLAGS) if task.failures)
        if task := next(failed, None):
            raise Unavailable(task.error)
    return done, left


def _finish_the_days_work(brain: Brain, now: datetime, seconds: float = float("inf")) -> Counts:
    claim_namesake(brain, now)  # their name may have come from the settings
    return finish_pending(brain, seconds)


def _reread_old_notes(brain: Brain, now: datetime) -> Counts:
    """Reads a night's share of an upgraded brain's sources. Counts those that came out differently."""
    memory, changed, deadline = brain.memory, 0, time.monotonic() + SECONDS
    after = memory.state(Progress, REREADING).after
    while after is not None and time.monotonic() < deadline:
        batch = list(islice(memory.every(Source, after), BATCH))
        changed += sum(_read_again(brain, one, now) for one in batch if one.live and not one.found_at)
        after = batch[-1].id if len(batch) == BATCH else None
        memory.set_state(REREADING, Progress(after=after))
    return changed, 0


BEFORE: dict[str, Phase] = {
    "erase": _erase_forgotten,
    "harvest": harvest,
    "meetings": lambda brain, now: (mark_attended(brain, now), 0),  # as a tick does, where none runs
    "pending": _finish_the_days_work,
    "reread": _reread_old_notes,
    "index": lambda brain, now: (catch_up(brain) + check_index(brain, now), 0),
    "sweep": lambda brain, now: (sweep(brain, now), 0),
}
# These look only at what has changed since the last night.
REVIEWS: dict[str, Callable[[Changes], int]] = {
    "repair": repair_citations,
    "duplicates": find_duplicates,
    "contradictions": find_contradictions,
    "summaries": refresh_summaries,
}
AFTER: dict[str, Phase] = {"plan": lambda brain, now: (plan_the_day(brain, now), 0)}


def _read_again(brain: Brain, source: Source, now: datetime) -> bool:
    before = {fact.id for fact in brain.memory.facts_of(source.id)}
    reread(brain, source, now)
    return before != {fact.id for fact in brain.memory.facts_of(source.id)}
