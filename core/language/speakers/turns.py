"""Who says what in a transcript, going by labels such as "Alice:" or "[10:02] Bob" at the start of a line."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from core.folding import words
from core.language.words.dictionary import given_names, is_ordinary, places
from core.language.words.lexicon import language, says
from core.language.words.terms import data_lines
from core.language.words.tokens import EMOJI
from core.values import Span

__all__ = ["BOT", "OWNER", "Turn", "speaker_words", "turn_at", "turns"]

DENSE, MOSTLY = 0.9, 0.75  # shares of the lines that have a label
SAMPLE = 60  # the turns that are read to tell talk from a form

_TIME_STAMP = re.compile(r"^### \d\d:\d\d$", re.MULTILINE)  # an imported chat opens with one
_SECTION = re.compile(r"^(?:#{1,6} |-{3,}$)", re.MULTILINE)

LONGEST_SENDER = 80  # characters
SHORT_SENDER = 40

_WORD = r"[^\W\d][\w'’.-]{0,30}"
_NAME = rf"(?i:speaker|participant) \d{{1,2}}|{_WORD}(?: {_WORD}){{0,3}}"
_EMOJI = rf"(?: ?{EMOJI}){{0,8}}"
_ASIDE = r"(?: \([^\W\d][^()\n]{0,60}\))?"  # a role, a team or pronouns
_WHO = rf"\*{{0,2}}(?P<name>{_NAME}){_EMOJI}{_ASIDE}\*{{0,2}}{_ASIDE}"
_CLOCK = r"(?P<time>\d{1,2}:\d\d(?::\d\d)?)(?:\.\d{1,3})?(?:[ \u202f]?(?i:[ap]m))?"
_TIME = rf"\*{{0,2}}[\[(]?{_CLOCK}[\])]?\*{{0,2}}"
_STATUS = r"(?::[\w+-]{1,40}:)?"  # Slack's emoji, once copied
_START = r"^(?:\A +)?"  # the first may follow a blanked "remember this"

_BEFORE_COLON = re.compile(
    rf"{_START}(?:[-*>] )?(?:[\[(]?\d[\d:., /-]{{3,24}}[\])]? )?{_WHO}"
    r"(?: [\[(][\d:.]{4,12}[\])])?(?::\*{0,2}\s|：)",
    re.MULTILINE,
)
_ABOVE_WORDS = [
    re.compile(rf"{_START}(?:#{{1,6}} )?{layout}:? *$(?=\s+\S|\Z)", re.MULTILINE)
    for layout in (
        rf"{_WHO}(?::\*{{0,2}})?(?: [-–—·|])?[ \t]+{_TIME}",
        rf"{_WHO}\n{_STATUS}[ \t\xa0]*{_TIME}",
        rf"{_TIME}(?: [-–—·|])? +{_WHO}",
        rf"\[(?P<name>{_NAME})\] {_TIME}",
    )
]
_SENDER = re.compile(rf"^(?!### )(?P<name>[^\n:：]{{1,{LONGEST_SENDER}}}): ", re.MULTILINE)
CLOCK_LINE = re.compile(rf"[ \t\xa0]*+{_STATUS}[ \t\xa0]*{_TIME} *")

OWNER, BOT = "<owner>", "<bot>"
_UNNAMED = re.compile(r"(?:speaker|participant) (?:\d+|[a-z])|(?:unknown|unidentified) speaker")


class Turn(NamedTuple):
    """What one speaker says at a stretch, with its label."""

    span: Span
    speaker: str  # a folded name, OWNER, BOT, or empty when there is no label
    opening: int  # where its label ends

    @property
    def words(self) -> Span:
        """The span of what is said, without the label."""
        return Span(self.opening, self.span.end)


class Label(NamedTuple):
    """A label that may open a turn: its whole span, the span of its name, and the speaker."""

    span: Span
    name: Span
    speaker: str  # a folded name, OWNER or BOT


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
    if ":" not in text and "：" not in text:  # every label has one, if only in its time
        return Speakers([])
    if _TIME_STAMP.match(text):
        return Speakers(senders(text) if _is_a_chats_page(text) else before_colons(text))
    written, headings = before_colons(text), _above_words(text)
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
    return line[_label_length(line) :]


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
    sure = {*filter(is_unnamed, counts), *_paired(counts)}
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
        chosen = [one for one in since if one.speaker in known or _may_be_somebody(one.speaker)]
    return Speakers(chosen, bool(sure))


def _in_first_person(text: str, labels: list[Label], sure: set[str]) -> set[str]:
    """Finds the speakers of a short exchange, in which nobody recurs but somebody says "I".

    A name after a bullet is skipped, since it more often says whom the line is about.
    """
    named = [
        one
        for one in labels
        if _is_surely_somebody(one.speaker) and text[one.span.start : one.span.start + 2] not in ("- ", "* ")
    ]
    is_speech = sure or any(says(_first_line(text, one), "speaker") for one in named[:SAMPLE])
    speakers = {one.speaker for one in named}
    return speakers if is_speech and len(speakers | sure) > 1 else set()


def _are_fields(text: str, labels: list[Label]) -> bool:
    """Whether recurring labels are the keys of a form, and not speakers.

    Keys recur too, but they are not people, and their values don't talk to each other.
    """
    keys = {one.speaker for one in labels}
    if sum(map(_is_surely_somebody, keys)) * 2 > len(keys):
        return False
    if sum(one.speaker != following.speaker for one, following in pairwise(labels)) < len(keys):
        return True  # each comes in one run, so nobody answers anybody
    if _talk(text, labels):
        return False
    sections = [found.start() for found in _SECTION.finditer(text)]
    places = {(bisect_right(sections, one.span.end), one.speaker) for one in labels}
    is_a_record_each = len(places) == len(labels)
    return is_a_record_each or sum(map(_may_be_somebody, keys)) * 2 <= len(keys)


def _talk(text: str, labels: list[Label]) -> bool:
    """Whether the labelled lines talk to each other.

    One speaker must ask or say "you", and another must speak in person too or be the only one to
    answer.
    """
    said = [(one.speaker, _first_line(text, one)) for one in labels[:SAMPLE]]
    addressing = {who for who, line in said if line.endswith(("?", "？")) or says(line, "listener")}
    personal = {who for who, line in said if says(line, "speaker", "speakers", "small_talk", "thanks")}
    is_a_pair = len({who for who, _ in said}) == 2 and any(_may_be_somebody(who) for who, _ in said)
    return bool(addressing) and (len(addressing | personal) > 1 or is_a_pair)


def _first_line(text: str, label: Label) -> str:
    return text[label.span.end : label.span.end + 300].strip().partition("\n")[0].strip()


def before_colons(text: str) -> list[Label]:
    """Finds labels like "Ana Ruiz: " that open a line, perhaps with a bullet, a time or a role.

    It goes by shape alone, so "Note: " is found too.
    """
    return [_label(found) for found in _BEFORE_COLON.finditer(text) if _is_short(found["name"])]


def _above_words(text: str) -> list[Label]:
    """Finds labels that give a name and a time above each turn, as Otter and Slack write them."""
    found = max((_headings(layout, text) for layout in _ABOVE_WORDS), key=len)
    labels = [_label(one) for one in found]
    speakers = {one.speaker for one in labels}
    if sum(map(_may_be_somebody, speakers)) * 2 <= len(speakers):
        return []
    is_timed_as_speech = any(_is_elapsed(one["time"]) or "\n" in one[0] for one in found)
    if len(speakers) == 1:
        return labels if is_timed_as_speech and _is_surely_somebody(labels[0].speaker) else []
    # A diary lists appointments in the same way, but they begin on the quarter hour.
    is_a_diary = not is_timed_as_speech and all(int(one["time"][-2:]) % 15 == 0 for one in found)
    return [] if is_a_diary else labels


def senders(chat: str) -> list[Label]:
    """Finds the sender labels on an imported chat's page, where a name is whatever its owner typed.

    A long one that says "I", "we" or "you" is skipped, as it could be the start of a sentence.
    """
    found = (one for one in _SENDER.finditer(chat) if one["name"].strip())
    return [
        _label(one)
        for one in found
        if len(one["name"]) <= SHORT_SENDER or not says(one["name"], "speaker", "speakers", "listener")
    ]


def _label_length(line: str) -> int:
    """Counts the characters of the speaker label that opens the line, or gives 0."""
    found = _BEFORE_COLON.match(line)
    if found and _is_short(found["name"]):
        return found.end()
    headings = (one for layout in _ABOVE_WORDS if (one := layout.fullmatch(line)))
    return len(line) if any(_is_surely_somebody(_speaker_of(one["name"])) for one in headings) else 0


def _headings(layout: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Finds the headings in this layout whose name is capitalised or is one word, like a user name.

    "Call Ana at 10:05" is neither.
    """
    return [one for one in layout.finditer(text) if " " not in one["name"] or _is_capitalised(one["name"])]


