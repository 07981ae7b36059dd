"""A calendar behind an address, as Google, Outlook and iCloud publish them. The address is a secret."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from core.errors import BadInput, Unavailable, Unreadable
from core.memory.records import derived_id
from core.ports.documents import Document
from core.ports.feeds import Listing
from infra.readers import calendars
from infra.readers.calendar_parts import HORIZON, instant
from infra.readers.fetcher import Fetcher
from infra.readers.upload import MEGABYTE

MAX_BYTES = 50 * MEGABYTE
MAX_SECONDS = 60
MAX_EVENTS = 5000  # whose fingerprints fit in one of the Store's items

_FIX = "Check its address in FARLEY_CALENDAR_URLS."


@dataclass(frozen=True, slots=True)
class CalendarFeed:
    url: str = field(repr=False)
    number: int
    allow_private: bool

    @property
    def id(self) -> str:
        return derived_id(self.url)

    @property
    def name(self) -> str:
        return f"calendar {self.number}"

    def check(self) -> str:
        return f"{len(self._listing(datetime.now(UTC)).events)} events"

    @contextmanager
    def open(self, position: str, now: datetime) -> Iterator[Listing]:
        yield self._listing(now)

    def _listing(self, now: datetime) -> Listing:
        # A series lists its dates around this. From Monday to Monday it is the same, and makes no revision.
        monday = instant(now.date() - timedelta(days=now.weekday()))
        try:
            found = calendars.events_in(self._download(), monday)
        except ValueError:
            raise Unavailable("it is damaged. If that lasts, publish the calendar again.") from None
        return nearest(found.events, found.whole, now)

    def _download(self) -> bytes:
        url = re.sub(r"(?i)^webcals?:", "https:", self.url)
        try:
            data = Fetcher(self.allow_private, MAX_BYTES, MAX_SECONDS).fetch(url).data
        except Unreadable as error:  # its advice is about links in a chat
            raise BadInput(f"{str(error).split('. ')[0].rstrip('.')}. {_FIX}") from None
        if b"BEGIN:VCALENDAR" not in data[:100].upper():
            raise BadInput(f"it is a web page or another file, not a calendar in iCal format. {_FIX}")
        if b"END:VCALENDAR" not in data[-100:].upper():
            raise Unavailable("the download broke off. The next poll tries again.")
        return data


def nearest(events: Sequence[Document], whole: bool, now: datetime) -> Listing:
    """The events within a year either way, the nearest first, as far as there is room."""

    def distance(event: Document) -> timedelta:
        """A series has no one date."""
        is_dated = event.length is not None and event.written
        return abs(instant(event.written or now) - now) if is_dated else timedelta()

    near = sorted((event for event in events if distance(event) <= HORIZON), key=distance)
    # An event that nearer ones have crowded out is not cancelled.
    return Listing(near[:MAX_EVENTS], whole=whole and len(near) <= MAX_EVENTS)
