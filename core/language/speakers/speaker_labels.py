"""Labels that may say who speaks, such as "Alice:" or "[10:02] Bob": their layouts, and whether their
words can be a speaker's name.
"""

import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from core.folding import words
from core.language.words.dictionary import given_names, is_ordinary, places
from core.language.words.lexicon import language, says
from core.language.words.terms import data_lines
from core.language.words.tokens import EMOJI
from core.values import Span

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


class Label(NamedTuple):
    """A label that may open a turn: its whole span, the span of its name, and the speaker."""

    span: Span
    name: Span
    speaker: str  # a folded name, OWNER or BOT


def before_colons(text: str) -> list[Label]:
    """Finds labels like "Ana Ruiz: " that open a line, perhaps with a bullet, a time or a role.

    It goes by shape alone, so "Note: " is found too.
    """
    return [_label(found) for found in _BEFORE_COLON.finditer(text) if _is_short(found["name"])]


def above_words(text: str) -> list[Label]:
    """Finds labels that give a name and a time above each turn, as Otter and Slack write them."""
    found = max((_headings(layout, text) for layout in _ABOVE_WORDS), key=len)
    labels = [_label(one) for one in found]
    speakers = {one.speaker for one in labels}
    if sum(map(may_be_somebody, speakers)) * 2 <= len(speakers):
        return []
    is_timed_as_speech = any(_is_elapsed(one["time"]) or "\n" in one[0] for one in found)
    if len(speakers) == 1:
        return labels if is_timed_as_speech and is_surely_somebody(labels[0].speaker) else []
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


def label_length(line: str) -> int:
    """Counts the characters of the speaker label that opens the line, or gives 0."""
    found = _BEFORE_COLON.match(line)
    if found and _is_short(found["name"]):
        return found.end()
    headings = (one for layout in _ABOVE_WORDS if (one := layout.fullmatch(line)))
    return len(line) if any(is_surely_somebody(speaker_of(one["name"])) for one in headings) else 0


def _headings(layout: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Finds the headings in this layout whose name is capitalised or is one word, like a user name.

    "Call Ana at 10:05" is neither.
    """
    return [one for one in layout.finditer(text) if " " not in one["name"] or _is_capitalised(one["name"])]


def _is_capitalised(name: str) -> bool:
    return is_unnamed(name.lower()) or not (name[0].islower() or name.split()[-1].islower())


def _is_short(name: str) -> bool:
    """Whether the words are few enough for a label: up to three, or four if they are a full name."""
    return name.count(" ") < 3 or (_is_capitalised(name) and is_surely_somebody(speaker_of(name)))


def _is_elapsed(time: str) -> bool:
    return time.count(":") == 2 or int(time.partition(":")[0]) == 0


def _label(found: re.Match[str]) -> Label:
    return Label(Span(*found.span()), Span(*found.span("name")), speaker_of(found["name"]) or "somebody")


@cache
def speaker_words(kind: str) -> frozenset[str]:
    """Gives the words of one kind, such as "owner" or "says", from the lists in data/speakers."""
    return frozenset(word for line in data_lines("speakers") if line[:1] == [kind] for word in line[1:])


def speaker_of(label: str) -> str:
    """Gives the speaker that a label names: OWNER, BOT or the folded name."""
    name = " ".join(words(label))
    return OWNER if name in speaker_words("owner") else BOT if name in speaker_words("bot") else name


def is_unnamed(speaker: str) -> bool:
    """Whether it is a transcriber's label for an unknown voice: "Speaker 2", "Unknown Speaker"."""
    return _UNNAMED.fullmatch(speaker) is not None


def is_numbered(speaker: str) -> bool:
    """Whether it is a label like "Speaker 2", which is one voice throughout, unlike "Unknown Speaker"."""
    return is_unnamed(speaker) and not speaker.endswith("speaker")


def paired(speakers: Collection[str]) -> set[str]:
    """Gives the speakers that mark a dialogue by appearing together, as "Q" and "A" do."""
    return {one for pair in _pairs() if all(one in speakers for one in pair) for one in pair}


@cache
def _pairs() -> list[list[str]]:
    return [list(map(speaker_of, line[1:])) for line in data_lines("speakers") if line[:1] == ["pair"]]


def is_surely_somebody(speaker: str) -> bool:
    """Whether the label is the owner's, a bot's or an unnamed voice's, or opens with a given name."""
    return speaker in (OWNER, BOT) or is_unnamed(speaker) or speaker.partition(" ")[0] in given_names()


def may_be_somebody(speaker: str) -> bool:
    """Whether the label could be a speaker's: a name, an unknown word or a part such as "Caller".

    "Note", "Monday" and "Action items" could not.
    """
    first = speaker.partition(" ")[0]
    if is_surely_somebody(speaker) or first in speaker_words("part"):
        return True
    is_a_day = not language().classes(first).isdisjoint({"weekday", "month", "named_day"})
    return not (is_ordinary(first) or is_a_day or speaker in places() or first in speaker_words("field"))
