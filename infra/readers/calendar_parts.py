"""What iCalendar's library leaves to us: damaged components, undefined time zones, and recurring dates.

recurring-ical-events drops the last meeting of a series whose UNTIL is a bare date, and hangs on INTERVAL=0.

The parser takes all or nothing, so damage is cut out first.
"""

import re
import warnings
from collections import Counter
from contextlib import suppress
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta
from functools import cache
from itertools import islice, takewhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

UNITS = ("VEVENT", "VTODO", "VJOURNAL")

_OPENING = re.compile(rf"(?im)^(?=BEGIN:(?:{'|'.join(UNITS)}|VTIMEZONE)$)")
_EDGE = re.compile(rf"(?im)^(BEGIN|END):(?:{'|'.join(UNITS)})$")
_SETTING = re.compile(r"(?im)^(?:METHOD|X-WR-TIMEZONE|X-WR-CALNAME):.*\n")
# The library steps through a zone's rule from its start, often in 1601. A real one recurs once a year.
_ZONE_RULE = re.compile(r"(?im)^RRULE:(.*)")
_YEARLY = re.compile(r"(?i)FREQ=YEARLY|INTERVAL=1|(?:UNTIL|COUNT|WKST|BY\w*(?:MONTH|DAY|POS))=.*|BY\w+=\d+|")

_USE = re.compile(r';TZID=("[^"\n]*"|[^:;\n]*)')
_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-])(\d\d?)(?:[:.]?(\d\d))?")

Moment = datetime | date

# Counted from when the calendar was saved, so that reading it again gives the same dates.
PAST, FUTURE = 100, 30
HORIZON = timedelta(days=366)
MAX_STEPS = 40_000
CYCLE = 400  # years, after which dates fall on the same weekdays again

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}


class Parsed(NamedTuple):
    calendars: list[Any]
    unknown_zones: list[str]
    damaged: int  # events that were left out


def parsed(text: str) -> Parsed:
    """Raises ValueError."""
    lines = (line.rstrip() for line in re.sub(r"\n[ \t]", "", text).strip().split("\n"))
    header, *pieces = _OPENING.split("\n".join(lines))
    text = header + "".join(map(_unless_endless, pieces))
    count = max(Counter(map(str.upper, _EDGE.findall(text))).values(), default=0)  # either may be damaged
    known, unknown = _with_known_zones(text)
    if _units_in(calendars := _calendars(known)) == count and calendars:
        return Parsed(calendars, unknown, 0)
    sound = filter(None, map(_if_sound, _OPENING.split(known)[1:]))
    known, undefined = _with_known_zones(_wrapped("".join([*_SETTING.findall(header), *sound])))
    if not (calendars := _calendars(known)):
        raise ValueError("The calendar is damaged.")
    return Parsed(calendars, [*unknown, *undefined], count - _units_in(calendars))


def _calendars(text: str) -> list[Any]:
    from icalendar import Calendar

    # It lists nothing of what it raises, and a zone's name can even give an OSError.
    with warnings.catch_warnings(action="ignore"), suppress(Exception):
        return list(Calendar.from_ical(text.encode(), multiple=True))
    return []


def _units_in(calendars: list[Any]) -> int:
    return sum(one.name in UNITS for calendar in calendars for one in calendar.walk())


def _split(piece: str) -> tuple[str, str]:
    """The component that it opens with, if that is closed, and what follows."""
    kind = piece.partition("\n")[0].partition(":")[2]
    end = re.search(rf"(?im)^END:{kind}$\n?", piece)
    return (piece[: end.end()], piece[end.end() :]) if end else ("", piece)


def _unless_endless(piece: str) -> str:
    if not piece[:15].upper().startswith("BEGIN:VTIMEZONE"):
        return piece
    zone, rest = _split(piece)
    parts = (part for rule in _ZONE_RULE.findall(zone) for part in rule.split(";"))
    return piece if all(map(_YEARLY.fullmatch, parts)) else rest


def _if_sound(piece: str) -> str:
    component = _split(piece)[0].rstrip("\n")
    return f"{component}\n" if component and _calendars(_wrapped(f"{component}\n")) else ""


def _wrapped(components: str) -> str:
    return f"BEGIN:VCALENDAR\n{components}END:VCALENDAR"


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones())


def _with_known_zones(calendar: str) -> tuple[str, list[str]]:
    """The unfolded calendar with such zones under their standard names, and the zones that have none."""
    defined = {name.replace("\\", "").strip('" ') for name in re.findall(r"(?m)^TZID[^:\n]*:(.*)", calendar)}
    used = {name.strip('"') for name in _USE.findall(calendar)} - defined
    standard = {name: _standard_name(name) for name in used if name and not _is_known(name)}
    uses = {name: f";TZID={found}" if found else "" for name, found in standard.items()}
    renamed = _USE.sub(lambda use: uses.get(use[1].strip('"'), use[0]), calendar)
    return renamed, sorted(name for name, found in standard.items() if not found)


