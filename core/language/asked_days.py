"""The days that a question asks about: "on May 3", "between May 3 and May 9", "since March"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import NamedTuple

from core.language.date_forms import period
from core.language.dates import DateMention, find_dates
from core.language.lexicon import Language
from core.language.words import Word, extent, word_at
from core.memory.records import Span, When

_DAY = re.compile("(0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?")
_DAYS = re.compile(rf"(?<![0-9-])[0-9]{{1,2}}-{_DAY.pattern}(?![0-9-])")
_YEAR = re.compile("(?:19|20)[0-9]{2}")
LONGEST_LEAD = 5  # words
DAYS_A_YEAR = 365.25
LOOSELY = 7  # days; what was "last week" may have been on the day that is asked for


class Stretch(NamedTuple):
    words: range
    first: date
    last: date


@dataclass(frozen=True, slots=True)
class AskedDays:
    span: Span  # in the question, with the words that lead up to the date
    first: date
    last: date
    any_year: bool = False  # "in June" most likely means the last June, but may mean another

    @property
    def is_open(self) -> bool:
        return self.first == date.min or self.last == date.max

    def meets(self, when: When, slack: int = 0) -> bool:
        return (self.first - when.last).days <= slack and (when.day - self.last).days <= slack

    def is_told_by(self, when: When, slack: int = 0) -> bool:
        """ "Last year" takes in any day of it, and tells of none."""
        is_vaguer = (when.last - when.day).days > max(LOOSELY, 3 * (self.last - self.first).days)
        return self.meets(when, slack) and not is_vaguer

    def seen_from(self, day: date) -> "AskedDays":
        """In the year that is nearest to that day, where the question names none."""
        if not self.any_year or self.is_open:
            return self
        shift = timedelta(days=round(DAYS_A_YEAR * round((day - self.last).days / DAYS_A_YEAR)))
        return replace(self, first=self.first + shift, last=self.last + shift)


def asked_days(language: Language, words: Sequence[Word]) -> AskedDays | None:
    at = next((i for i, word in enumerate(words) if word.date), 0)
    if not (mention := word_at(words, at).date):
        return None
    found = _two_dates(mention, words, at) or _two_numbers(mention, words, at)
    places, first, last = found or (range(at, at + 1), *mention.days("past"))
    lead = _lead(language, words, places.start)
    if not found and any(word.has("up_to") for word in lead):
        first = date.min
    elif not found and any(word.has("onwards") for word in lead):
        last = date.max
    end = places.stop + word_at(words, places.stop).has("genitive")
    any_year = all(word.date.is_yearly for word in words[at:end] if word.date)
    span = extent(words[places.start - len(lead) : end])
    return AskedDays(span, min(first, last), max(first, last), any_year)


def days_told(text: str, said: date) -> Iterator[When]:
    """With no tense to go by, "on Friday" may be the last or the next."""
    for mention in find_dates(text, said):
        yield from {mention.read("past"), mention.read("nearest")}


def _lead(language: Language, words: Sequence[Word], at: int) -> Sequence[Word]:
    """The words that lead up to a date: "on the evening of"."""
    starts = range(max(0, at - LONGEST_LEAD), at)
    return next((words[i:at] for i in starts if language.at(words, i, "leads_to_a_date") == at - i), [])


def _two_dates(one: DateMention, words: Sequence[Word], at: int) -> Stretch | None:
    """From May 3 to June 9, 2024. The year is often given once, at the end."""
    then = at + 2 + word_at(words, at + 2).has("article")
    if not (word_at(words, at + 1).has("ends_a_range") and (other := word_at(words, then).date)):
        return None
    first, last = one.read("past").day, other.read("past").last
    if one.is_yearly:
        year = last.year - ((first.month, first.day) > (last.month, last.day))
        first = _on_day(date(max(year, 1), first.month, 1), first.day)
    elif first > last:
        last = other.read("future").last
    return Stretch(range(at, then + 1), first, last)


def _two_numbers(mention: DateMention, words: Sequence[Word], at: int) -> Stretch | None:
    """May 3-9; May 3 to 9; between 3 and 9 May; in 2023 and 2024."""
    when = mention.read("past")
    if days := _DAYS.search(words[at].text):
        return Stretch(range(at, at + 1), when.day, _on_day(when.day, int(days[1])))
    for step in (1, -1):
        other = word_at(words, at + 2 * step).norm if word_at(words, at + step).has("ends_a_range") else ""
        places = range(min(at, at + 2 * step), max(at, at + 2 * step) + 1)
        if when.precision == "day" and (day := _DAY.fullmatch(other)):
            return Stretch(places, when.day, _on_day(when.day, int(day[1])))
        if when.precision == "year" and _YEAR.fullmatch(other) and step > 0:
            return Stretch(places, when.day, date(int(other), 12, 31))
    return None


def _on_day(month: date, day: int) -> date:
    return month.replace(day=min(day, period(month, "month").last.day))