def _is_capitalised(name: str) -> bool:
    return is_unnamed(name.lower()) or not (name[0].islower() or name.split()[-1].islower())


def _is_short(name: str) -> bool:
    """Whether the words are few enough for a label: up to three, or four if they are a full name."""
    return name.count(" ") < 3 or (_is_capitalised(name) and _is_surely_somebody(_speaker_of(name)))


def _is_elapsed(time: str) -> bool:
    return time.count(":") == 2 or int(time.partition(":")[0]) == 0


def _label(found: re.Match[str]) -> Label:
    return Label(Span(*found.span()), Span(*found.span("name")), _speaker_of(found["name"]) or "somebody")


@cache
def speaker_words(kind: str) -> frozenset[str]:
    """Gives the words of one kind, such as "owner" or "says", from the lists in data/speakers."""
    return frozenset(word for line in data_lines("speakers") if line[:1] == [kind] for word in line[1:])


def _speaker_of(label: str) -> str:
    """Gives the speaker that a label names: OWNER, BOT or the folded name."""
    name = " ".join(words(label))
    return OWNER if name in speaker_words("owner") else BOT if name in speaker_words("bot") else name


def is_unnamed(speaker: str) -> bool:
    """Whether it is a transcriber's label for an unknown voice: "Speaker 2", "Unknown Speaker"."""
    return _UNNAMED.fullmatch(speaker) is not None