def _is_known(name: str) -> bool:
    from icalendar.timezone import tzp

    with suppress(OSError, ValueError):  # it is looked up as a file
        return tzp.timezone(name) is not None
    return False


def _standard_name(label: str) -> str:
    """A zone that is named for one of its cities or regions, or else one that is always at its offset."""
    stated = _OFFSET.search(label)
    offset = timedelta(hours=int(stated[2]), minutes=int(stated[3] or 0)) if stated else timedelta()
    offset *= -1 if stated and stated[1] == "-" else 1
    for name in sorted(zone_names(), key=lambda name: (not name.startswith("US/"), name)):
        region, _, place = name.rpartition("/")
        place = place.replace("_", " ")
        is_named = (
            region not in ("", "Etc") and place in label and re.search(rf"\b{re.escape(place)}\b", label)
        )
        if is_named and (not stated or _standard_offset(name) == offset):
            return name
    hours, rest = divmod(offset, timedelta(hours=1))
    fixed = f"Etc/GMT{-hours:+}"  # these count westwards
    return fixed if stated and not rest and fixed in zone_names() else ""


def _standard_offset(name: str) -> timedelta:
    """Summer time, in January or July, is always ahead of it."""
    return min(datetime(2025, month, 1, tzinfo=ZoneInfo(name)).utcoffset() or timedelta() for month in (1, 7))


def occurrences(event: Any, start: Moment, saved: datetime | None) -> tuple[list[Moment], list[Moment]]:
    """The latest and the next few dates of the series: those that stand, and those that were called off."""
    pivot = max(saved or instant(start), instant(start))
    planned = [start, *_dates(event, "RDATE")]
    for rule in as_list(event.get("RRULE")):
        planned += _by_rule(rule, start, pivot + HORIZON)
    ordered = [one for _, one in sorted({instant(one): one for one in planned}.items())]
    past = sum(instant(one) <= pivot for one in ordered)
    excluded = _dates(event, "EXDATE")
    off = {instant(one) for one in excluded}
    days_off = {one for one in excluded if not isinstance(one, datetime)}
    standing: list[Moment] = []
    dropped: list[Moment] = []
    for one in ordered[max(0, past - PAST) : past + FUTURE]:
        is_off = instant(one) in off or _wall_clock(one).date() in days_off
        (dropped if is_off else standing).append(one)
    return standing, dropped


def describe(event: Any) -> str:
    rule: dict[str, Any] = next(iter(as_list(event.get("RRULE"))), {})
    unit, interval = _UNITS.get(rule.get("FREQ", [""])[0]), int(rule.get("INTERVAL", [1])[0])
    every = "irregularly" if not unit else f"every {unit}" if interval == 1 else f"every {interval} {unit}s"
    until = f" until {rule['UNTIL'][0]:%Y-%m-%d}" if "UNTIL" in rule else ""
    return every + until + (f", {rule['COUNT'][0]} times" if "COUNT" in rule else "")


def instant(moment: Moment) -> datetime:
    """For comparing days, local times and times in a zone with one another."""
    if isinstance(moment, datetime) and moment.tzinfo:
        return moment.astimezone(UTC)
    return _wall_clock(moment).replace(tzinfo=UTC)


def as_list(value: Any) -> list[Any]:
    """A property is a list only when it is given more than once."""
    return [] if value is None else value if isinstance(value, list) else [value]


def _by_rule(rule: Any, start: Moment, horizon: datetime) -> list[Moment]:
    """A rule counts in wall-clock time, so a meeting stays at nine when the clocks change."""
    from dateutil.rrule import rrulestr

    if rule.get("FREQ", [""])[0] not in _UNITS:
        return []
    if rule.get("INTERVAL", [1])[0] < 1:
        raise ValueError("The rule never moves on.")
    until = rule.get("UNTIL", [horizon])[0]
    zone = start.tzinfo if isinstance(start, datetime) else None
    if not isinstance(until, datetime):
        until = datetime.combine(until, time.max)
    end = min(horizon, instant(until.replace(tzinfo=until.tzinfo or zone)))
    endless = re.sub(r"UNTIL=[^;]*;?", "", rule.to_ical().decode()).rstrip(";")
    # dateutil seeks a date such as 30 February until the year 9999, so it is set to work in the last cycle.
    ahead, first = max(0, MAXYEAR - 1 - horizon.year) // CYCLE * CYCLE, _wall_clock(start)
    late = islice(rrulestr(endless, dtstart=first.replace(year=first.year + ahead)), MAX_STEPS)
    steps = (one.replace(year=one.year - ahead) for one in late)
    moments = (one.replace(tzinfo=zone) if isinstance(start, datetime) else one.date() for one in steps)
    return list(takewhile(lambda one: instant(one) <= end, moments))


def _dates(event: Any, name: str) -> list[Moment]:
    values = (one.dt for group in as_list(event.get(name)) for one in group.dts)
    return [value[0] if isinstance(value, tuple) else value for value in values]


def _wall_clock(moment: Moment) -> datetime:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())
