"""Small values that every layer uses: a stretch of text, a calendar period, and the base of all records."""

from calendar import monthrange
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict

Precision = Literal["day", "week", "month", "quarter", "year"]


class Span(NamedTuple):
    """Character offsets in a source's text."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class When(NamedTuple):
    """A calendar period: its first day, and how precisely it was stated."""

    day: date
    precision: Precision = "day"

    @property
    def last(self) -> date:
        if self.precision in ("day", "week"):
            return self.day + timedelta(days=6 if self.precision == "week" else 0)
        years, month = divmod(self.day.month - 1 + {"month": 1, "quarter": 3, "year": 12}[self.precision], 12)
        return date(self.day.year + years, month + 1, 1) - timedelta(days=1)

    def holds(self, day: date) -> bool:
        return self.day <= day <= self.last


class Mark(NamedTuple):
    """Where a page or a moment of a recording begins in a source's text."""

    offset: int
    label: str


class Frozen(BaseModel):
    """The base of records, signals and replies, which are never changed in place."""

    model_config = ConfigDict(frozen=True, defer_build=True)  # a webhook uses few, and its cold start counts

    def but(self, **changes: object) -> Self:
        """A copy with these fields changed. A misspelt name or a value of the wrong type raises an error."""
        if unknown := changes.keys() - self.__dict__.keys():
            raise TypeError(f"{type(self).__name__} has no field {', '.join(sorted(unknown))}.")
        return self.model_validate(self.__dict__ | changes)


class Series(Frozen):
    """When a calendar's event recurs. All times but `start` are on the wall clock of its zone."""

    key: str  # what identifies it whichever file it comes in
    start: datetime  # with no offset, it is in the owner's zone
    zone: str = ""  # an IANA name, where its offset changes
    length: timedelta = timedelta()
    all_day: bool = False
    rules: tuple[tuple[str, datetime | None], ...] = ()  # each RRULE, with its end apart from it
    added: tuple[datetime, ...] = ()
    skipped: tuple[datetime, ...] = ()  # called off, or changed and so an event of its own
    days_off: tuple[date, ...] = ()
    last: date = date.max  # no date ends later
    month: int = 0  # where all its dates are in one month of the year, as a birthday's are
    daily_at_most: bool = True
    paged: tuple[str, ...] = ()  # what follows `key` in the keys of the dates that came with a page

    def leaves_out(self, start: datetime) -> bool:
        return start in self.skipped or start.date() in self.days_off


LAST_DAY = -1


class Repeat(NamedTuple):
    """Days of each week, counting Monday as 0, or one day of each month."""

    weekdays: tuple[int, ...] = ()
    day: int = 0  # LAST_DAY, or a day that a short month takes for its last

    def falls_on(self, day: date) -> bool:
        last = monthrange(day.year, day.month)[1]
        return day.weekday() in self.weekdays or day.day == (
            last if self.day == LAST_DAY else min(self.day, last)
        )
