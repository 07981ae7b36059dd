"""Holding the text of scanned pages and speech until their file is saved, so reading can resume."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from core.brain import Brain
from core.capture.spending import Meter, OverBudget
from core.errors import BadInput, FarleyError, TooLarge, Unavailable, Unreadable
from core.memory.records import State, derived_id
from core.memory.repository import Memory
from core.ports.documents import Document, Load, Once
from core.ports.models import NotServed
from core.values import Frozen

_PREFIX = "piece-"
_SETTING = "FARLEY_DAILY_BUDGET sets the amount."


class _Piece(Frozen):
    words: str | None = None  # until it has been read


class Unfinished(FarleyError):
    """A file is only partly read. Reading it again goes on from where this try stopped."""


@dataclass(slots=True)
class Pieces:
    """The transcribed pages or stretches of speech of one file.

    Each is paid for from the day's budget, and only once.
    """

    brain: Brain
    must_stop: Callable[[], bool] = bool
    last_try: bool = False  # a piece that fails now counts as unreadable, so that the rest can be kept
    tick: Callable[[], object] = bool  # shows progress
    used: list[str] = field(default_factory=list)
    added: int = 0

    def once(self, name: str, work: Callable[[], str], load: Load) -> str:
        """Returns a piece's stored words, or pays for `work` to transcribe it and stores the result."""
        id = _PREFIX + derived_id(name)
        if (words := self.brain.memory.state(_Piece, id).words) is None:
            if self.added and self.must_stop():
                raise Unfinished("The file is only partly read, and the next turn goes on with it.")
            words = self._done(work, load)
            self.brain.memory.set_state(id, _Piece(words=words))
            self.added += 1
        self.used.append(id)
        self.tick()
        return words

    def read(self, reading: Callable[[Once], Document]) -> Document:
        """Runs a reader with these pieces, and discards them if the file can never be read."""
        try:
            return reading(self.once)
        except BadInput:
            self.discard()
            raise

    def discard(self) -> None:
        for id in self.used:
            self.brain.memory.delete(State, id)

    def _done(self, work: Callable[[], str], load: Load) -> str:
        prices, budget = self.brain.prices, self.brain.daily_budget
        dollars = load.seconds / 60 * prices.heard + load.pictures * prices.seen
        if dollars > budget:  # no other day would do either
            raise TooLarge(f"reading it costs more than the daily budget of ${budget:.2f}. {_SETTING}")
        try:
            with Meter(self.brain, datetime.now(UTC)).paying(dollars, free=(NotServed, BadInput)):
                return work()
        except OverBudget:
            raise OverBudget(
                f"the day's budget of ${budget:.2f} doesn't cover it. "
                f"A try on another day goes on from where this one stopped. {_SETTING}"
            ) from None
        except Unavailable as error:
            raise Unreadable(str(error)) if self.last_try else error from None


def discard_all(memory: Memory) -> None:
    """Deletes every stored piece, since an unfinished import may hold words that are being erased."""
    for piece in list(memory.starting_with(State, _PREFIX)):
        memory.delete(State, piece.id)
