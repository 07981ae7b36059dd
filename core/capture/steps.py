"""Running the steps that a saved source still needs. A step that fails stays pending."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import get_args

from core.brain import Brain
from core.capture.links import fetch
from core.capture.provenance import tie_publication
from core.capture.readers import understand, understand_by_model
from core.capture.spending import OverBudget
from core.errors import BadInput, Conflict, TooLarge, Unavailable
from core.memory.records import Page, Source, Step, Task, new_id
from core.search.indexing import begin_meaning, index_meaning, index_words
from core.signals import Job, encode

ALL_STEPS: tuple[Step, ...] = get_args(Step)
QUICK_STEPS: tuple[Step, ...] = ("words", "facts", "meaning")
FETCH_TRIES = 5
BATCH = 50

Entry = tuple[Page, Source]


@dataclass(slots=True)
class Progress:
    """Which of a source's steps are still pending after a run, and why."""

    pending: list[Step] = field(default_factory=list)
    error: str = ""  # why a step is still pending
    deferred: bool = False  # it only waits for tomorrow's budget, which is no failure
    refusal: str = ""  # why a link will never be read

    def wait(self, error: Unavailable) -> None:
        """Records why a step has to wait. A real failure takes precedence over a spent budget."""
        if not isinstance(error, OverBudget):
            self.error, self.deferred = str(error), False
        elif not self.error:
            self.error, self.deferred = str(error), True


def run_steps(
    brain: Brain, source_ids: Sequence[str], steps: Collection[Step] = ALL_STEPS
) -> dict[str, Progress]:
    """Runs those of `steps` that are pending, each over all the sources before the next."""
    tasks = brain.memory.get_many(Task, source_ids)
    progress = {id: Progress(list(tasks[id].steps) if id in tasks else []) for id in source_ids}
    for id, task in tasks.items():
        if "fetch" in steps and "fetch" in task.steps:
            _fetch(brain, task, progress[id])

    def due(step: Step) -> list[str]:
        # A model's facts lie on the rules' spans.
        first = {"fetch", "facts"} if step == "model" else {"fetch"}
        ready = (id for id in tasks if first.isdisjoint(progress[id].pending))
        return [id for id in ready if step in steps and step in progress[id].pending]

    for step, run in _RUNNERS.items():
        if step == "facts" and due("facts"):
            with suppress(Unavailable):  # the step itself will say so
                begin_meaning(brain, _entries(brain, due("meaning")))
        for group in [due(step)] if step in ("words", "meaning") else [[id] for id in due(step)]:
            try:
                run(brain, _entries(brain, group))
            except Unavailable as error:
                for id in group:
                    progress[id].wait(error)
            else:
                for id in group:
                    progress[id].pending.remove(step)
    _record(brain, [(task, progress[id]) for id, task in tasks.items()])
    return progress


def catch_up_tasks(brain: Brain, goes_on: Callable[[int, int], bool] = lambda *_: True) -> tuple[int, int]:
    """Runs the pending steps, newest first. Returns how many sources were finished, and how many are left.

    Before each batch, `goes_on` is told those two counts, and may end the work for now.
    """
    tasks = list(brain.memory.every(Task))
    unfinished = {task.id for task in tasks}
    # The language model costs most, so it gets what the other steps leave of the day's budget.
    for steps in (("fetch", *QUICK_STEPS), ("model",)):
        ids = [task.id for task in tasks if set(task.steps) & set(steps)]
        due = iter(_newest_first(brain, ids))
        while (batch := list(islice(due, BATCH))) and goes_on(len(tasks) - len(unfinished), len(unfinished)):
            progress = run_steps(brain, batch, steps)
            unfinished -= {id for id, one in progress.items() if not one.pending}
            if "model" in steps and all(one.deferred for one in progress.values()):
                break
    return len(tasks) - len(unfinished), len(unfinished)


def _newest_first(brain: Brain, ids: list[str]) -> list[str]:
    batches = (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
    said = {id: one.said for batch in batches for id, one in brain.memory.get_many(Source, batch).items()}
    return [*sorted(said, key=said.__getitem__, reverse=True), *(id for id in ids if id not in said)]


def _fetch(brain: Brain, task: Task, progress: Progress) -> None:
    try:
        if source := brain.memory.get(Source, task.id):
            fetch(brain, source, task.url)
        progress.pending.remove("fetch")
    except OverBudget as error:
        progress.wait(error)
    except (BadInput, Unavailable) as error:
        if isinstance(error, Unavailable) and task.failures + 1 < FETCH_TRIES:
            progress.error = str(error)
        else:
            progress.pending, progress.refusal = [], str(error)


def _entries(brain: Brain, ids: Sequence[str]) -> list[Entry]:
    sources = brain.memory.get_many(Source, ids).values()
    pages = brain.memory.get_many(Page, [source.page for source in sources])
    return [(pages[source.page], source) for source in sources if source.page in pages]


def _find_facts(brain: Brain, entries: Sequence[Entry]) -> None:
    for page, source in entries:
        if source.found_at:  # what a look-up attached is only ever quoted
            continue
        understand(brain, source)
        if page.type in ("article", "paper") and source.kind in ("web", "file") and source.live:
            tie_publication(brain, source, page)


def _ask_model(brain: Brain, entries: Sequence[Entry]) -> None:
    for _, source in entries:
        understand_by_model(brain, source)


def _index_words(brain: Brain, entries: Sequence[Entry]) -> None:
    if entries:
        index_words(brain, entries)


def _index_meaning(brain: Brain, entries: Sequence[Entry]) -> None:
    if entries:
        index_meaning(brain, entries)


_RUNNERS: dict[Step, Callable[[Brain, Sequence[Entry]], None]] = {
    "words": _index_words,
    "facts": _find_facts,
    "meaning": _index_meaning,
    "model": _ask_model,
}


def _record(brain: Brain, outcomes: Sequence[tuple[Task, Progress]]) -> None:
    """Stores the steps that each task has left, and removes the tasks that are finished.

    A task that changed meanwhile is left alone: somebody has queued more work, which must stay
    pending.
    """
    change = brain.memory.change()
    for task, progress in outcomes:
        failed = bool(progress.error) and not progress.deferred
        after = task.but(
            steps=tuple(progress.pending), error=progress.error or task.error, failures=task.failures + failed
        )
        if not progress.pending:
            change.remove(task)
        elif after != task:
            change.replace(task, after)
    try:
        change.commit()
    except (Conflict, TooLarge):
        for outcome in outcomes if len(outcomes) > 1 else ():
            _record(brain, [outcome])


def finish_soon(brain: Brain, sources: list[str]) -> None:
    """Runs the sources' quick steps now, and queues a job for any that remain.

    Where nothing works through the queue, the night's upkeep catches up.
    """
    jobs = brain.queues().get("jobs")
    for id, progress in run_steps(brain, sources, QUICK_STEPS).items():
        if progress.pending and jobs:
            jobs.send(encode(Job(brain=brain.id, source=id)), group=id, key=new_id())