def is_numbered(speaker: str) -> bool:
    """Whether it is a label like "Speaker 2", which is one voice throughout, unlike "Unknown Speaker"."""
    return is_unnamed(speaker) and not speaker.endswith("speaker")


def _paired(speakers: Collection[str]) -> set[str]:
    """Gives the speakers that mark a dialogue by appearing together, as "Q" and "A" do."""
    return {one for pair in _pairs() if all(one in speakers for one in pair) for one in pair}


@cache
def _pairs() -> list[list[str]]:
    return [list(map(_speaker_of, line[1:])) for line in data_lines("speakers") if line[:1] == ["pair"]]


def _is_surely_somebody(speaker: str) -> bool:
    """Whether the label is the owner's, a bot's or an unnamed voice's, or opens with a given name."""
    return speaker in (OWNER, BOT) or is_unnamed(speaker) or speaker.partition(" ")[0] in given_names()


def _may_be_somebody(speaker: str) -> bool:
    """Whether the label could be a speaker's: a name, an unknown word or a part such as "Caller".

    "Note", "Monday" and "Action items" could not.
    """
    first = speaker.partition(" ")[0]
    if _is_surely_somebody(speaker) or first in speaker_words("part"):
        return True
    is_a_day = not language().classes(first).isdisjoint({"weekday", "month", "named_day"})
    return not (is_ordinary(first) or is_a_day or speaker in places() or first in speaker_words("field"))
