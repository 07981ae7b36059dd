"""The sources that no language model has read, as when a key is added to an old brain."""

from typing import NamedTuple

from core.brain import Brain
from core.capture.model_form import PART, PARTS, is_for_the_model
from core.capture.saving import queue_steps
from core.capture.spending import MILLION, tokens_of
from core.memory.change import retrying
from core.memory.records import Source

ASKED, ANSWERED = 2500, 200  # tokens in one call: of instructions and context, and of the answer


class Backlog(NamedTuple):
    sources: list[str]
    dollars: float  # an estimate


def backlog(brain: Brain) -> Backlog:
    ids, calls, read = [], 0, 0
    for source in filter(is_for_the_model, brain.memory.every(Source)):
        ids.append(source.id)
        text = source.text[: PART * PARTS]
        calls, read = calls + -(-len(text) // PART), read + tokens_of(text)
    cost = (read + calls * ASKED) * brain.prices.read + calls * ANSWERED * brain.prices.written
    return Backlog(ids, cost / MILLION)


def queue_for_the_model(brain: Brain, sources: list[str]) -> None:
    """Leaves the sources for the night, which reads the newest first while the day's budget lasts."""
    for id in sources:
        retrying(lambda id=id: queue_steps(brain, brain.memory.change(), id, ("model",)).commit())  # type: ignore[misc]
