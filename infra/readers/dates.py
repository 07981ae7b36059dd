"""A date as people write one in a file's header.

dateutil's parser takes "GMT+2" for two hours behind UTC, reads 04.03.2026 as April, and refuses 2026年3月4日.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

MAX_CHARACTERS = 100

MONTHS = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip
_TIME = re.compile(
    r"(?:T|\bat |\b)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?"
    r"\s*(?P<half>[ap]\.?m\b\.?)?\s*(?P<utc>z|utc|gmt)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?:\s*\(?[a-z]{3,4}\)?$)?",
    re.IGNORECASE,
)
_STAMP = re.compile(
    r"(?P<utc>GMT)?(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\3(\d\d)"
    r"(?:[-_ T](\d\d)[.:_]?(\d\d)[.:_]?(\d\d))?(?!\d)"
)


def date_in_name(name: str) -> datetime | date | None:
    """As a daily note has it, or a recording: "2026-03-04", "GMT20260304-150000"."""
    if not (stamp := _STAMP.search(name)):
        return None
    with suppress(ValueError):
        day = date(int(stamp[2]), int(stamp[4]), int(stamp[5]))
        if stamp[6] is None:
            return day
        return datetime.combine(
            day, time(int(stamp[6]), int(stamp[7]), int(stamp[8])), UTC if stamp["utc"] else None
        )
    return None


def without_date(name: str) -> str:
    return _STAMP.sub(" ", name)


def read_date(text: str) -> datetime | date:
    """A time without a zone stays naive. A ValueError's message completes "The date ..."."""
    text = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).strip()
    with suppress(ValueError):
        return date.fromisoformat(text)
    clock = _TIME.search(text)
    days = _possible_days(_TIME.sub(" ", text))
    if len(days) > 1:
        raise ValueError("could have its day and month either way round")
    with suppress(ValueError, KeyError):
        return datetime.combine(days.pop(), _time(clock)) if clock else days.pop()
    raise ValueError("is not a full date that Farley can read")


def _possible_days(text: str) -> set[date]:
    numbers = re.findall(r"\d+", text)
    words = re.findall(r"[a-z]{3,}", text.lower())
    named = [str(n) for n, month in enumerate(MONTHS, 1) if any(month.startswith(word) for word in words)]
    match numbers, named:
        case [year, day], [month] if len(year) == 4:
            readings = [(year, month, day)]
        case [day, year], [month]:
            readings = [(year, month, day)]
        case [year, month, day], [] if len(year) == 4:
            readings = [(year, month, day)]
        case [day, month, year], [] if re.search(r"\d\. ?\d+\.", text):  # with dots, the day comes first
            readings = [(year, month, day)]
        case [first, second, year], []:
            readings = [(year, first, second), (year, second, first)]
        case _:
            readings = []
    days = set()
    for year, month, day in readings:
        with suppress(ValueError, OverflowError):
            days.add(date(_full_year(year), int(month), int(day)))
    return days


def _full_year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (2000 if int(digits) < 69 else 1900)
    return int(digits) if len(digits) == 4 else 0


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"][0] in "pP" else 0)
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    zone = timezone(-offset if clock["sign"] == "-" else offset) if clock["utc"] or clock["sign"] else None
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=zone)
