"""Preparing audio for a model, with no decoder but the standard library's."""

import io
import wave
from collections.abc import Iterator, Sequence

import numpy as np

PIECE_BYTES = 24_000_000  # the APIs take 25 MB, and a trial key only five requests a minute
FRAMES_A_SECOND = 10
AUDIBLE = 120  # the loudness, of 32,768, below which a tenth of a second is taken for silence
PAUSE_WITHIN = 100  # frames before a piece's end in which a pause is looked for
HINT_CHARACTERS = 400  # Whisper reads about 220 tokens of a prompt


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
