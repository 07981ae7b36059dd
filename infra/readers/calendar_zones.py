"""Time zones that a calendar uses without defining them, as Outlook's "(UTC+01:00) Amsterdam, Berlin"."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_USE = re.compile(r';TZID=("[^"\n]*"|[^:;\n]*)')
_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-])(\d\d?)(?:[:.]?(\d\d))?")


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones())


def with_known_zones(calendar: str) -> tuple[str, list[str]]:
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
