"""Who says what in a transcript, going by labels such as "Alice:" at the start of a line."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.folding import words
from core.language.speakers.speaker_labels import (
    BOT,
    CLOCK_LINE,
    OWNER,
    Label,
    above_words,
    before_colons,
    is_surely_somebody,
    is_unnamed,
    label_length,
    may_be_somebody,
    paired,
    senders,
    speaker_words,
)
from core.language.words.lexicon import says
from core.values import Span

__all__ = ["BOT", "OWNER", "Turn", "speaker_words", "turn_at", "turns"]

DENSE, MOSTLY = 0.9, 0.75  # shares of the lines that have a label
SAMPLE = 60  # the turns that are read to tell talk from a form

_TIME_STAMP = re.compile(r"^### \d\d:\d\d$", re.MULTILINE)  # an imported chat opens with one
_SECTION = re.compile(r"^(?:#{1,6} |-{3,}$)", re.MULTILINE)


class Turn(NamedTuple):
    """What one speaker says at a stretch, with its label."""

    span: Span
    speaker: str  # a folded name, OWNER, BOT, or empty when there is no label
    opening: int  # where its label ends

    @property
    def words(self) -> Span:
        """The span of what is said, without the label."""
        return Span(self.opening, self.span.end)


class Speakers(NamedTuple):
    """The labels that open turns in a text, and whether the layout alone shows that it is speech."""

    labels: Sequence[Label]
    are_sure: bool = False  # the layout shows that it is speech, whatever is said


@lru_cache(maxsize=32)  # an answer asks again for each line that it reads
def turns(text: str) -> Sequence[Turn]:
    """Cuts the text into turns that cover all of it. A text that is no conversation is one turn."""
    labels, are_sure = speakers_in(text)
    spoken = [Turn(one.span, one.speaker, one.span.end) for one in labels]
    # A heading such as "## My thoughts" ends a turn, but not a chatbot's, whose answers have their own.
    breaks = (_SECTION if are_sure else _TIME_STAMP).finditer(text) if spoken else ()
    pauses = [Turn(Span(found.start(), found.start()), "", found.start()) for found in breaks]
    starts = {one.span.start: one for one in sorted([Turn(Span(0, 0), "", 0), *pauses, *spoken])}
    ends = [*list(starts)[1:], len(text)]
    return [
        one._replace(span=Span(start, end)) for (start, one), end in zip(starts.items(), ends, strict=True)
    ]


@lru_cache(maxsize=32)
def speakers_in(text: str) -> Speakers:
    """Finds the labels that open speakers' turns. A text that is no conversation has none."""
    if _TIME_STAMP.match(text):
        return Speakers(senders(text) if _is_a_chats_page(text) else before_colons(text))
    written, headings = before_colons(text), above_words(text)
    inline = _of_speakers(text, written)
    if len(headings) * 2 > len(inline.labels):
        return Speakers(headings, are_sure=True)
    return inline


def turn_at(talk: Sequence[Turn], position: int) -> Turn:
    return talk[bisect_right(talk, position, key=lambda one: one.span.start) - 1]


def labels_for(*names: str) -> set[str]:
    """Gives the labels that a transcript may use for somebody: each name in full, and its first word."""
    return {" ".join(words(name)[:length]) for name in names for length in (1, None)} - {""}


def without_label(line: str) -> str:
    return line[label_length(line) :]


def is_only_a_time(text: str, sentence: Span) -> bool:
    """Whether the sentence is just a time: a heading on a chat's page, or a line in a transcript."""
    line = text.rfind("\n", 0, sentence.start) + 1, sentence.end
    if _TIME_STAMP.fullmatch(text, *line):
        return True
    return CLOCK_LINE.fullmatch(text, *line) is not None and bool(speakers_in(text).labels)


def is_a_time_stamp(text: str, sentence: Span) -> bool:
    """Whether the sentence is a time, or the name and time above a turn, which nobody said."""
    turn = turn_at(turns(text), sentence.start)
    is_a_heading = sentence.end <= turn.opening and text[turn.opening : turn.opening + 1] == "\n"
    return is_a_heading or is_only_a_time(text, sentence)


