"""Dates as people write them, worked out from the day on which they were said: "Friday", "a week on
Friday".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

from core.language.dates.forms import MONTHS_IN, SATURDAY, DateForms, Read, Rule, on_weekday, period
from core.language.words.lexicon import Language, language_of
from core.language.words.tokens import Token
from core.values import Precision, Span, When

Leaning = Literal["past", "nearest", "future"]

OVERDUE = timedelta(days=45)  # "by March 30", said in April, is late and not eleven months away

LAST = -1
BEFORE, AFTER = -1, 1
MIDDLE = 12  # the day on which a month's middle week begins


@dataclass(frozen=True, slots=True)
class DateMention:
    """A date as written in a text, with every period that it may mean."""

    span: Span
    tokens: range
    options: tuple[When, ...]  # in order; "Friday" may be the last or the next
    today: date
    leaning: Leaning = "past"
    until_today: bool = False  # "the last three weeks" begins at its option and runs on
    from_today: bool = False  # "the next three weeks" ends at its option
    anchors: tuple[When, ...] = ()  # in "the day before Friday", the tense picks the Friday

    @property
    def when(self) -> When:
        return self.read(self.leaning)

    @property
    def is_yearly(self) -> bool:
        """Whether it was said without its year."""
        return self.options[-1].day - self.options[0].day > timedelta(days=300)

    def read(self, leaning: Leaning) -> When:
        """Picks the period meant, given whether the sentence looks back, looks ahead or doesn't say."""
        if self.anchors:
            return self.options[self.anchors.index(self._of(self.anchors, leaning))]
        return self._of(self.options, leaning)

    def _of(self, options: tuple[When, ...], leaning: Leaning) -> When:
        today = self.today
        if leaning == "past":
            return next((one for one in reversed(options) if one.day <= today), options[0])
        if leaning == "nearest":  # with no tense to go by, notes look ahead more often than back
            return min(options, key=lambda one: abs(one.day - today) * (2 if one.last < today else 1))
        earliest = today - OVERDUE if self.is_yearly else today + timedelta(days=1)
        return next((one for one in options if one.last >= earliest), options[-1])

    def days(self, leaning: Leaning) -> tuple[date, date]:
        """Gives the first and the last day that it covers, when read with this leaning."""
        when = self.read(leaning)
        return self.today if self.from_today else when.day, self.today if self.until_today else when.last


def find_dates(text: str, today: date, future: bool = False, day_first: bool = False) -> list[DateMention]:
    """Finds the dates in a text. One like "Friday" is read as past, unless `future` is set."""
    language = language_of(text)
    return dates_in(language.tokens(text), language, today, "future" if future else "past", day_first)


def dates_in(
    tokens: Sequence[Token],
    language: Language,
    today: date,
    leaning: Leaning = "past",
    day_first: bool = False,
) -> list[DateMention]:
    """Finds the dates among the tokens, taking the longest reading at each position."""
    forms, found, i = CompoundForms(tokens, language, today, day_first), [], 0
    reach = forms.reach()
    while i < reach:
        if read := forms.longest(i):
            span = Span(tokens[i].span.start, tokens[read.end - 1].span.end)
            where, options, anchors = range(i, read.end), tuple(read.options), tuple(read.anchors)
            found.append(
                DateMention(span, where, options, today, leaning, read.until_today, read.from_today, anchors)
            )
        i = read.end if read else i + 1
    return found


class Part(NamedTuple):
    """A part of the calendar that recurs, such as a week or a Friday, and the token at which it ends."""

    end: int
    unit: Precision
    weekday: int | None = None


