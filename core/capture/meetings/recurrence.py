"""The dates of a recurring event, worked out from its rule.

A rule counts in wall-clock time, so a meeting stays at nine when the clocks change.
"""

import re
from collections.abc import Iterator
from datetime import MAXYEAR, UTC, datetime, timedelta, tzinfo
from heapq import merge
from itertools import groupby, islice, takewhile
from zoneinfo import ZoneInfo

from core.values import Series

MAX_STEPS = 40_000
CYCLE = 400  # years, after which dates fall on the same weekdays again

_DAYS = {"DAILY": 1, "WEEKLY": 7}


def starts(series: Series, first: datetime, last: datetime, zone: tzinfo) -> Iterator[datetime]:
    """Yields the starts that stand from `first` to `last`. `zone` is for a series that names none."""
    own = ZoneInfo(series.zone) if series.zone else series.start.tzinfo or zone
    clock = (one.astimezone(own).replace(tzinfo=None) for one in (first, last))
    return (one.replace(tzinfo=own) for one in planned(series, *clock) if not series.leaves_out(one))


def planned(series: Series, first: datetime, last: datetime) -> Iterator[datetime]:
    """Yields the wall-clock starts from `first` to `last`, with those that were moved or called off."""
    start = series.start.replace(tzinfo=None)
    by_rule = (
        steps(rule, _skipped_ahead(rule, start, first), min(last, until or last))
        for rule, until in series.rules
    )
    ordered = merge(sorted([start, *series.added]), *by_rule)
    return (one for one, _ in groupby(takewhile(lambda one: one <= last, ordered)) if one >= first)


def steps(rule: str, start: datetime, last: datetime) -> Iterator[datetime]:
    """Yields what an RRULE gives from `start` to `last`. Raises ValueError."""
    from dateutil.rrule import rrulestr

    # dateutil seeks a date such as 30 February until the year 9999, so it is set to work in the last cycle.
    ahead = max(0, MAXYEAR - 1 - max(start, last).year) // CYCLE * CYCLE
    late = islice(rrulestr(rule, dtstart=start.replace(year=start.year + ahead)), MAX_STEPS)
    return takewhile(lambda one: one <= last, (one.replace(year=one.year - ahead) for one in late))


def parts_of(rule: str) -> dict[str, str]:
    """An RRULE's values by name."""
    return dict(re.findall(r"(\w+)=([^;]*)", rule))


def key_of_date(series: Series, start: datetime) -> str:
    """The key that one date has as an event of its own, whichever file or feed gives it.

    It goes by the day, so that when the whole series moves to another hour, each date moves with it.
    """
    if series.daily_at_most:
        return f"{series.key} {start:%Y-%m-%d}"
    instant = start.astimezone(UTC) if series.start.tzinfo else start.replace(tzinfo=UTC)
    return f"{series.key} {instant.isoformat()}"


def key_of_series(key: str) -> str:
    """Undoes `key_of_date`, and leaves any other key as it is."""
    return re.sub(r" \d{4}-\d\d-\d\d\S*$", "", key)


def _skipped_ahead(rule: str, start: datetime, first: datetime) -> datetime:
    """Moves a rule's start on by whole periods to a little before `first`, so its age costs nothing."""
    parts = parts_of(rule)
    interval = int(parts.get("INTERVAL", 1))
    if days := _DAYS.get(parts["FREQ"], 0) * interval:
        return start + timedelta(days * max(0, (first - start).days // days - 1))
    years = 4 * interval * max(0, (first.year - start.year) // (4 * interval) - 1)
    return start if (start.month, start.day) == (2, 29) else start.replace(year=start.year + years)
