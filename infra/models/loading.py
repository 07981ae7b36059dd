"""Loading a local model once, when it is first needed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from core.errors import Unavailable

if TYPE_CHECKING:
    from tokenizers import Tokenizer

T = TypeVar("T")

RETRY_SECONDS = 300


class Lazy(Generic[T]):
    """Remembers a failure for a while, so that being offline doesn't slow every call."""

    def __init__(self, name: str, load: Callable[[str], T]) -> None:
        self._name, self._load = name, load
        self._lock = threading.Lock()
        self._model: T | None = None
        self._failure, self._retry_at = "", 0.0

    def get(self) -> T:
        with self._lock:
            if self._model is None:
                if self._failure and time.monotonic() < self._retry_at:
                    raise Unavailable(self._failure)
                try:
                    self._model = self._load(self._name)
                except Exception as error:  # the runtimes raise bare Exceptions for a damaged file
                    self._failure, self._retry_at = self._explain(error), time.monotonic() + RETRY_SECONDS
                    raise Unavailable(self._failure) from error
            return self._model

    def load_ahead(self) -> None:
        def load() -> None:
            with suppress(Unavailable):  # `get` will say so
                self.get()

        threading.Thread(target=load).start()

    def _explain(self, error: Exception) -> str:
        if isinstance(error, Unavailable):
            return str(error)
        return (
            f"The model {self._name} couldn't be loaded ({type(error).__name__}). "
            "Its files may be damaged: delete them from the Hugging Face cache to download them again."
        )


def load_tokenizer(path: Path, longest: int) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(longest)
    return tokenizer


def clipped(text: str, tokens: int) -> str:
    """No more text than could fit, and no lone surrogate, which the tokenizer refuses."""
    return text[: tokens * 20].encode(errors="replace").decode()
