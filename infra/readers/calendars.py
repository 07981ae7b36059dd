"""iCalendar files. An event with other people in it is a meeting, and so is each time that it recurs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from core.capture.meetings.meeting import ALSO_INVITED, PLACED, REPEATS, SOME_DATES, TIMED, TITLED
from core.memory.records import derived_id
from core.ports.documents import Document, Party
from infra.readers.bylines import is_robot, mail_party
from infra.readers.calendar_parts import (
    MAX_DATES,
    UNITS,
    Moment,
    as_list,
    dates_around,
    describe,
    instant,
    on_its_clock,
    parsed,
    series_of,
    zone_names,
)
from infra.readers.decoding import decode
from infra.readers.plain_html import plain_text
from infra.readers.upload import Upload, clean, together

SOON = timedelta(days=15)

# What Meet and Teams add to every invitation, between rules of their own.
_JOINING_DETAILS = re.compile(
    r"-::~[:~]{20,}-.*-::~[:~]{20,}-|(?<!_)_{40,}+\s+Microsoft Teams.*_{40,}", re.DOTALL
)
# Outlook keeps a meeting that its organiser has called off, and marks only its title.
_CALLED_OFF = re.compile(r"(?i)cancell?ed(?: event)?:")


def recognises(upload: Upload) -> bool:
    return re.match(r"BEGIN:V(?:CALENDAR|EVENT)\s", upload.head, re.IGNORECASE) is not None


class Events(NamedTuple):
    events: list[Document]
    repairs: list[str]
    whole: bool  # none was left out


def read(upload: Upload) -> Document:
    found = events_in(upload.data)
    return together(found.events, found.repairs, empty="the calendar holds no events.")


def events_in(data: bytes, around: datetime | None = None) -> Events:
    """A series gives its dates around a time, or else around when it was saved. Raises ValueError."""
    # Some programs fold a line in the middle of a character.
    unfolded = decode(re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", data))
    calendars, unknown, damaged = parsed(unfolded.text)
    documents, repairs, whole = [], list(unfolded.repairs), not damaged
    repairs += [f"Left out the events that are damaged or cut short ({damaged})."] if damaged else []
    repairs += [
        f'The time zone "{name[:60]}" is unknown, so its times were read as yours.' for name in unknown
    ]
    for calendar in calendars:
        series = defaultdict(list)
        for event in (one for one in calendar.walk() if one.name in UNITS):
            series[_text(event, "UID") or derived_id(event.to_ical())].append(event)
        for uid, events in series.items():
            try:
                documents += _Series(calendar, uid, events).documents(around)
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
                repairs.append(f'Left out "{_text(events[0], "SUMMARY")[:60]}", whose dates can\'t be read.')
                whole = False
    return Events(documents, repairs, whole)


class _Series:
    """All that a calendar says under one UID: an event, its rule, and the exceptions to that."""

    def __init__(self, calendar: Any, uid: str, events: list[Any]) -> None:
        events = sorted(events, key=_revision)
        zone = _text(calendar, "X-WR-TIMEZONE")
        self.zone = ZoneInfo(zone) if zone and zone in zone_names() else None
        self.uid, self.withdrawn = uid, _text(calendar, "METHOD").upper() == "CANCEL"
        self.holder = _text(calendar, "X-WR-CALNAME").lower()  # Google names a calendar for its address
        self.master = next((one for one in reversed(events) if "RECURRENCE-ID" not in one), None)
        self.exceptions = {instant(one["RECURRENCE-ID"].dt): one for one in events if "RECURRENCE-ID" in one}
        stamps = [instant(one["DTSTAMP"].dt) for one in events if "DTSTAMP" in one]
        self.saved = max(stamps, default=None)
        self.daily_at_most = True

    def documents(self, around: datetime | None) -> list[Document]:
        master = self.master
        if master is None:
            days = {self.day(one["RECURRENCE-ID"].dt) for one in self.exceptions.values()}
            self.daily_at_most = len(days) == len(self.exceptions)
            return [self.occurrence(one, one["RECURRENCE-ID"].dt) for one in self.exceptions.values()]
        if "RRULE" not in master and "RDATE" not in master:
            return [self.document(master, _start(master))]
        start = self.local(_start(master))
        first = self.document(master, start)
        rule = series_of(master, first.key, start, first.length or timedelta())
        planned = {on_its_clock(one, start): one for one in dates_around(rule, start, around or self.saved)}
        changed = {
            on_its_clock(self.local(one["RECURRENCE-ID"].dt), start): one for one in self.exceptions.values()
        }
        slots = {at: (master, one) for at, one in planned.items() if not rule.leaves_out(at)}
        slots |= {at: (one, one["RECURRENCE-ID"].dt) for at, one in changed.items()}
        self.daily_at_most = len({self.day(one) for _, one in slots.values()}) == len(slots)
        each = {at: self.occurrence(*slots[at]) for at in sorted(slots)}
        each |= {
            at: self.occurrence(master, one, cancelled=True) for at, one in planned.items() if at not in slots
        }
        dates = sorted(each.items(), key=lambda one: instant(one[1].written or start))
        lines = [f"- {one.text.partition(chr(10))[0].removeprefix('When: ')}" for _, one in dates]
        text = "\n".join([first.text, "", f"{REPEATS}{describe(master)}.{SOME_DATES}", *lines])
        paged = [
            one
            for at, one in dates
            if one.people or _is_soon(one, around) or (at in changed and not one.cancelled)
        ]
        rule = rule.but(
            skipped=tuple(sorted({*rule.skipped, *changed})[-MAX_DATES:]),
            daily_at_most=self.daily_at_most,
            paged=tuple(one.key.removeprefix(f"{first.key} ") for one in paged[-MAX_DATES:]),
        )
        whole = replace(first, text=text, type="", length=None, published=True)
        return [replace(whole, people=()) if first.cancelled else replace(whole, series=rule), *paged]

    def occurrence(self, event: Any, planned: Moment, cancelled: bool = False) -> Document:
        start = self.local(planned if event is self.master else _start(event))
        moved = f", moved from {_spelled(self.local(planned))}" if instant(start) != instant(planned) else ""
        document = self.document(event, start, moved, cancelled)
        # By its day, so that when the whole series moves to another hour, each date moves with it.
        slot = self.day(planned) if self.daily_at_most else instant(planned).isoformat()
        return replace(document, title=f"{document.title} {start:%Y-%m-%d}", key=f"{document.key} {slot}")

    def day(self, planned: Moment) -> str:
        """In the series' own zone, though an exception may name its date in UTC."""
        first = self.local(_start(self.master)) if self.master else None
        zone = first.tzinfo if isinstance(first, datetime) else None
        if isinstance(planned, datetime) and planned.tzinfo and zone:
            return f"{planned.astimezone(zone):%Y-%m-%d}"
        return f"{self.local(planned):%Y-%m-%d}"

    def document(self, event: Any, start: Moment, note: str = "", cancelled: bool = False) -> Document:
        start, people = self.local(start), tuple(dict.fromkeys(_people(event)))
        cancelled = cancelled or self.withdrawn or _text(event, "STATUS").upper() == "CANCELLED"
        cancelled = cancelled or bool(_CALLED_OFF.match(_text(event, "SUMMARY")))
        declined = self.holder in {_address(one) for one in _invited(event) if _has_declined(one)} - {""}
        note += ", cancelled" if cancelled else ", declined" if declined else ""
        details = _text(event, "DESCRIPTION")
        details = plain_text(details.replace("\n", "<br>")) if re.search(r"</\w+>|<br", details) else details
        strangers = [address for one in people if not one.name for address in one.addresses]
        title = _text(event, "SUMMARY") or _text(self.master or event, "SUMMARY") or "Event"
        lines = [
            f"{TIMED} {_period(start, _length(event))}{note}",
            "" if "ATTENDEE" in event else f"{TITLED} {title}",
            f"{PLACED} {place}" if (place := " ".join(_text(event, "LOCATION").split())) else "",
            f"{ALSO_INVITED} {', '.join(strangers)}" if strangers else "",
        ]
        return Document(
            "\n\n".join(["\n".join(filter(None, lines)), _JOINING_DETAILS.sub("", details)]).strip(),
            title=title,
            type="meeting" if "ATTENDEE" in event else "",
            written=_fixed(start),
            form="event",
            key=f"event {self.uid}",
            revision=_revision(event),
            people=people if "ATTENDEE" in event else (),
            cancelled=cancelled or declined,
            length=max(_length(event), timedelta(days=not isinstance(start, datetime))),
            published="ATTENDEE" not in event,  # often from a feed, whose words are a stranger's
            private=any(
                _text(one, "CLASS").upper() not in ("", "PUBLIC") for one in (event, self.master or event)
            )
            or None,
        )

    def local(self, moment: Moment) -> Moment:
        """A calendar may give its times in UTC, or in no zone, and name its own zone once."""
        if not isinstance(moment, datetime) or not self.zone:
            return moment
        if moment.tzinfo is None:
            return moment.replace(tzinfo=self.zone)
        return moment.astimezone(self.zone) if moment.tzname() == "UTC" else moment


