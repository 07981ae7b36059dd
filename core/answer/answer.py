"""An answer as data, and as the plain text that chats, the terminal and agents get.

The site renders it as HTML, and the phone as speech.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from core.language.voice import Voice, voice
from core.memory.records import Fact
from core.replies import Cited, Commitment, Entity, Gap, Intent, Mark, Reply

BULLET = "• "

Line = tuple[str | int, ...]  # words, and between them the numbers of the sources that they cite


class Reference(NamedTuple):
    """An entry in an answer's list of sources."""

    number: int
    description: str
    url: str = ""


@dataclass(frozen=True, slots=True)
class Answer:
    intent: Intent
    lines: Sequence[Line]  # an empty one ends a paragraph
    found: bool = False
    gaps: Sequence[Gap] = ()
    warnings: Sequence[str] = ()  # the gaps that the lines don't already state
    notice: str = ""  # on Farley's own state, such as a search that had to do without a model
    sources: Sequence[Cited] = ()
    references: Sequence[Reference] = ()
    entities: Sequence[Entity] = ()
    commitments: Sequence[Commitment] = ()
    is_written: bool = False  # by a language model, and not quoted
    brain: str = ""  # which holds the sources
    voice: Voice = field(default_factory=voice)

    # What the conversation needs to follow up on it.
    facts: Sequence[Fact] = ()  # those that answer
    steps: Sequence[Fact] = ()  # shown only as context, or to say who was meant, so "forget that" leaves them
    listed: Sequence[str] = ()  # the promises that it numbers
    about: Sequence[str] = ()  # the pages that a following "she" may mean
    negated: bool = False  # its best sentence says what is not so

    def paragraphs(self) -> list[list[Line]]:
        """Its lines and then its warnings, which is all that it says apart from its sources and notice."""
        warnings = list(self.warnings)
        if warnings and self.intent == "brief":
            warnings = [self.voice("heads_up"), *(BULLET + warning for warning in warnings)]
        lines = [*self.lines, (), *((warning,) for warning in warnings)]
        return [list(group) for is_filled, group in groupby(lines, bool) if is_filled]


def as_reply(answer: Answer) -> Reply:
    """The reply's marks say where its text cites a source, so that a chat can put a link there."""
    text = _Text(answer.brain)
    for paragraph in answer.paragraphs():
        text.begin_paragraph()
        for position, line in enumerate(paragraph):
            text.write("\n" if position else "")
            for run in line:
                text.write(run) if isinstance(run, str) else text.cite(run)
    if answer.references:
        text.begin_paragraph()
        text.write(answer.voice("sources"))
    for number, description, url in answer.references:
        text.write("\n")
        text.cite(number, f" {description}")  # the whole line is the link, since a finger misses "[1]"
        text.write(f", {url}" if url else "")
    if answer.notice:
        text.begin_paragraph()
        text.write(answer.notice)
    return Reply(
        intent=answer.intent,
        text=text.written,
        marks=text.marks,
        found=answer.found,
        sources=list(answer.sources),
        entities=list(answer.entities),
        commitments=list(answer.commitments),
        gaps=list(answer.gaps),
    )


class _Text:
    def __init__(self, brain: str) -> None:
        self.brain, self.written, self.marks = brain, "", list[Mark]()

    def write(self, words: str) -> None:
        self.written += words

    def begin_paragraph(self) -> None:
        self.write("\n\n" if self.written else "")

    def cite(self, number: int, description: str = "") -> None:
        start = len(self.written)
        self.write(f"[{number}]{description}")
        self.marks.append(Mark(start=start, end=len(self.written), brain=self.brain, number=number))
