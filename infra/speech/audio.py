"""Preparing audio for a model: any recording as WAV, and WAV as samples.

On AWS a function of its own does the decoding.
"""

import io
import json
import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np

from core.errors import TooLarge, Unavailable, Unreadable
from core.memory.records import new_id
from core.ports.storage import Blobs

PIECE_BYTES = 24_000_000  # the APIs take 25 MB, and a trial key only five requests a minute
FRAMES_A_SECOND = 10
AUDIBLE = 120  # the loudness, of 32,768, below which a tenth of a second is taken for silence
PAUSE_WITHIN = 100  # frames before a piece's end in which a pause is looked for
HINT_CHARACTERS = 400  # Whisper reads about 220 tokens of a prompt

RATE, MAX_HOURS = 16_000, 3
PARTITION = "decoder"


def prompt_from(hints: Sequence[str]) -> str:
    """As many whole names as fit."""
    listed = ", ".join(hints)
    return listed if len(listed) <= HINT_CHARACTERS else listed[:HINT_CHARACTERS].rpartition(",")[0]


def audible_pieces(audio: bytes) -> Iterator[bytes]:
    """A WAV file cut at pauses, less the silent pieces, for which a model would invent words.

    Other formats pass whole.
    """
    try:
        with wave.open(io.BytesIO(audio)) as file:
            shape, data = file.getparams(), file.readframes(file.getnframes())
    except (wave.Error, EOFError):
        yield audio
        return
    if shape.sampwidth != 2 or shape.framerate < FRAMES_A_SECOND:
        yield audio
        return
    frame = shape.framerate // FRAMES_A_SECOND * shape.nchannels
    samples = np.frombuffer(data, "<i2", len(data) // 2)
    loudness = np.array([samples[at : at + frame].std() for at in range(0, len(samples), frame)])
    start, longest = 0, max(PIECE_BYTES // (2 * frame), 2 * PAUSE_WITHIN)
    while start < len(loudness):
        end = start + longest
        if end < len(loudness):
            end -= int(np.argmin(loudness[end : end - PAUSE_WITHIN : -1]))
        if loudness[start:end].max() >= AUDIBLE:
            yield _wav(shape.nchannels, shape.framerate, samples[start * frame : end * frame].tobytes())
        start = end


def _wav(channels: int, rate: int, data: bytes) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(data)
    return buffer.getvalue()


def as_wav(recording: bytes) -> bytes:
    if not find_spec("av"):
        raise Unreadable(
            "Cohere transcribes only FLAC, MP3, Ogg and WAV. For others, install Farley's `speech` extra."
        )
    import av

    resampler, sound = av.AudioResampler("s16", "mono", RATE), io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        try:
            with av.open(io.BytesIO(recording), "r") as container:
                for frame in (one for each in container.decode(audio=0) for one in resampler.resample(each)):
                    file.writeframesraw(bytes(frame.planes[0])[: 2 * frame.samples])
                    if file.tell() > MAX_HOURS * 3600 * RATE:
                        raise TooLarge(
                            f"it is over the limit of {MAX_HOURS} hours for that format. Split it."
                        )
        except (av.FFmpegError, IndexError):  # the second: it has no sound
            raise Unreadable("it holds no audio that can be decoded.") from None
    return sound.getvalue()


def decode_in_place(blobs: Blobs, name: str) -> dict[str, str]:
    """The function's part."""
    try:
        blobs.put(PARTITION, name, as_wav(blobs.get(PARTITION, name)))
    except (Unreadable, TooLarge) as error:
        return {"refusal": str(error)}
    return {}


@dataclass(frozen=True, slots=True)
class RemoteDecoder:
    """The recording travels through the bucket, since an invocation takes only 6 MB."""

    client: Any
    function: str
    blobs: Blobs

    def __call__(self, recording: bytes) -> bytes:
        from infra.aws import calling

        self.blobs.put(PARTITION, name := new_id(), recording)
        try:
            with calling(f"the function {self.function}"):
                answer = self.client.invoke(FunctionName=self.function, Payload=json.dumps({"name": name}))
                outcome = json.load(answer["Payload"])
            if "FunctionError" in answer:
                raise Unavailable("The decoder failed. Its log gives the cause.")
            if "refusal" in outcome:
                raise Unreadable(outcome["refusal"])
            return self.blobs.get(PARTITION, name)
        finally:
            self.blobs.delete(PARTITION, name)
