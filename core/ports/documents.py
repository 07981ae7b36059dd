"""Links and files, reduced to their text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal, Protocol

from core.values import Mark, Series

# What a document is, where that changes how it is kept.
Form = Literal["", "markdown", "event", "transcript", "mail", "chat", "contact", "bookmark", "table"]

# In a synced folder's file, what follows this line was written by Farley.
MARKER = "<!-- Farley keeps what follows up to date. Lines that you add below are moved above. -->"
SENT_TO = "Sent to"  # the header line in which a forwarded mail names its own recipients


@dataclass(frozen=True, slots=True)
class Party:
    """Somebody whom a document identifies, as against one whom its words merely name."""

    name: str = ""
    addresses: tuple[str, ...] = ()  # email addresses and phone numbers
    company: str = ""  # as their card states it, or as an attendee's address suggests it
    role: str = ""
    is_owner: bool = False


@dataclass(frozen=True, slots=True)
class Utterance:
    author: Party
    at: datetime  # without a zone, it is the owner's time
    text: str


@dataclass(frozen=True, slots=True)
class Original:
    """The file itself, where it holds more than its words: a layout, pictures, voices."""

    data: bytes = field(repr=False)
    suffix: str  # such as "pdf"


@dataclass(frozen=True, slots=True)
class Document:
    text: str  # Markdown, without front matter
    title: str = ""
    type: str = ""  # a page type, where the document states one
    authors: tuple[str, ...] = ()
    written: datetime | date | None = None
    summary: str = ""
    url: str = ""
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()  # what was wrong with the file and how it was read anyway
    form: Form = ""
    categories: tuple[str, ...] = ()  # any of which may name its type
    key: str = ""  # what identifies it whichever file it comes in, such as a Message-ID
    thread: tuple[str, ...] = ()  # keys: of its conversation's first mail, the one it answers, and its own
    revision: int = 0  # of two with one key, the higher is the newer
    path: str = ""  # its name inside the archive or the mail that held it
    marks: tuple[Mark, ...] = ()
    people: tuple[Party, ...] = ()  # who attends; who wrote and then who received; whose card it is
    messages: tuple[Utterance, ...] = ()  # a chat has these in place of a text
    published: bool = False  # written for the world, so its names make no pages and its "I" is nobody here
    cancelled: bool = False
    private: bool | None = None  # None where it doesn't say
    parts: tuple["Document", ...] = ()  # the further pages that the same file gives
    length: timedelta | None = None  # of one date in a calendar; a whole series has none
    original: Original | None = None
    series: Series | None = None


@dataclass(frozen=True, slots=True)
class Load:
    """What a piece of reading gives to a model that may charge for it."""

    seconds: float = 0  # of speech
    pictures: int = 0


# Runs a slow piece of reading, such as a scanned page, unless its words are known from an earlier try.
# It takes a name for the piece that is unique within the file, and may raise to end the reading for now.
Once = Callable[[str, Callable[[], str], Load], str]


def at_once(name: str, work: Callable[[], str], load: Load) -> str:
    return work()


class Web(Protocol):
    def read(self, url: str, once: Once = at_once) -> Document:
        """The article at the address. Raises Unreadable, or Unavailable where a later try may work."""


class Reader(Protocol):
    def read(self, name: str, data: bytes, once: Once = at_once) -> Document:
        """A file's main document, with any others as its parts. Raises Unreadable or TooLarge."""

    def decode(self, data: bytes) -> str:
        """A text file's characters as `read` takes them, with a line feed at the end of each line."""


class Folder(Protocol):
    """A folder of the person's own files. Paths are relative to it, with "/" between their parts."""

    def notes(self) -> list[str]:
        """The paths of its Markdown files, less the hidden ones."""

    def origin(self, path: str) -> str:
        """Where the file really is, as an import would give it."""

    def read(self, path: str) -> bytes | None:
        """None when there is no such file. Raises BadInput."""

    def write(self, path: str, data: bytes | None, expect: bytes | None) -> None:
        """Writes the file, or deletes it for None. Raises Conflict unless it holds what is expected."""
