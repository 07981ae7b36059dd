"""Any recording as WAV, for a transcriber that takes few formats. On AWS a function of its own does it."""

import io
import json
import wave
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from core.errors import TooLarge, Unavailable, Unreadable
from core.memory.records import new_id
from core.ports.storage import Blobs

RATE, MAX_HOURS = 16_000, 3
PARTITION = "decoder"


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
