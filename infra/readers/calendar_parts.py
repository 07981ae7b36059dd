"""What iCalendar's library leaves to us: damaged components, undefined time zones, and recurring dates.

recurring-ical-events drops the last meeting of a series whose UNTIL is a bare date, and hangs on INTERVAL=0.

The parser takes all or nothing, so damage is cut out first.
"""

import re
import warnings
from collections import Counter
from contextlib import suppress
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from core.capture.meetings.recurrence import CYCLE, parts_of, planned, steps
from core.values import Series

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
MAX_DATES = 2000  # that a series adds, or calls off; the latest, so that they fit in its record

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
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


def series_of(event: Any, key: str, start: Moment, length: timedelta) -> Series:
    """An event's rule and the dates that it adds and calls off. Raises ValueError."""
    first, excluded = on_its_clock(start, start), _dates(event, "EXDATE")
    rules = tuple(found for rule in as_list(event.get("RRULE")) if (found := _rule(rule, start)))
    added = sorted(on_its_clock(one, start) for one in _dates(event, "RDATE"))
    ends = [until or _later(first, MAXYEAR) for _, until in rules]
    is_yearly = all(_keeps_to(rule, first.month) for rule, _ in rules)
    last = max([first, *added, *ends])
    zone = start.tzinfo if isinstance(start, datetime) else None
    return Series(
        key=key,
        start=first.replace(tzinfo=zone and timezone(zone.utcoffset(first) or timedelta())),
        zone=_name_of(zone) if zone else "",
        length=length,
        all_day=not isinstance(start, datetime),
        rules=rules,
        added=tuple(added[-MAX_DATES:]),
        skipped=tuple(on_its_clock(one, start) for one in excluded if isinstance(one, datetime)),
        days_off=tuple(sorted(one for one in excluded if not isinstance(one, datetime))[-MAX_DATES:]),
        last=date.max if last.year == MAXYEAR else (last + length).date(),
        month=first.month if is_yearly and not added and length <= timedelta(1) else 0,
    )


def dates_around(series: Series, start: Moment, saved: datetime | None) -> list[Moment]:
    """The latest and the next few dates of the series, with those that were called off."""
    pivot, zone = max(saved or instant(start), instant(start)), getattr(start, "tzinfo", None)
    found = planned(series, datetime.combine(date.min, time()), pivot.replace(tzinfo=None) + HORIZON)
    ordered: list[Moment] = [one.date() if series.all_day else one.replace(tzinfo=zone) for one in found]
    past = sum(instant(one) <= pivot for one in ordered)
    return ordered[max(0, past - PAST) : past + FUTURE]


def on_its_clock(moment: Moment, start: Moment) -> datetime:
    """A date of a series on the wall clock of its start. Programs name it in any zone, or by its day."""
    if not isinstance(start, datetime):
        return datetime.combine(moment, time())
    if not isinstance(moment, datetime):
        return datetime.combine(moment, start.time())
    return _wall_clock(moment.astimezone(start.tzinfo) if moment.tzinfo and start.tzinfo else moment)


def describe(event: Any) -> str:
    rule: dict[str, Any] = next(iter(as_list(event.get("RRULE"))), {})
    unit, interval = _UNITS.get(rule.get("FREQ", [""])[0]), int(rule.get("INTERVAL", [1])[0])
    every = "irregularly" if not unit else f"every {unit}" if interval == 1 else f"every {interval} {unit}s"
    if unit == "week" and (days := [name for name in _WEEKDAYS if name[:2].upper() in rule.get("BYDAY", ())]):
        every += f" on {', '.join(days)}"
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


def _rule(rule: Any, start: Moment) -> tuple[str, datetime | None] | None:
    """A rule without its UNTIL or COUNT, and the end that they give it. None if it has no dates."""
    if rule.get("FREQ", [""])[0] not in _UNITS:
        return None
    if rule.get("INTERVAL", [1])[0] < 1:
        raise ValueError("The rule never moves on.")
    parts = [part for part in rule.to_ical().decode().split(";") if not part.startswith(("UNTIL", "COUNT"))]
    first, until = on_its_clock(start, start), rule.get("UNTIL", [None])[0]
    if until and until.year < MAXYEAR:
        until = (
            on_its_clock(until, start) if isinstance(until, datetime) else datetime.combine(until, time.max)
        )
    else:
        until = None
    count = rule.get("COUNT", [0])[0]
    dates = list(islice(steps(";".join(parts), first, until or _later(first, CYCLE // 2)), max(count, 1)))
    return (";".join(parts), dates[-1] if count else until) if dates else None


def _keeps_to(rule: str, month: int) -> bool:
    parts = parts_of(rule)
    picks_days = any(name.startswith("BY") for name in parts)
    return parts["FREQ"] == "YEARLY" and (parts.get("BYMONTH") == str(month) or not picks_days)


def _later(moment: datetime, years: int) -> datetime:
    return moment.replace(year=min(moment.year + years, MAXYEAR), month=1, day=1)


def _name_of(zone: tzinfo) -> str:
    """A zone's IANA name. One that a file defines takes that of a zone with the same offsets, if any has."""
    if (key := str(getattr(zone, "key", ""))) in zone_names():
        return key
    days = [datetime.combine(date(2026, 1, 1), time(12)) + timedelta(weeks=n) for n in range(104)]
    offsets = {day: zone.utcoffset(day) for day in days}
    named = sorted(zone_names()) if len(set(offsets.values())) > 1 else ()
    alike = (name for name in named if all(ZoneInfo(name).utcoffset(day) == offsets[day] for day in days))
    return next(alike, "")


def _dates(event: Any, name: str) -> list[Moment]:
    values = (one.dt for group in as_list(event.get(name)) for one in group.dts)
    return [value[0] if isinstance(value, tuple) else value for value in values]


def _wall_clock(moment: Moment) -> datetime:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())
