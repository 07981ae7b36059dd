"""Captions and the transcripts of calls, as lines of "Name: words" that know their times."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from core.memory.records import derived_id
from core.ports.documents import Document, Party
from infra.readers.bylines import person_name
from infra.readers.dates import date_in_name, read_date, without_date
from infra.readers.upload import Upload, clock, marked, nothing_in

PREAMBLE_LINES = 12
PARAGRAPH = 600  # characters, after which captions without speakers start a new line

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}"
_NAME = r"[^\W\d][^\n:：<>\[\]]{0,60}?"
_TIMING = re.compile(rf"^ *({_TIME})(?:[.,:]\d+)? *--> *{_TIME}.*", re.MULTILINE)
# Teams and Otter write "Name  0:03" above the words. Zoom's saved captions have "[Name] 14:05:01".
_HEADING = re.compile(rf"^(?:\[({_NAME})\] |({_NAME})(?:  |\t)) *+({_TIME}) *$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]*)? +([^>]{1,80})>")
_LABEL = re.compile(rf"(?:>> *)?({_NAME})(?:: |：)(.*)", re.DOTALL)
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]{0,200}>|\{\\[^{}]{0,80}\}")
_UNNAMED = re.compile(
    r"(?:unknown|unidentified)?[ _]*(?:speaker|participant|guest)?[ _]*(?:\d+|[a-z])?", re.IGNORECASE
)
_FILE_WORDS = re.compile(
    r"(?:meeting[ _])?(?:recording|transcript|saved_closed_caption)|closed_caption|\b\d{9,}\b", re.IGNORECASE
)


class Cue(NamedTuple):
    seconds: int
    speaker: str
    words: str


def recognises(upload: Upload) -> bool:
    return is_transcript(upload.head)


def kind_of(upload: Upload) -> str:
    is_numbered = _TIMING.search(upload.head) and upload.head[0].isdigit()
    return "vtt" if upload.head.startswith("WEBVTT") else "srt" if is_numbered else "txt"


def is_transcript(text: str) -> bool:
    """A note may quote a caption, so one must come near the top, and not under a note's own markup."""
    if text.startswith("WEBVTT"):
        return True
    first = _TIMING.search(text) or _HEADING.search(text)
    if not first or text.count("\n", 0, first.start()) > PREAMBLE_LINES * 2:
        return False
    before = text[: first.start()].strip()
    if first.re is _TIMING:
        return not before or before.isdigit()
    speakers = [one[1] or one[2] for one in _HEADING.finditer(text)]
    return len(speakers) > len(set(speakers)) and not re.search(r"^(?:---|```)", before, re.MULTILINE)


def read(upload: Upload) -> Document:
    return replace(read_text(upload.decoded.text, upload.name), repairs=upload.decoded.repairs)


def read_text(text: str, name: str) -> Document:
    timed = _TIMING.search(text) is not None
    cues = _with_labels(list(_timed_cues(text))) if timed else list(_headed_cues(text))
    words, marks = marked(laid_out(cues))
    if not words:
        raise nothing_in("the transcript has no words in it.")
    speakers = list(dict.fromkeys(cue.speaker for cue in cues if cue.speaker))
    named = [speaker for speaker in speakers if is_named(speaker)]
    preamble = [] if timed else _preamble(text)
    return Document(
        words,
        title=_title("".join(preamble[:1])) or _title(_name_of(name)),
        type="meeting" if len(speakers) > 1 else "",
        authors=tuple(named) if len(speakers) == 1 else (),
        written=_date_in(preamble) or date_in_name(name),
        form="transcript",
        key=derived_id("transcript", words),
        marks=marks,
        people=tuple(Party(speaker) for speaker in named),
        published=not named,
    )


def is_named(speaker: str) -> bool:
    """ "Speaker 2" is nobody."""
    return not _UNNAMED.fullmatch(speaker)


