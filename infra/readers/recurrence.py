"""The dates on which a calendar event recurs.

recurring-ical-events drops the last meeting of a series whose UNTIL is a bare date, and hangs on INTERVAL=0.
"""

import re
from datetime import MAXYEAR, UTC, date, datetime, time, timedelta
from itertools import islice, takewhile
from typing import Any

Moment = datetime | date

# Counted from when the calendar was saved, so that reading it again gives the same dates.
PAST, FUTURE = 100, 30
HORIZON = timedelta(days=366)
MAX_STEPS = 40_000
CYCLE = 400  # years, after which dates fall on the same weekdays again

_UNITS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}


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
