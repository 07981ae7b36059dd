"""Audio and video. They are transcribed a stretch at a time, which gives each its timestamp."""

import re
from functools import partial

from core.errors import Unreadable
from core.ports.documents import Document
from infra.readers.dates import date_in_name
from infra.readers.stretches import stretches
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