def _timed_cues(text: str) -> Iterator[Cue]:
    timings, shown = list(_TIMING.finditer(text)), list[str]()
    rolls = re.search(r"<\d\d:\d\d[:.\d]+>", text) is not None  # automatic captions repeat the line above
    names_above = not text.lstrip().startswith("WEBVTT") and _has_name_lines(text, timings)
    for timing, lines in zip(timings, _payloads(text, timings), strict=True):
        speaker = person_name(lines.pop(0)) if names_above and len(lines) > 1 else ""
        if rolls:
            bare = [_bare(line) for line in lines]
            lines, shown = (
                [line for line, words in zip(lines, bare, strict=True) if words not in shown],
                bare or shown,
            )
        opening, *voiced = _VOICE.split(" ".join(lines))
        for voice, words in zip([speaker, *voiced[::2]], [opening, *voiced[1::2]], strict=True):
            if words := _bare(words):
                yield Cue(_seconds(timing[1]), person_name(html.unescape(voice)), words)


def _payloads(text: str, timings: list[re.Match[str]]) -> Iterator[list[str]]:
    """A cue ends at an empty line. What follows is a comment, or the number of the next."""
    for timing, end in zip(timings, [*(one.start() for one in timings[1:]), len(text)], strict=True):
        payload, gap, _ = text[timing.end() : end].partition("\n\n")
        lines = [line for line in payload.split("\n") if line.strip()]
        yield lines[:-1] if not gap and end < len(text) and lines and lines[-1].strip().isdigit() else lines


def _has_name_lines(text: str, timings: list[re.Match[str]]) -> bool:
    """Teams puts the speaker on a line of their own, and numbers no cue."""
    firsts = [lines[0].strip() for lines in _payloads(text, timings) if len(lines) > 1]
    names = [one for one in firsts if len(one) < 60 and not one[0].islower() and one[-1] not in ".,?!"]
    return "," not in timings[0][0] and len(names) * 10 >= len(timings) * 9 and not text.lstrip()[0].isalpha()


def _with_labels(cues: list[Cue]) -> list[Cue]:
    """Zoom opens each cue with "Name: ". Among other captions, a colon is just a colon."""
    labels = [None if cue.speaker else _LABEL.fullmatch(cue.words) for cue in cues]
    labels = [one if one and len(one[1].split()) <= 6 else None for one in labels]
    if sum(map(bool, labels)) * 3 < len(cues):
        return cues
    return [
        Cue(cue.seconds, person_name(label[1]), label[2]) if label else cue
        for cue, label in zip(cues, labels, strict=True)
    ]


def _headed_cues(text: str) -> Iterator[Cue]:
    _, *fields = _HEADING.split(text)
    for bracketed, bare, time, words in zip(*[iter(fields)] * 4, strict=True):
        said = re.sub(r"^.* (?:started|stopped) transcription$", "", words, flags=re.MULTILINE)
        yield Cue(_seconds(time), person_name(bracketed or bare), " ".join(said.split()))


def laid_out(cues: list[Cue]) -> Iterator[tuple[str, str]]:
    speaker, length, last = "", 0, ""
    for cue in (cue for cue in cues if cue.words):
        if cue.speaker and cue.speaker != speaker:
            speaker, lead, length = cue.speaker, f"\n{cue.speaker}: ", 0
        elif not speaker and length > PARAGRAPH and last.endswith((".", "?", "!", "。")):
            lead, length = "\n", 0
        else:
            lead = " "
        length, last = length + len(cue.words), cue.words
        yield clock(cue.seconds), lead + cue.words


def _bare(markup: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", markup)).split())


def _seconds(time: str) -> int:
    return sum(int(part) * 60**place for place, part in enumerate(reversed(time.split(":"))))


def _preamble(text: str) -> list[str]:
    return [line.strip("# ") for line in _HEADING.split(text, 1)[0].split("\n") if line.strip("# ")]


def _date_in(lines: list[str]) -> datetime | date | None:
    for line in lines:
        with suppress(ValueError):
            return read_date(line)
    return date_in_name(" ".join(lines))


def _name_of(path: str) -> str:
    """Zoom names the folder for the meeting, and every file in it alike."""
    file = PurePosixPath(path)
    stem = re.sub(r"\.(?:transcript|cc|[a-z]{2}(?:-[A-Z]{2})?)$", "", file.stem)
    return stem if _title(stem) or not date_in_name(file.parent.name) else file.parent.name


def _title(name: str) -> str:
    return " ".join(_FILE_WORDS.sub(" ", without_date(name)).replace("_", " ").split()).strip("-– .")