def _is_a_chats_page(text: str) -> bool:
    """Whether a sender stands straight below a time heading. A diary has such headings, but no senders."""
    openings = {one.span.start for one in senders(text)}
    return any(found.end() + 1 in openings for found in _TIME_STAMP.finditer(text))


def _of_speakers(text: str, labels: list[Label]) -> Speakers:
    """Picks out the labels that are speakers', mainly because they recur.

    Where nearly every line is a turn, a name needn't recur.
    """
    counts = Counter(one.speaker for one in labels)
    if OWNER in counts and BOT in counts:  # a chatbot's answers are full of headings that look like labels
        return Speakers([one for one in labels if one.speaker in (OWNER, BOT)])
    sure = {*filter(is_unnamed, counts), *paired(counts)}
    recurring = [one for one in labels if counts[one.speaker] > 1]
    if len({one.speaker for one in recurring}) < 2 or _are_fields(text, recurring):
        recurring = []
    others = [one for one in recurring if one.speaker not in sure]
    if sure and len({one.speaker for one in others}) > 1 and _are_fields(text, others):
        recurring = []  # the keys above a list of questions and answers
    known = {one.speaker for one in recurring} | sure | _in_first_person(text, labels, sure)
    chosen = [one for one in labels if one.speaker in known]
    if len(known) < 2 and not (sure and says(text[:2000], "speaker")):
        return Speakers([])
    since = labels[labels.index(chosen[0]) :]  # before that stand "Date:" and "Attendees:"
    lines = map(str.strip, text[since[0].span.start :].splitlines())
    spoken = sum(line[:1] not in "#" and not CLOCK_LINE.fullmatch(line) for line in lines)
    if not (recurring or sure or len(since) >= MOSTLY * spoken):
        return Speakers([])  # a note with a line or two about people
    if len(since) >= DENSE * spoken:
        chosen = [one for one in since if one.speaker in known or may_be_somebody(one.speaker)]
    return Speakers(chosen, bool(sure))


def _in_first_person(text: str, labels: list[Label], sure: set[str]) -> set[str]:
    """Finds the speakers of a short exchange, in which nobody recurs but somebody says "I".

    A name after a bullet is skipped, since it more often says whom the line is about.
    """
    named = [
        one
        for one in labels
        if is_surely_somebody(one.speaker) and text[one.span.start : one.span.start + 2] not in ("- ", "* ")
    ]
    is_speech = sure or any(says(_first_line(text, one), "speaker") for one in named[:SAMPLE])
    speakers = {one.speaker for one in named}
    return speakers if is_speech and len(speakers | sure) > 1 else set()


def _are_fields(text: str, labels: list[Label]) -> bool:
    """Whether recurring labels are the keys of a form, and not speakers.

    Keys recur too, but they are not people, and their values don't talk to each other.
    """
    keys = {one.speaker for one in labels}
    if sum(map(is_surely_somebody, keys)) * 2 > len(keys):
        return False
    if sum(one.speaker != following.speaker for one, following in pairwise(labels)) < len(keys):
        return True  # each comes in one run, so nobody answers anybody
    if _talk(text, labels):
        return False
    sections = [found.start() for found in _SECTION.finditer(text)]
    places = {(bisect_right(sections, one.span.end), one.speaker) for one in labels}
    is_a_record_each = len(places) == len(labels)
    return is_a_record_each or sum(map(may_be_somebody, keys)) * 2 <= len(keys)


def _talk(text: str, labels: list[Label]) -> bool:
    """Whether the labelled lines talk to each other.

    One speaker must ask or say "you", and another must speak in person too or be the only one to
    answer.
    """
    said = [(one.speaker, _first_line(text, one)) for one in labels[:SAMPLE]]
    addressing = {who for who, line in said if line.endswith(("?", "？")) or says(line, "listener")}
    personal = {who for who, line in said if says(line, "speaker", "speakers", "small_talk", "thanks")}
    is_a_pair = len({who for who, _ in said}) == 2 and any(may_be_somebody(who) for who, _ in said)
    return bool(addressing) and (len(addressing | personal) > 1 or is_a_pair)


def _first_line(text: str, label: Label) -> str:
    return text[label.span.end : label.span.end + 300].strip().partition("\n")[0].strip()
