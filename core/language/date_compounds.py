"""Dates that are worked out from another: "a week on Friday", "the first weekend of May"."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from core.language.date_forms import SATURDAY, DateForms, Read, Rule, period
from core.memory.records import Precision, When

LAST = -1


class Part(NamedTuple):
    """What recurs in a calendar: a week, say, or a Friday."""

    end: int
    unit: Precision
    weekday: int | None = None


class CompoundForms(DateForms):
    def rules(self) -> Iterator[Rule]:
        yield from super().rules()
        yield from (self.counted_from, self.next_to, self.one_removed, self.nth_of_month, self.around_day)

    def counted_from(self, i: int) -> Read | None:
        """Two weeks ago today; a week on Friday; three days before May 1. Not: for a week from Monday."""
        at, count, unit = self.stretch(i)
        length, way = self.value(at, "before_or_after")
        if count and length and (days := self.days_at(at + length)):
            return Read(days.end, [_moved(one.day, unit, way * count) for one in days.options])
        length, way = self.value(at, "ago_or_hence")
        is_a_length = self.follows(i, "lasting") or (way == 1 and unit != "week")
        is_counted = count and length and not is_a_length and self.has(at + length, "named_day", "weekday")
        if is_counted and (days := self.days_at(at + length)):
            return Read(days.end, [_moved(self.next_of(days.options, way).day, unit, way * count)])
        return None

    def next_to(self, i: int) -> Read | None:
        """The day after May 1; the last weekend before Friday."""
        lead = self.has(i, "nearest_of")
        if not (part := self.part(i + lead)) or not (lead or self.follows(i, "article")):
            return None
        length, way = self.value(part.end, "before_or_after")
        days = self.days_at(part.end + length) if length else None
        return Read(days.end, [_next_to(one.day, part, way) for one in days.options]) if days else None

    def one_removed(self, i: int) -> Read | None:
        """The week before last; the Friday after next."""
        part = self.part(i) if self.follows(i, "article") else None
        length, way = self.value(part.end, "one_removed") if part else (0, 0)
        if not (part and length) or self.has(part.end + length, "holiday"):
            return None
        if part.weekday is None:
            return Read(part.end + length, [period(self.today, part.unit, 2 * way)])
        nearest = _next_to(self.today, part, way)
        return Read(part.end + length, [_moved(nearest.day, "week", way)])

    def nth_of_month(self, i: int) -> Read | None:
        """The first week of July; the last Friday in May; the 10th of next month."""
        at, nth = (i + 1, LAST) if self.has(i, "last_of") else self.day_number(i)
        part = self.part(at) or Part(at, "day")
        is_bare = part.end == at and (nth == LAST or self.norm(i).isdigit() or not self.has(at, "of"))
        if not nth or is_bare or part.unit not in ("day", "week") or not self.has(part.end, "within"):
            return None
        whole = self.shifted_period(part.end + 1) or self.month_first(part.end + 1, cued=True)
        months = [one for one in whole.options if one.precision == "month"] if whole else []
        found = [one for month in months if month.holds((one := _nth(month, nth, part)).day)]
        is_another_thing = self.follows(i, "every") or self.follows(i, "possessive")  # my first day in June
        return Read(whole.end, found) if whole and not is_another_thing else None

    def around_day(self, i: int) -> Read | None:
        """The week of July 8; the weekend of the 3rd."""
        part = self.part(i) if self.has(i, "unit", "weekend") else None
        if not (part and self.has(part.end, "of") and (days := self.days_at(part.end + 1))):
            return None
        if part.weekday is not None:
            mondays = (period(one.day, "week").day for one in days.options)
            return Read(days.end, [When(one + timedelta(days=part.weekday)) for one in mondays])
        return (
            Read(days.end, [When(one.day, "week") for one in days.options]) if part.unit == "week" else None
        )

    def part(self, i: int) -> Part | None:
        if length := self.has(i, "weekend"):
            return Part(i + length, "day", SATURDAY)
        length, weekday = self.value(i, "weekday")
        if length:
            return Part(i + length, "day", weekday)
        length, unit = self.value(i, "unit")
        return Part(i + length, unit) if length else None

    def days_at(self, i: int) -> Read | None:
        """Only a plain date, so that no text can make the reading go deep."""
        at = i + self.has(i, "article")
        found = DateForms(self.tokens, self.language, self.today).longest(at) or self.day_alone(at, cued=True)
        return found if found and found.options and found.options[0].precision == "day" else None

    def next_of(self, options: list[When], way: int) -> When:
        """The nearest on that side of today."""
        if way < 0:
            return next((one for one in reversed(options) if one.day <= self.today), options[0])
        return next((one for one in options if one.day > self.today), options[-1])


def _moved(day: date, unit: Precision, count: int) -> When:
    if unit in ("day", "week"):
        return period(day, "day", count * (7 if unit == "week" else 1))
    month = period(day, "month", count * {"month": 1, "quarter": 3, "year": 12}[unit])
    return When(month.day.replace(day=min(day.day, month.last.day)))


def _next_to(day: date, part: Part, way: int) -> When:
    if part.weekday is not None:
        return period(day, "day", way * ((way * (part.weekday - day.weekday()) - 1) % 7 + 1))
    if part.unit == "week":
        return When(day + timedelta(days=1 if way > 0 else -7), "week")
    return period(day, part.unit, way)


def _nth(month: When, nth: int, part: Part) -> When:
    if part.weekday is None and part.unit == "day":
        return When(month.last) if nth == LAST else period(month.day, "day", nth - 1)
    week = month.last - timedelta(days=6) if nth == LAST else month.day + timedelta(weeks=nth - 1)
    return When(week, "week") if part.weekday is None else _next_to(week - timedelta(days=1), part, 1)
