"""Audio and video. They are transcribed a stretch at a time, which gives each its timestamp.

With the speech extra, every kind is decoded and cut at pauses. Without it, as on Lambda, WAV and MP3
are cut as they are, and the others go whole.
"""

import re
import wave
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

from core.errors import TooLarge, Unreadable
from core.ports.documents import Document
from infra.readers.dates import date_in_name
from infra.readers.upload import Upload, clean, clock, marked

_SIGNATURES = {
    "ogg": rb"OggS\x00",
    "mp3": rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "aac": rb"\xff[\xf1\xf9]",
    "flac": rb"fLaC[\x00\x80]",
    "wav": rb"RIFF....WAVE",
    "avi": rb"RIFF....AVI ",
    "aiff": rb"FORM....AIF",
    "m4a": rb"\x00...ftypM4[AB]",
    "mov": rb"\x00...ftypqt",
    "mp4": rb"\x00...ftyp",
    "webm": rb"\x1a\x45\xdf\xa3",
    "amr": rb"#!AMR",
    "caf": rb"caff\x00",
    "wma": rb"\x30\x26\xb2\x75",
}

MAX_HOURS = 6
MAX_WHOLE = 25_000_000  # bytes, which is what the providers take
RATE = 16_000
BYTES_A_SECOND = 2 * RATE
STRETCH = 30  # seconds, which is about 1 MB and far below any provider's limit
PAUSE_SEARCH = 8  # a stretch ends at the quietest moment of its last seconds

_USUAL_BYTES_A_SECOND = {"amr": 1600, "ogg": 4000, "webm": 4000, "flac": 32_000, "mp4": 16_000, "mov": 16_000}
_MP3_FRAME = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xeb]")
_KILOBITS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_LOW_KILOBITS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)


def recognises(upload: Upload) -> bool:
    return bool(kind_of(upload))


def kind_of(upload: Upload) -> str:
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, upload.data, re.DOTALL)), "")


def read(upload: Upload) -> Document:
    if upload.transcriber is None:
        raise Unreadable("it is a recording, and nothing is set up to transcribe it. Send its transcript.")
    transcriber, pieces = upload.transcriber(), []
    for start, kind, audio, seconds in stretches(upload.data, kind_of(upload)):
        hear = partial(transcriber.transcribe, f"recording.{kind}", audio, ())
        if words := clean(upload.slowly((kind, start), hear, seconds)):
            pieces.append(("" if start is None else clock(start), f" {words}"))
    text, marks = marked(pieces)
    if not any(map(str.isalnum, text)):
        raise Unreadable("I heard nothing in the recording.")
    return Document(text, written=date_in_name(upload.name), marks=marks)


class Stretch(NamedTuple):
    start: float | None  # in seconds; None for a whole recording, within which no time is known
    kind: str
    audio: bytes
    seconds: float  # for a whole recording, as its size suggests


def stretches(data: bytes, kind: str) -> Iterator[Stretch]:
    if find_spec("av"):
        return _at_pauses(_samples(data))
    if kind == "mp3":
        return _mp3_stretches(data)
    if kind == "wav" and data[20:22] == b"\x01\x00":  # plain samples, which are all that `wave` reads
        return _wav_stretches(data)
    if len(data) > MAX_WHOLE:
        raise TooLarge(
            f"over {MAX_WHOLE // 10**6} MB, only MP3 and WAV can be split without the speech extra. "
            "Save it as MP3, or import it where Farley is installed with: pip install '.[speech]'"
        )
    return iter([Stretch(None, kind, data, len(data) / _USUAL_BYTES_A_SECOND.get(kind, 8000))])