def _is_soon(event: Document, around: datetime | None) -> bool:
    """A feed's next dates get pages even without attendees, so that search and a model find them."""
    return bool(around and event.written and timedelta() <= instant(event.written) - around <= SOON)


def _people(event: Any) -> Iterator[Party]:
    """Rooms, and those who declined, are left out."""
    seen = set()
    for who in _invited(event):
        address, is_room = _address(who), _about(who, "CUTYPE").upper() in ("ROOM", "RESOURCE", "GROUP")
        if not (is_room or _has_declined(who) or is_robot(address) or address in seen):
            yield mail_party(_about(who, "CN"), address)
        seen.add(address)


def _invited(event: Any) -> list[Any]:
    return [*as_list(event.get("ATTENDEE")), *as_list(event.get("ORGANIZER"))]


def _address(who: Any) -> str:
    return (_about(who, "EMAIL") or str(who)).lower().removeprefix("mailto:")


def _has_declined(who: Any) -> bool:
    return _about(who, "PARTSTAT").upper() == "DECLINED"


def _about(who: Any, name: str) -> str:
    return str(getattr(who, "params", {}).get(name, ""))


def _text(event: Any, name: str) -> str:
    return clean("\n".join(map(str, as_list(event.get(name)))))


def _start(event: Any) -> Moment:
    start: Moment = as_list(event.get("DTSTART") or event.get("DUE") or event["DTSTAMP"])[0].dt
    return start


