"""The forms that a date can take. Each rule is named for one, and is tried at one position."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, NamedTuple

from core.language.words.lexicon import Language, WordClass, WordClasses
from core.language.words.tokens import Token, is_han
from core.values import Precision, When

FRIDAY, SATURDAY = 4, 5
_ISO = re.compile(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})")
_NUMERIC = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})(?:\2([0-9]{4}|[0-9]{2}))?")
DIGIT_RANGE = re.compile("([0-9]{1,2})/([0-9]{1,2})-([0-9]{1,2})/([0-9]{1,2})")
DAY_NUMBER = re.compile(r"([0-9]{1,2})(?:st|nd|rd|th)?(?:,((?:19|20)[0-9]{2}))?")
_DAYS = re.compile("([0-9]{1,2})-([0-9]{1,2})(?:st|nd|rd|th)?")
YEAR = re.compile("(?:19|20)[0-9]{2}")
YEARS = range(100, 9900)  # 9999-12-31 stands for "never", and counting on from it would overflow
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_OPENERS: WordClasses = (
    "time",
    "named_day",
    "named_year",
    "named_end",
    "shift",
    "weekday",
    "month",
    "number",
    "ordinal",
    "quarter",
    "season",
    "unit",
    "mid_month",
)
# Whatever leads up to it, a date has a figure or one of these.
_HEARTS: WordClasses = (
    *("named_day", "named_year", "named_end", "weekday", "weekend", "fortnight"),
    *("month", "mid_month", "quarter", "season", "unit", "day_mark"),
)


class Read(NamedTuple):
    """A date that a rule has read: the token at which it ends, and the periods that it may mean."""

    end: int
    options: list[When]
    until_today: bool = False
    from_today: bool = False
    anchors: Sequence[When] = ()  # for each option, the day that it is counted from


Rule = Callable[[int], Read | None]


def period(day: date, unit: Precision, shift: int = 0) -> When:
    """The day, week, month, quarter or year that lies `shift` of them from the one holding the day."""
    if unit == "day":
        return When(day + timedelta(days=shift))
    if unit == "week":
        return When(day + timedelta(days=7 * shift - day.weekday()), "week")
    size = MONTHS_IN[unit]
    year, month = divmod(((day.year * 12 + day.month - 1) // size + shift) * size, 12)
    return When(date(year, month + 1, 1), unit)


def on_weekday(week: When, weekday: int) -> When:
    """Gives that day of the week, counting Monday as 0."""
    return When(week.day + timedelta(days=weekday))


def _last_working_day(whole: When) -> When:
    return on_weekday(whole, FRIDAY) if whole.precision == "week" else When(whole.last)


class DateForms:
    """The rules for plain dates. Each takes a token's position, and gives a Read or None."""

    def __init__(
        self, tokens: Sequence[Token], language: Language, today: date, day_first: bool = False
    ) -> None:
        self.tokens, self.language, self.today, self.is_day_first = tokens, language, today, day_first

    def reach(self) -> int:
        """Gives the position from which no date can begin, which for most sentences is 0."""
        backwards = reversed(range(len(self.tokens)))
        return next((i + 1 for i in backwards if self.norm(i)[:1].isdigit() or self.has(i, *_HEARTS)), 0)

    def longest(self, i: int) -> Read | None:
        """Tries every rule at this position, and gives the reading that reaches furthest."""
        if not (self.norm(i)[:1].isdigit() or self.has(i, *_OPENERS)):
            return None
        found = []
        for rule in self.rules():
            with suppress(ValueError, OverflowError):  # February 30th, or a million years ago
                if (read := rule(i)) and read.options and read.options[-1].last.year in YEARS:
                    found.append(read)
        return max(found, key=lambda one: one.end, default=None)

    def rules(self) -> Iterator[Rule]:
        yield from (self.digits, self.named_day, self.weekday, self.weekday_and_date, self.shifted_period)
        yield from (self.counted_offset, self.month_first, self.day_first, self.day_alone)
        yield from (self.part_of_year, self.year_first, self.end_of_period, self.days_ahead, self.digit_range)

    def digits(self, i: int) -> Read | None:
        """Reads a date in digits: "2026-04-22", "22.04.2026", "by 4/22".

        With slashes the order is the writer's own, unless it can't be.
        """
        if iso := _ISO.fullmatch(self.norm(i)):
            return Read(i + 1, [When(date(*map(int, iso.groups())))])
        if not (found := _NUMERIC.fullmatch(self.norm(i))):
            return None
        first, mark, second, year = found.groups("")
        if not year and not (mark == "/" and self.follows(i, "before_date")):  # 2.1 percent, 1/2 cup
            return None
        is_day_first = mark != "/" or int(first) > 12 or (self.is_day_first and int(second) <= 12)
        day, month = (first, second) if is_day_first else (second, first)
        return Read(
            i + 1, self.yearly(int(month), int(day), int(f"20{year}" if len(year) == 2 else year or 0))
        )

    def digit_range(self, i: int) -> Read | None:
        """Reads the first day of a range in digits, such as "3/14-3/17", but not "1/2-3/4 cup"."""
        if not (found := DIGIT_RANGE.fullmatch(self.norm(i))):
            return None
        month, day, last_month, last_day = map(int, found.groups())
        is_a_range = date(2000, month, day) < date(2000, last_month, last_day) and month + 1 >= last_month
        return Read(i + 1, self.yearly(month, day, 0)) if is_a_range and self.ends_phrase(i + 1) else None

    def named_day(self, i: int) -> Read | None:
        """Reads a day that is named from today: "tomorrow", "EOD", "EOD Friday"."""
        length, shift = self.value(i, "named_day")
        later = self.longest(i + length) if length and self.has(i, "day_end") else None
        return later or (Read(i + length, [period(self.today, "day", shift)]) if length else None)

    def weekday(self, i: int) -> Read | None:
        """Reads a weekday: "Friday", "next Friday", "Friday next week".

        Skips "every Friday" and "the last Friday of the month".
        """
        lead, shift = self.value(i, "shift")
        length, weekday = self.value(i + lead, "weekday")
        end = i + lead + length
        recurs = self.follows(i, "recurring") or (self.follows(i + lead, "shift") and self.has(end, "of"))
        is_a_kind = self.norm(i - 1) == "a"  # a Saturday job
        is_a_word = self.has(i, "also_a_word") and not self.follows(i, "before_date")
        if not length or recurs or is_a_kind or is_a_word:
            return None
        week = self.shifted_period(end + self.has(end, "of"))
        if week and week.options[0].precision == "week":
            return Read(week.end, [on_weekday(week.options[0], weekday)])
        before, this, after = (on_weekday(period(self.today, "week", n), weekday) for n in (-1, 0, 1))
        if shift == -1 and not is_han(self.norm(i)):  # "last Friday" is the latest one; 上周五 is last week's
            return Read(end, [this if this.day < self.today else before])
        return Read(end, [When(this.day + timedelta(weeks=shift))] if shift else [before, this, after])

    def weekday_and_date(self, i: int) -> Read | None:
        """Reads a weekday followed by its date: "Thursday, April 16", "Friday the 3rd"."""
        length, weekday = self.value(i, "weekday")
        at = i + length + (self.norm(i + length) == ",")
        at += self.has(at, "article")
        if not length or not (
            dated := self.month_first(at) or self.day_first(at) or self.day_alone(at, True)
        ):
            return None
        return Read(
            dated.end, [one for one in dated.options if one.day.weekday() == weekday] or dated.options
        )

    def shifted_period(self, i: int) -> Read | None:
        """Reads a period after "last", "this" or "next".

        For example: "last week", "this weekend", "next May", "next week Tuesday", "下个月五号".
        """
        lead, shift = self.value(i, "shift")
        at = i + lead
        if not lead or (self.follows(i, "article") and self.has(at + 1, "of")):
            return None
        if length := self.has(at, "weekend"):
            return Read(at + length, [on_weekday(period(self.today, "week", shift), SATURDAY)])
        if named := self.month_first(at, cued=True) or self.part_of_year(at, cued=True):
            earlier = [one for one in named.options if one.last < self.today][-1:]
            later = [one for one in named.options if one.day > self.today][:1]
            return Read(named.end, {-1: earlier, 1: later}.get(shift, named.options[1:2]) or named.options)
        length, unit = self.value(at, "unit")
        return (
            self.day_within(at + length, period(self.today, unit, shift))
            if length and unit != "day"
            else None
        )

    def day_within(self, i: int, whole: When) -> Read:
        """Narrows a week or a month to the day that is named next, if one is."""
        length, weekday = self.value(i, "weekday")
        if whole.precision == "week" and length:
            return Read(i + length, [on_weekday(whole, weekday)])
        end, day = self.day_number(i)
        if whole.precision == "month" and day and self.has(end, "day_mark"):
            return Read(end + 1, [When(whole.day.replace(day=day))])
        return Read(i, [whole])

    def counted_offset(self, i: int) -> Read | None:
        """Reads a count from today: "three weeks ago", "in two days", "三天后", "the last two weeks"."""
        hence, up_to_now = self.has(i, "hence_before"), self.has(i, "span_before")
        at, count, unit = self.amount(i + hence + up_to_now)
        ago, later = self.has(at, "ago"), self.has(at, "hence_after")
        if not (count and (hence or up_to_now or ago or later)):
            return None
        count = -count if ago or up_to_now else count
        when = period(self.today, "day", 7 * count) if unit == "week" else period(self.today, unit, count)
        return Read(at + ago + later, [when], until_today=bool(up_to_now))

    def days_ahead(self, i: int) -> Read | None:
        """Reads a stretch that runs on from today: "the next two weeks"."""
        lead = self.has(i, "span_ahead")
        end, count, unit = self.amount(i + lead)
        if not (lead and count) or unit not in ("day", "week", "month"):
            return None
        days = count * {"day": 1, "week": 7, "month": 30}[unit]
        return Read(end, [period(self.today, "day", days)], from_today=True)

    def month_first(self, i: int, cued: bool = False, year: int = 0) -> Read | None:
        """Reads a date that opens with its month: "May 1", "May 1st, 2026", "May 2026", "in May", "5月1日".

        Skips "May I" and "April Jones".
        """
        length, month = self.value(i, "month")
        if not length:
            return None
        after, day = self.day_number(i + length + self.has(i + length, "article"))
        end, stated = self.year_after(after + self.has(after, "day_mark") if day else i + length)
        if day:
            glued = DAY_NUMBER.fullmatch(self.norm(after - 1))  # October 13,2023
            return Read(end, self.yearly(month, day, stated or int((glued and glued[2]) or year)))
        is_a_month = cued or stated or self.follows(i, "before_month")
        if self.has(i, "also_a_word") and (not is_a_month or self.is_surname(end)):
            return None
        return Read(end, self.yearly(month, 1, stated or year, "month"))

    def day_first(self, i: int) -> Read | None:
        """Reads a day followed by its month: "8 May 2023", "the third of June"."""
        at, day = self.day_number(i)
        at += self.has(at, "of")
        length, month = self.value(at, "month")
        if not day or not length or is_han(self.norm(at + length - 1)):
            return None
        if _DAYS.fullmatch(self.norm(i)) and self.has(at, "modal") and not self.tokens[at].text.istitle():
            return None  # pages 3-5 may help
        end, year = self.year_after(at + length)
        return Read(end, self.yearly(month, day, year))

    def day_alone(self, i: int, cued: bool = False) -> Read | None:
        """Reads a day with no month: "by the 15th" or "在15号", but not "on the 15th floor"."""
        end, day = self.day_number(i)
        is_ordinal = self.norm(i)[:1].isdigit() and self.norm(i)[-1].isalpha()
        cued = (
            cued
            or self.follows(i, "by_date")
            or (self.follows(i, "article") and self.follows(i - 1, "before_date"))
        )
        marked = self.has(end, "day_mark")
        marked *= self.follows(i, "before_date") or bool(self.has(end + 1, "deadline"))
        if not day or not (marked or (is_ordinal and cued and self.ends_phrase(end))):
            return None
        months = [period(self.today, "month", n) for n in (-1, 0, 1)]
        return Read(end + marked, [When(one.day.replace(day=day)) for one in months if day <= one.last.day])

    def part_of_year(self, i: int, cued: bool = False) -> Read | None:
        """Reads a quarter or a season: "Q3", "summer 2024".

        A season with no year needs a cue, as in "last summer".
        """
        table: WordClass = "quarter" if self.has(i, "quarter") else "season"
        length, month = self.value(i, table)
        end, year = self.year_after(i + length)
        if not length or (table == "season" and not (cued or year)):
            return None
        return Read(end, self.yearly(month, 1, year, "quarter"))

    def year_first(self, i: int) -> Read | None:
        """Reads a year, and any month after it: "in 2023", "2023年5月", "去年三月"."""
        length, shift = self.value(i, "named_year")
        if length:
            year = self.today.year + shift
        elif YEAR.fullmatch(self.norm(i)) and (
            self.has(i + 1, "year_mark") or self.follows(i, "before_year")
        ):
            length, year = 1 + self.has(i + 1, "year_mark"), int(self.norm(i))
        else:
            return None
        return self.month_first(i + length, year=year) or Read(i + length, [When(date(year, 1, 1), "year")])

    def end_of_period(self, i: int) -> Read | None:
        """Reads a period's last day: "EOM", "end of month", "the end of next week", "下个月底".

        A week ends on Friday.
        """
        length, unit = self.value(i, "named_end")
        if length:
            return Read(i + length, [_last_working_day(period(self.today, unit))])
        at = i + self.has(i, "end_of")
        length, unit = self.value(at, "unit")
        whole = self.shifted_period(at) or self.month_first(at, cued=True) or self.part_of_year(at)
        whole = whole or (Read(at + length, [period(self.today, unit)]) if length else None)
        mark = self.has(whole.end, "end_mark") if whole else 0
        if not whole or not (at > i or mark):
            return None
        return Read(whole.end + mark, [_last_working_day(one) for one in whole.options])

    def yearly(self, month: int, day: int, year: int, precision: Precision = "day") -> list[When]:
        """Gives the date in that year or, if the year is 0, in last year, this year and next."""
        if year:
            return [When(date(year, month, day), precision)]
        months = [When(date(self.today.year + n, month, 1), "month") for n in (-1, 0, 1)]
        return [When(one.day.replace(day=day), precision) for one in months if day <= one.last.day]

    # These give where the number ends, and its value or 0.

    def number(self, i: int) -> tuple[int, int]:
        if re.fullmatch("[0-9]{1,4}", self.norm(i)):
            return i + 1, int(self.norm(i))
        length, number = self.value(i, "number")
        return i + length, number or 0

    def amount(self, i: int) -> tuple[int, int, Precision]:
        """Reads a length of time, such as "three days" or "a fortnight": its end, count and unit."""
        at, count = self.number(i)
        if length := self.has(at, "fortnight"):
            return at + length, 2 * count, "week"
        length, unit = self.value(at, "unit")
        return (at + length, count, unit) if length else (i, 0, "day")

    def day_number(self, i: int) -> tuple[int, int]:
        length, day = self.value(i, "number" if is_han(self.norm(i)) else "ordinal")
        if digits := DAY_NUMBER.fullmatch(self.norm(i)):
            length, day = 1, int(digits[1])
        elif (days := _DAYS.fullmatch(self.norm(i))) and int(days[1]) < int(days[2]) <= 31:
            length, day = 1, int(days[1])
        return (i + length, day) if length and 1 <= day <= 31 else (i, 0)

    def year_after(self, i: int) -> tuple[int, int]:
        at = i + (self.norm(i) == "," or self.has(i, "of"))
        return (at + 1, int(self.norm(at))) if YEAR.fullmatch(self.norm(at)) else (i, 0)

    def ends_phrase(self, i: int) -> bool:
        return not self.norm(i).isalpha() or bool(self.has(i, "grammar_words"))

    def is_surname(self, i: int) -> bool:
        return (
            i < len(self.tokens) and self.tokens[i].text.istitle() and not self.language.classes(self.norm(i))
        )

    def norm(self, i: int) -> str:
        return self.tokens[i].norm if 0 <= i < len(self.tokens) else ""

    def has(self, i: int, *classes: WordClass) -> int:
        return self.language.at(self.tokens, i, *classes)

    def follows(self, i: int, *kinds: WordClass) -> bool:
        return not self.language.classes(self.norm(i - 1)).isdisjoint(kinds)

    def value(self, i: int, table: WordClass) -> tuple[int, Any]:
        return self.language.value(self.tokens, i, table)
