"""Sets of days: a stretch, as "since March", and days that come round, as "every Monday" or "每月5号"."""

import re
from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from core.language.dates.forms import DAY_NUMBER, DIGIT_RANGE, FRIDAY, YEAR
from core.language.dates.phrases import DateMention
from core.language.words.lexicon import Language, Normed
from core.language.words.units import Word, extent, word_at
from core.values import LAST_DAY, Repeat, Span

LONGEST_LEAD = 5  # words
DAYS_A_YEAR = 365.25
LOOSELY = 7  # days; what was "last week" may have been on the day that is asked for
_RUNS_TO = re.compile("(?<![0-9-])[0-9]{1,2}-([0-9]{1,2})(?![0-9-])")


@dataclass(frozen=True, slots=True)
class Stretch:
    """A range of days that some words name. An open end is `date.min` or `date.max`."""

    span: Span  # with the words that lead up to the date
    first: date
    last: date
    any_year: bool = False  # "in June" most likely means the last June, but may mean another

    @property
    def is_open(self) -> bool:
        return self.first == date.min or self.last == date.max

    def meets(self, first: date, last: date, slack: int = 0) -> bool:
        """Whether it overlaps these days, or comes within `slack` days of them."""
        return (self.first - last).days <= slack and (first - self.last).days <= slack


class _Ends(NamedTuple):
    words: range
    first: date
    last: date


def days_after(day: date, count: int) -> date:
    """Adds days to a date, stopping at either end of the calendar so that it can't overflow."""
    return date.fromordinal(min(max(day.toordinal() + count, 1), date.max.toordinal()))


def stretch_in(language: Language, words: Sequence[Word]) -> Stretch | None:
    """Gives the stretch of days that the first date in the words names, read as lying in the past."""
    at = next((i for i, word in enumerate(words) if word.date), 0)
    if not (mention := word_at(words, at).date):
        return None
    both = _two_dates(mention, words, at) or _two_numbers(mention, words, at)
    places, first, last = both or (range(at, at + 1), *mention.days("past"))
    lead = _lead(language, words, places.start)
    side = language.value(lead, 0, "open_ended")[1] if lead and not both else ""
    first, last = {
        "before": (date.min, days_after(first, -1)),
        "until": (date.min, last),
        "since": (first, date.max),
        "after": (days_after(last, 1), date.max),
    }.get(side, (first, last))
    end = places.stop + word_at(words, places.stop).has("genitive")
    any_year = all(word.date.is_yearly for word in words[at:end] if word.date)
    return Stretch(extent(words[places.start - len(lead) : end]), first, last, any_year)


def _lead(language: Language, words: Sequence[Word], at: int) -> Sequence[Word]:
    """The words that lead up to a date: "on the evening of"."""
    starts = range(max(0, at - LONGEST_LEAD), at)
    return next((words[i:at] for i in starts if language.at(words, i, "leads_to_a_date") == at - i), [])


def _two_dates(one: DateMention, words: Sequence[Word], at: int) -> _Ends | None:
    """Reads a range between two dates: "from May 3 to June 9, 2024".

    The year or the week is often given once, at the end.
    """
    then = at + 2 + word_at(words, at + 2).has("article")
    if not (word_at(words, at + 1).has("ends_a_range", "and") and (other := word_at(words, then).date)):
        return None
    first = one.read("past").day
    last = next((end.last for end in other.options if end.last >= first), other.options[-1].last)
    if len(other.options) == 1 and one.is_yearly:
        year = last.year - ((first.month, first.day) > (last.month, last.day))
        first = _on_day(date(max(year, 1), first.month, 1), first.day)
    elif len(other.options) == 1 and one.options[-1].day - one.options[0].day == timedelta(
        weeks=2
    ):  # a weekday
        first = last - timedelta(days=min((last - first).days % 7, last.toordinal() - 1))
    return _Ends(range(at, then + 1), min(first, last), max(first, last))