class CompoundForms(DateForms):
    """Adds the rules for dates that are built on another, such as "three days before May 1"."""

    def rules(self) -> Iterator[Rule]:
        yield from super().rules()
        yield from (self.counted_from, self.ago_on, self.weeks_on, self.day_and_a_week, self.next_to)
        yield from (self.one_removed, self.nth_of_month, self.mid_month, self.around_day)

    def counted_from(self, i: int) -> Read | None:
        """Reads a count from another day: "three days before May 1"."""
        at, count, unit = self.amount(i)
        length, way = self.value(at, "before_or_after")
        if not (count and length and (days := self.days_at(at + length))):
            return None
        moved = [_moved(one.day, unit, way * count) for one in days.options]
        return Read(days.end, moved, anchors=days.options)

    def ago_on(self, i: int) -> Read | None:
        """Reads a count back from a named day: "two weeks ago today", "a week ago Monday"."""
        at, count, unit = self.amount(i)
        if not (count and self.has(at, "ago") and (days := self.near_day(at + 1))):
            return None
        last = next((one for one in reversed(days.options) if one.day <= self.today), days.options[0])
        return Read(days.end, [_moved(last.day, unit, -count)])

    def weeks_on(self, i: int) -> Read | None:
        """Reads weeks counted from a named day: "a week on Friday", "a week tomorrow".

        Skips "once a week on Friday" and "£200 a week from Monday".
        """
        at, count, unit = self.amount(i)
        link, is_a_rate = self.has(at, "counts_on"), any(map(str.isdigit, self.norm(i - 1)))
        if not count or unit != "week" or is_a_rate or self.follows(i, "before_a_length"):
            return None
        if not (days := self.near_day(at + link)) or not (link or self.has(at, "named_day")):
            return None
        day = self.coming(days.options)
        ways = (AFTER,) if link else (BEFORE, AFTER)  # "it has been a week today"
        return Read(days.end, [_moved(day, "week", way * count) for way in ways])

    def day_and_a_week(self, i: int) -> Read | None:
        """Reads "Tuesday week", which is a week after the coming Tuesday."""
        days = self.near_day(i) if self.has(i + 1, "a_week_later") else None
        if not (days and days.end == i + 1 and self.ends_phrase(i + 2) and not self.norm(i + 2).isdigit()):
            return None
        return Read(i + 2, [_moved(self.coming(days.options), "week", 1)])

    def next_to(self, i: int) -> Read | None:
        """Reads the period next to a day: "the day after May 1", "the last weekend before Friday"."""
        lead = self.has(i, "nearest_of")
        if not (part := self.part(i + lead)) or not (lead or self.follows(i, "article")):
            return None
        length, way = self.value(part.end, "before_or_after")
        if not (length and (days := self.days_at(part.end + length))):
            return None
        return Read(days.end, [_next_to(one.day, part, way) for one in days.options], anchors=days.options)

    def one_removed(self, i: int) -> Read | None:
        """Reads the period two away from now: "the week before last", "the Friday after next".

        Skips "the day after next release".
        """
        if not (self.follows(i, "article") and (part := self.part(i))):
            return None
        length, way = self.value(part.end, "one_removed")
        end = part.end + length
        is_a_name = self.is_surname(end)  # "the weekend before last Ana came"
        if not length or not (self.ends_phrase(end) or is_a_name):
            return None
        if part.weekday is None:
            return Read(end, [period(self.today, part.unit, 2 * way)])
        return Read(end, [_moved(_next_to(self.today, part, way).day, "week", way)])

    def nth_of_month(self, i: int) -> Read | None:
        """Reads a day or a week by its place in a month. Skips "3 days in May".

        For example: "the first week of July", "the last Friday in May", "the 10th of next month".
        """
        if self.norm(i).isdigit() or self.follows(i, "every", "possessive", "genitive"):
            return None
        at, nth = (i + 1, LAST) if self.has(i, "last_of") else self.day_number(i)
        part = self.part(at) or (Part(at, "day") if nth > 0 and self.has(at, "of") else None)
        if not (nth and part and part.unit in ("day", "week") and self.has(part.end, "within")):
            return None
        if not (whole := self.shifted_period(part.end + 1) or self.month_first(part.end + 1, cued=True)):
            return None
        found = ((month, _nth(month, nth, part)) for month in whole.options if month.precision == "month")
        return Read(whole.end, [one for month, one in found if month.holds(one.day)])

    def mid_month(self, i: int) -> Read | None:
        """Reads a month's middle week: "mid-May", "the middle of May 2024"."""
        length, month = self.value(i, "mid_month")
        if not length and (lead := self.has(i, "middle_of")):
            length, month = self.value(i + lead, "month")
            length += lead if length else 0
        if not length:
            return None
        end, year = self.year_after(i + length)
        return Read(end, self.yearly(month, MIDDLE, year, "week"))

    def around_day(self, i: int) -> Read | None:
        """Reads a week or a weekend named by a day: "the week of July 8", "the weekend of the 3rd"."""
        part = self.part(i) if self.has(i, "unit", "weekend") else None
        if not (part and self.has(part.end, "of") and (days := self.days_at(part.end + 1))):
            return None
        if part.weekday is None:
            return Read(days.end, [When(one.day, "week") for one in days.options if part.unit == "week"])
        return Read(days.end, [on_weekday(period(one.day, "week"), part.weekday) for one in days.options])

    def part(self, i: int) -> Part | None:
        """Reads "weekend", a weekday or a unit such as "week"."""
        if length := self.has(i, "weekend"):
            return Part(i + length, "day", SATURDAY)
        length, weekday = self.value(i, "weekday")
        if length:
            return Part(i + length, "day", weekday)
        length, unit = self.value(i, "unit")
        return Part(i + length, unit) if length else None

    def days_at(self, i: int) -> Read | None:
        """Reads a single day, in a plain form only, so that no text can make the rules recurse deeply."""
        at = i + self.has(i, "article")
        found = DateForms(self.tokens, self.language, self.today, self.is_day_first).longest(
            at
        ) or self.day_alone(at, cued=True)
        return found if found and found.options and found.options[0].precision == "day" else None

    def near_day(self, i: int) -> Read | None:
        """Reads a single day that opens with a weekday or a word such as "tomorrow"."""
        return self.days_at(i) if self.has(i, "named_day", "weekday") else None

    def coming(self, options: list[When]) -> date:
        """Gives the first of the options that is after today, or else the last."""
        return next((one for one in options if one.day > self.today), options[-1]).day


def _moved(day: date, unit: Precision, count: int) -> When:
    if unit in ("day", "week"):
        return period(day, "day", count * (7 if unit == "week" else 1))
    month = period(day, "month", count * MONTHS_IN[unit])
    return When(month.day.replace(day=min(day.day, month.last.day)))


def _next_to(day: date, part: Part, way: int) -> When:
    if part.weekday is not None:
        days = (period(day, "day", way * step) for step in range(1, 8))
        return next(one for one in days if one.day.weekday() == part.weekday)
    if part.unit == "week":
        return When(day + timedelta(days=1 if way == AFTER else -7), "week")
    return period(day, part.unit, way)


def _nth(month: When, nth: int, part: Part) -> When:
    if part.weekday is None and part.unit == "day":
        return When(month.last) if nth == LAST else period(month.day, "day", nth - 1)
    week = month.last - timedelta(days=6) if nth == LAST else month.day + timedelta(weeks=nth - 1)
    return When(week, "week") if part.weekday is None else _next_to(week - timedelta(days=1), part, AFTER)
