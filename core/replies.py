"""What the bot says back. The JSON form of these is a public contract."""

from datetime import date
from typing import Literal, Self

from pydantic import Field

from core.values import Frozen

Intent = Literal[
    "remember", "ask", "brief", "correct", "forget", "undo", "chat", "merge", "split", "rename",
    "look_up", "setting", "status", "digest", "reminder",
]  # fmt: skip
GapKind = Literal["stale", "contradiction", "unsourced", "missing", "ambiguous"]


class Place(Frozen):
    brain: str
    source: str
    span: tuple[int, int]


class Cited(Frozen):
    number: int  # as the text cites it; a source that is quoted twice has one number
    slug: str
    title: str
    quote: str  # word for word from the source
    said: date | None = None
    url: str | None = None
    private: bool = False
    place: Place | None = Field(default=None, exclude=True)  # for a link to open


class Entity(Frozen):
    slug: str
    title: str


class Commitment(Frozen):
    id: str
    debtor: str
    creditor: str | None
    text: str
    due: date | None
    status: Literal["open", "done", "dropped"]


class Gap(Frozen):
    kind: GapKind
    text: str


class Button(Frozen):
    label: str
    value: str  # comes back when it is pressed; at most 64 bytes


class Link(Frozen):
    """Characters of a reply's text that open an address."""

    start: int
    end: int
    url: str


class Mark(Frozen):
    """Where a reply's text cites a source. A "[1]" that somebody typed has none."""

    start: int
    end: int  # under "Sources", the end of the source's description
    brain: str
    number: int

    def moved(self, by: int) -> Self:
        return self.but(start=self.start + by, end=self.end + by)


class Reply(Frozen):
    intent: Intent
    text: str  # plain text and complete in itself: "[2]" points at a line under "Sources"
    found: bool = False
    sources: list[Cited] = []
    entities: list[Entity] = []
    commitments: list[Commitment] = []
    gaps: list[Gap] = []
    pending: list[str] = []  # steps that are still to be done for what was just saved
    unfinished: list[str] = Field(default=[], exclude=True)  # the sources that those steps are for
    looking_up: str = Field(default="", exclude=True)  # the page whose look-up is still to be done
    undoing: bool = Field(default=False, exclude=True)  # the rest of an undo is still to be done
    buttons: list[Button] = Field(default=[], exclude=True)  # for the chats that can show them
    links: list[Link] = Field(default=[], exclude=True)  # likewise; in the order of the text
    marks: list[Mark] = Field(default=[], exclude=True)  # in the order of the text
    explanation: list[str] = Field(default=[], exclude=True)  # how it came about, for `--explain`

    def led_by(self, opening: str) -> Self:
        """With the opening before its text, and its marks moved along."""
        marks = [mark.moved(len(opening)) for mark in self.marks]
        return self.but(text=opening + self.text, marks=marks)

    def followed_by(self, *lines: str) -> Self:
        return self.but(text="\n".join([self.text, *lines]))
