"""A calendar's text as its components. The library takes all or nothing, so damage is cut out first."""

import re
import warnings
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from infra.readers.calendar_zones import with_known_zones

UNITS = ("VEVENT", "VTODO", "VJOURNAL")

_OPENING = re.compile(rf"(?im)^(?=BEGIN:(?:{'|'.join(UNITS)}|VTIMEZONE)$)")
_EDGE = re.compile(rf"(?im)^(BEGIN|END):(?:{'|'.join(UNITS)})$")
_SETTING = re.compile(r"(?im)^(?:METHOD|X-WR-TIMEZONE|X-WR-CALNAME):.*\n")
# The library steps through a zone's rule from its start, often in 1601. A real one recurs once a year.
_ZONE_RULE = re.compile(r"(?im)^RRULE:(.*)")
_YEARLY = re.compile(r"(?i)FREQ=YEARLY|INTERVAL=1|(?:UNTIL|COUNT|WKST|BY\w*(?:MONTH|DAY|POS))=.*|BY\w+=\d+|")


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
    known, unknown = with_known_zones(text)
    if _units_in(calendars := _calendars(known)) == count and calendars:
        return Parsed(calendars, unknown, 0)
    sound = filter(None, map(_if_sound, _OPENING.split(known)[1:]))
    known, undefined = with_known_zones(_wrapped("".join([*_SETTING.findall(header), *sound])))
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
