"""Not waiting too long for a remote service: the request's deadline, and a rest after a timeout.

Work with no deadline, such as a job or a command, calls it as usual.
"""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any, TypeVar, cast

from core.deadlines import seconds_left
from core.errors import Unavailable
from core.ports.models import LanguageModel

PATIENCE, REST = 5.0, 60.0  # seconds for one call, and before a service that hung is tried again
RESERVE = 3.0  # seconds that a language model leaves, for the rules to answer in

T = TypeVar("T")

QUICK_PATIENCE, QUICK_REST = 2.0, 300.0  # seconds for an answer, and before it is tried again after a failure


@dataclass(slots=True)
class Service:
    name: str
    patience: float = PATIENCE
    reserve: float = 0
    resting_until: float = 0

    def guarding(self, adapter: T) -> T:
        """The adapter, with each of its methods called through `call`."""
        return cast("T", _Guarded(adapter, self))

    def call(self, method: Callable[..., T], /, *arguments: object, **named: object) -> T:
        if (left := seconds_left()) is None:
            return method(*arguments, **named)
        wait = min(self.patience, left - self.reserve)
        if wait <= 0 or time.monotonic() < self.resting_until:
            raise self._too_slow()
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(method(*arguments, **named))
            except BaseException as error:
                outcome.set_exception(error)

        Thread(target=run, daemon=True).start()  # a socket's timeout doesn't bound a trickle, or a retry
        try:
            return outcome.result(wait)
        except TimeoutError:
            if wait >= min(self.patience, 2 * PATIENCE):  # otherwise it had no fair chance
                self.resting_until = time.monotonic() + REST
            raise self._too_slow() from None

    def _too_slow(self) -> Unavailable:
        return Unavailable(f"{self.name} took too long to answer. Try again in a minute.")


@dataclass(frozen=True, slots=True)
class _Guarded:
    _adapter: object
    _service: Service

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._adapter, name)
        return partial(self._service.call, found) if callable(found) else found


class Impatient:
    def __init__(self, model: LanguageModel) -> None:
        self._model, self._resting_until, self.name = model, 0.0, model.name

    def extract(self, instructions: str, text: str, schema: Mapping[str, Any]) -> Mapping[str, Any]:
        if time.monotonic() < self._resting_until:
            raise Unavailable("The language model failed a moment ago.")
        answer: Future[Mapping[str, Any]] = Future()

        def ask() -> None:
            try:
                answer.set_result(self._model.extract(instructions, text, schema))
            except Exception as error:
                answer.set_exception(error)

        Thread(target=ask, daemon=True).start()  # a pool would wait for a hung call as the process ends
        try:
            return answer.result(QUICK_PATIENCE)
        except (TimeoutError, Unavailable):
            self._resting_until = time.monotonic() + QUICK_REST
            raise Unavailable("The language model didn't answer in time.") from None
