"""Transcribers behind an API: Cohere's, and any with OpenAI's shape, such as Groq's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import httpx

from core.errors import TooLarge, Unreadable
from infra.models.remote import calling
from infra.speech.audio import audible_pieces, prompt_from
from infra.speech.transcoding import as_wav

if TYPE_CHECKING:
    import cohere

MAX_BYTES = 25_000_000
TIMEOUT_SECONDS = 120
COHERE_FORMATS = (".flac", ".mp3", ".mpeg", ".mpga", ".ogg", ".wav")
NO_SPEECH = 0.6  # Whisper's own threshold


class CohereTranscriber:
    """It takes no hints, and has to be told the language."""

    def __init__(
        self, client: "cohere.ClientV2", model: str, language: str, decode: Callable[[bytes], bytes] = as_wav
    ) -> None:
        self._client, self._model, self._language, self._decode = client, model, language or "en", decode

    def transcribe(self, name: str, audio: bytes, hints: Sequence[str]) -> str:
        if not name.lower().endswith(COHERE_FORMATS):
            name, audio = "recording.wav", self._decode(audio)
        return " ".join(self._heard(name, piece) for piece in _pieces(audio)).strip()

    def _heard(self, name: str, audio: bytes) -> str:
        with _transcribing(f"Cohere's {self._model}"):
            heard = self._client.audio.transcriptions.create(
                model=self._model,
                language=self._language,
                file=(name, audio),
                request_options={"timeout_in_seconds": TIMEOUT_SECONDS},
            )
            return str(heard.text).strip()


class OpenAICompatibleTranscriber:
    """`base_url` includes the version, as in https://api.groq.com/openai/v1."""

    def __init__(self, base_url: str, model: str, api_key: str, language: str) -> None:
        self._url, self._model, self._language = (
            f"{base_url.rstrip('/')}/audio/transcriptions",
            model,
            language,
        )
        self._headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def transcribe(self, name: str, audio: bytes, hints: Sequence[str]) -> str:
        return " ".join(self._heard(name, piece, prompt_from(hints)) for piece in _pieces(audio)).strip()

    def _heard(self, name: str, audio: bytes, prompt: str) -> str:
        # Only Whisper gives segments, each with the chance that nobody was speaking.
        shape = "verbose_json" if "whisper" in self._model.lower() else "json"
        fields = {
            "model": self._model,
            "prompt": prompt,
            "language": self._language,
            "response_format": shape,
        }
        with _transcribing(f"The speech model {self._model}"):
            answer = httpx.post(
                self._url,
                data={field: value for field, value in fields.items() if value},
                files={"file": (name, audio)},
                headers=self._headers,
                timeout=TIMEOUT_SECONDS,
            )
            heard = answer.raise_for_status().json()
            segments = heard.get("segments") or [heard]
            return " ".join(
                one["text"].strip() for one in segments if one.get("no_speech_prob", 0) < NO_SPEECH
            )


def _pieces(audio: bytes) -> Iterator[bytes]:
    for piece in audible_pieces(audio):
        if len(piece) > MAX_BYTES:
            raise TooLarge(f"it is over the limit of {MAX_BYTES // 10**6} MB for speech. Split it.")
        yield piece


@contextmanager
def _transcribing(service: str) -> Iterator[None]:
    with calling(service):
        try:
            yield
        except Exception as error:
            if getattr(getattr(error, "response", error), "status_code", None) in (400, 413, 415, 422):
                raise Unreadable(f"{service} rejected it. Check its format, and the model's name.") from None
            raise
