"""A text for an agent's context, filled until its budget is used up."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from core.agents import for_an_agent
from core.operations.values import spending, tokens_in

T = TypeVar("T")


class Packet:
    """A budget that isn't positive is no limit."""

    def __init__(self, budget: float) -> None:
        self._budget, self._sections, self.dropped = budget, dict[str, list[str]](), 0

    @property
    def text(self) -> str:
        return for_an_agent(self._sections)

    def add(self, heading: str, line: str) -> bool:
        """Once one line hasn't fitted, no later one is taken."""
        grown = self._sections | {heading: [*self._sections.get(heading, []), line]}
        if self.dropped or 0 < self._budget < tokens_in(for_an_agent(grown)):
            self.dropped += 1
            return False
        self._sections = grown
        return True

    def pack(self, heading: str, items: Iterable[T], line: Callable[[T], str]) -> list[T]:
        return [item for item in items if self.add(heading, line(item))]

    def totals(self) -> dict[str, Any]:
        return {"text": self.text, **spending(self._budget, tokens_in(self.text), self.dropped)}
