"""Google Calendar: the main calendar's events within a year either way, and then their changes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime

from core.ports.feeds import Listing
from core.values import Frozen
from infra.feeds.google.google_client import Api, Gone
from infra.feeds.subscription import nearest
from infra.readers import calendars
from infra.readers.calendar_parts import HORIZON, zone_names

RENEWAL = timedelta(days=30)  # after which all is listed again, for the events that have come into range
_EVENTS = "calendar/v3/calendars/primary/events"
_EACH_DATE = {"singleEvents": "true", "maxResults": 2500}
_NOT_MEETINGS = ("workingLocation", "focusTime", "birthday")


class _Place(Frozen):
    token: str
    listed: AwareDatetime


@dataclass(frozen=True)
class GoogleCalendar:
    api: Api
    name = "Google Calendar"

    @property
    def id(self) -> str:
        return self.api.id_of("calendar")

    def check(self) -> str:
        return self.address() or "the main calendar"

    def address(self) -> str:
        """A main calendar is named for its account. Empty if its owner has renamed it."""
        title = str(self.api.get(_EVENTS, {"maxResults": 1})["summary"])
        return title if "@" in title else ""

    @contextmanager
    def open(self, position: str, now: datetime) -> Iterator[Listing]:
        place = _Place.model_validate_json(position) if position else None
        yield (place and now - place.listed < RENEWAL and self._changes(place, now)) or self._all(now)

    def _changes(self, place: _Place, now: datetime) -> Listing | None:
        """None if only a whole listing will do. Of a deleted event, Google may give nothing but its id."""
        with suppress(Gone):
            pages = list(self.api.pages(_EVENTS, {**_EACH_DATE, "syncToken": place.token}))
            if not any(one["status"] == "cancelled" for page in pages for one in page["items"]):
                return _listing(pages, place.listed, now, is_all=False)
        return None

    def _all(self, now: datetime) -> Listing:
        year = {"timeMin": (now - HORIZON).isoformat(), "timeMax": (now + HORIZON).isoformat()}
        return _listing(list(self.api.pages(_EVENTS, {**_EACH_DATE, **year})), now, now, is_all=True)


def _listing(pages: Sequence[Any], listed: datetime, now: datetime, is_all: bool) -> Listing:
    """The events go through iCalendar, so that they are the same ones as in a file of this calendar."""
    from icalendar import Calendar

    items = [one for page in pages for one in page["items"] if one.get("eventType") not in _NOT_MEETINGS]
    own = (who.get("email", "") for one in items for who in one.get("attendees", []) if who.get("self"))
    calendar = Calendar({"X-WR-CALNAME": next(own, ""), "X-WR-TIMEZONE": pages[0]["timeZone"]})
    for item in items:
        calendar.add_component(_event(item))
    found = calendars.events_in(calendar.to_ical())
    near = nearest(found.events, found.whole, now)
    position = _Place(token=pages[-1]["nextSyncToken"], listed=listed).model_dump_json()
    return Listing(near.events, whole=is_all and near.whole, position=position)


def _event(item: Any) -> Any:
    from icalendar import Event

    event = Event()
    fields = {"UID": "iCalUID", "SUMMARY": "summary", "DESCRIPTION": "description", "LOCATION": "location"}
    for name, key in (fields | {"SEQUENCE": "sequence"}).items():
        if key in item:
            event.add(name, item[key])
    for name, key in {"DTSTART": "start", "DTEND": "end", "RECURRENCE-ID": "originalStartTime"}.items():
        if key in item:
            event.add(name, _moment(item[key]))
    if item.get("visibility") in ("private", "confidential"):
        event.add("CLASS", "PRIVATE")
    if (host := item.get("organizer", {})).get("email") and not host.get("self"):
        event.add("ORGANIZER", f"mailto:{host['email']}", {"CN": host.get("displayName", "")})
    for who in (one for one in item.get("attendees", []) if one.get("email") and not one.get("resource")):
        about = {"CN": who.get("displayName", ""), "PARTSTAT": who.get("responseStatus", "").upper()}
        event.add(
            "ATTENDEE", f"mailto:{who['email']}", {name: value for name, value in about.items() if value}
        )
    return event


def _moment(when: dict[str, str]) -> datetime | date:
    if "date" in when:
        return date.fromisoformat(when["date"])
    zone = when.get("timeZone", "")  # at times only an offset, such as GMT+02:00
    return datetime.fromisoformat(when["dateTime"]).astimezone(
        ZoneInfo(zone if zone in zone_names() else "UTC")
    )