def _two_numbers(mention: DateMention, words: Sequence[Word], at: int) -> _Ends | None:
    """Reads a range in which one end is only a number.

    For example: "May 3-9", "May 3 to 9", "between 3 and 9 May", "in 2023 and 2024".
    """
    when, wording = mention.read("past"), words[at].norm
    if digits := DIGIT_RANGE.fullmatch(wording):
        last = _on_day(when.day.replace(month=int(digits[3]), day=1), int(digits[4]))
        return _Ends(range(at, at + 1), when.day, last)
    if when.precision == "day" and (days := _RUNS_TO.search(wording)):
        return _Ends(range(at, at + 1), when.day, max(when.day, _on_day(when.day, int(days[1]))))
    for step in (1, -1) if any(map(str.isdigit, wording)) else ():
        joint, other = word_at(words, at + step), word_at(words, at + 2 * step).norm
        places = range(min(at, at + 2 * step), max(at, at + 2 * step) + 1)
        if when.precision == "year" and joint.has("ends_a_range", "and") and YEAR.fullmatch(other):
            return _Ends(places, when.day, date(int(other), 12, 31)) if int(other) > when.day.year else None
        is_a_pair = joint.has("and") and word_at(words, places.start - 1).has("between")
        day = DAY_NUMBER.fullmatch(other) if joint.has("ends_a_range") or is_a_pair else None
        if when.precision == "day" and day and (int(day[1]) - when.day.day) * step > 0:
            return _Ends(places, *sorted([when.day, _on_day(when.day, int(day[1]))]))
    return None


def _on_day(month: date, day: int) -> date:
    return month.replace(day=min(max(day, 1), monthrange(month.year, month.month)[1]))


def repeat_in(words: Sequence[Normed], language: Language, today: date) -> tuple[Repeat, range] | None:
    """Finds the days on which something repeats, and the words that say so."""
    for i in range(len(words)):
        length, unit = language.value(words, i, "repeating")
        if found := _weekdays(words, i, language):
            return found
        if unit == "month":
            return _monthly(words, range(i, i + length), language, today)
        if length:
            days = {"day": range(7), "workday": range(FRIDAY + 1), "week": [today.weekday()]}[unit]
            named = _weekdays(words, i + length, language, after="on") if unit == "week" else None
            return (
                (named[0], range(i, named[1].stop)) if named else (Repeat(tuple(days)), range(i, i + length))
            )
    return None


def _weekdays(
    words: Sequence[Normed], i: int, language: Language, after: str = ""
) -> tuple[Repeat, range] | None:
    """Reads "every Monday and Thursday"."""
    is_cued = i < len(words) and (words[i].norm == after or language.at(words, i, "every"))
    days, at, end = [], i + 1, i
    while is_cued and (found := language.value(words, at, "weekday"))[0]:
        days.append(found[1])
        end = at + found[0]
        at = end + (end < len(words) and (words[end].norm in ",/" or language.at(words, end, "and") > 0))
    return (Repeat(tuple(sorted(set(days)))), range(i, end)) if days else None


def _monthly(words: Sequence[Normed], cue: range, language: Language, today: date) -> tuple[Repeat, range]:
    """Reads the day beside "each month": "the 5th of", "the last day of", "on the 5th", "5号"."""
    for i in [*range(max(0, cue.start - 3), cue.start), *range(cue.stop, min(len(words), cue.stop + 3))]:
        length, day = language.value(words, i, "ordinal")
        if last := language.at(words, i, "last_day"):
            length, day = last, LAST_DAY
        elif (digits := DAY_NUMBER.fullmatch(words[i].norm)) and 0 < int(digits[1]) <= 31:
            mark = language.at(words, i + 1, "day_mark")
            length, day = (1 + mark, int(digits[1])) if mark or not digits[0].isdigit() else (0, 0)
        if length:
            start = min(i, cue.start)
            while start and words[start - 1].norm in ("on", "the"):
                start -= 1
            return Repeat(day=day), range(start, max(i + length, cue.stop))
    return Repeat(day=today.day), cue