def _samples(data: bytes) -> Iterator[bytes]:
    import av

    with av.open(BytesIO(data), "r") as media:
        if not media.streams.audio:
            raise Unreadable("the video has no sound. Tell me what it shows instead.")
        _check_duration((media.duration or 0) / 1_000_000)
        resampler, length = av.AudioResampler(format="s16", layout="mono", rate=RATE), 0
        for frame in media.decode(audio=0):
            for mono in resampler.resample(frame):
                length += mono.samples
                _check_duration(length / RATE)
                yield mono.to_ndarray().tobytes()


def _at_pauses(samples: Iterator[bytes]) -> Iterator[Stretch]:
    import numpy as np

    held, tenth, passed = bytearray(), BYTES_A_SECOND // 10, 0
    for chunk in samples:
        held += chunk
        while len(held) >= STRETCH * BYTES_A_SECOND:
            start = (STRETCH - PAUSE_SEARCH) * BYTES_A_SECOND
            tail = np.frombuffer(bytes(held[start : STRETCH * BYTES_A_SECOND]), np.int16).astype(np.float32)
            cut = start + int(np.abs(tail).reshape(PAUSE_SEARCH * 10, -1).mean(axis=1).argmin()) * tenth
            yield Stretch(passed / BYTES_A_SECOND, "wav", _wav(bytes(held[:cut])), cut / BYTES_A_SECOND)
            passed += cut
            del held[:cut]
    if len(held) > tenth:
        yield Stretch(passed / BYTES_A_SECOND, "wav", _wav(bytes(held)), len(held) / BYTES_A_SECOND)


def _wav_stretches(data: bytes) -> Iterator[Stretch]:
    with wave.open(BytesIO(data)) as file:
        channels, width, rate = file.getparams()[:3]
        _check_duration(len(data) / (channels * width * rate))
        for number, samples in enumerate(iter(lambda: file.readframes(STRETCH * rate), b"")):
            seconds = len(samples) / (channels * width * rate)
            yield Stretch(number * STRETCH, "wav", _wav(samples, channels, width, rate), seconds)


def _mp3_stretches(data: bytes) -> Iterator[Stretch]:
    """Any run of an MP3's frames is an MP3."""
    cuts, elapsed = list[tuple[int, float]](), 0.0
    for offset, seconds in _mp3_frames(data):
        if not cuts or elapsed - cuts[-1][1] >= STRETCH:
            cuts.append((offset, elapsed))
        elapsed += seconds
    _check_duration(elapsed)
    if len(cuts) > 1 and elapsed - cuts[-1][1] < 1:  # providers refuse a scrap
        cuts.pop()
    for (offset, start), (end, until) in pairwise([*cuts, (len(data), elapsed)]):
        yield Stretch(start, "mp3", data[offset:end], until - start)


def _mp3_frames(data: bytes) -> Iterator[tuple[int, float]]:
    """Where each begins, and how long it lasts."""
    tag = sum(byte << 7 * place for place, byte in enumerate(data[9:5:-1]))
    offset = 10 + tag if data.startswith(b"ID3") else 0
    while found := _MP3_FRAME.search(data, offset):
        _, second, third = found[0]
        version, rate_code, offset = second >> 3 & 3, third >> 2 & 3, found.start() + 1
        if rate_code == 3:
            continue
        rate = (44_100, 48_000, 32_000)[rate_code] // {3: 1, 2: 2, 0: 4}[version]
        samples, kilobits = (1152, _KILOBITS) if version == 3 else (576, _LOW_KILOBITS)
        offset = found.start() + samples * kilobits[(third >> 4) - 1] * 125 // rate + (third >> 1 & 1)
        # An encoder's first frame states the length of the whole, which would be wrong for a part.
        if not re.search(rb"Xing|Info", data[found.start() : found.start() + 40]):
            yield found.start(), samples / rate


def _check_duration(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise TooLarge(f"it lasts longer than the limit of {MAX_HOURS} hours. Split it.")


def _wav(samples: bytes, channels: int = 1, width: int = 2, rate: int = RATE) -> bytes:
    packed = BytesIO()
    with wave.open(packed, "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(samples)
    return packed.getvalue()