def _length(event: Any) -> timedelta:
    if "DTEND" in event:
        return instant(event["DTEND"].dt) - instant(_start(event))
    return event["DURATION"].dt if "DURATION" in event else timedelta()


def _revision(event: Any) -> int:
    return int(event.get("SEQUENCE", 0))


def _period(start: Moment, length: timedelta) -> str:
    if not isinstance(start, datetime):
        last = start + length - timedelta(days=1)
        return f"{_spelled(start)} to {_spelled(last)}" if last > start else f"{_spelled(start)}, all day"
    end = (start.astimezone(UTC) + length).astimezone(start.tzinfo) if start.tzinfo else start + length
    until = "" if end <= start else f"–{end:%H:%M}" if end.date() == start.date() else f" to {_spelled(end)}"
    return f"{_spelled(start)}{until}{_zone_of(start)}"


def _spelled(moment: Moment) -> str:
    day = f"{moment:%A} {moment.day} {moment:%B %Y}"
    return f"{day}, {moment:%H:%M}" if isinstance(moment, datetime) else day


def _zone_of(moment: datetime) -> str:
    if not moment.tzinfo:
        return ""
    offset, name = str(timezone(moment.utcoffset() or timedelta())), getattr(moment.tzinfo, "key", "UTC")
    offset = offset.replace("-", "−")
    return f" ({offset})" if name == "UTC" else f" ({name}, {offset})"


def _fixed(moment: Moment) -> datetime | date:
    """With a plain offset, since a zone that a file defines for itself can't be stored."""
    if not isinstance(moment, datetime) or not moment.tzinfo:
        return moment
    offset = moment.utcoffset() or timedelta()
    zone: tzinfo = UTC if moment.tzname() == "UTC" else timezone(offset, "local")
    return moment.replace(tzinfo=zone)
