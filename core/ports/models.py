"""Models, the transcriber among them. Each raises Unavailable when it fails or answers nonsense."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from core.errors import Unavailable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]
else:
    Vectors = Any  # importing NumPy here would slow every command's start

MAX_OUTPUT_TOKENS = 8000  # a reasoning model's thinking counts too


class Embedder(Protocol):
    @property
    def space(self) -> str:
        """Names the model and its size. Vectors from different spaces are never compared."""

    def embed(self, texts: Sequence[str], *, query: bool = False) -> Vectors:
        """One row of unit length for each text."""


@dataclass(frozen=True, slots=True)
class Embedded:
    vector: Vectors  # for the whole text
    tokens: Vectors  # a row of unit length for each token
    spans: Sequence[tuple[int, int]]  # each token's characters in the text
    legible: float = 1.0  # the share of the text that is in a script the model knows


@runtime_checkable
class TokenEmbedder(Embedder, Protocol):
    """An embedder that also gives each token's vector, which lets search match word against word."""

    def embed_tokens(self, texts: Sequence[str], *, query: bool = False) -> list[Embedded]: ...

    def begin(self, texts: Sequence[str], *, query: bool = False) -> None:
        """Starts on texts that will soon be asked for, on another core, in place of any begun before."""


class Reranker(Protocol):
    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """How well each text answers the question, from 0 to 1."""


class LanguageModel(Protocol):
    """Nothing it returns is trusted: the core checks it against the sources."""

    @property
    def name(self) -> str:
        """Tells it from another model."""

    def extract(self, instructions: str, text: str, schema: Mapping[str, Any]) -> Mapping[str, Any]:
        """A JSON object about the text, meant to fit the JSON Schema."""


@dataclass(frozen=True, slots=True)
class Prices:
    """In dollars. What runs on this machine costs nothing."""

    read: float = 0  # a million tokens that the language model reads
    written: float = 0  # a million that it writes
    embedded: float = 0  # a million that are embedded
    reranked: float = 0  # one question, against up to a hundred texts
    heard: float = 0  # a minute of speech that is transcribed
    seen: float = 0  # a picture or a scanned page that is read


class NotServed(Unavailable):
    """The service refused the call or was never reached, so there is nothing to pay for."""


class Transcriber(Protocol):
    def transcribe(self, name: str, audio: bytes, hints: Sequence[str]) -> str:
        """Empty when nobody spoke. `hints` are names that may come up, the likeliest first.

        Raises Unreadable for audio that it can't take, and Unavailable where a later try may work.
        """
