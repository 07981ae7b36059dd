"""Dates as people write them, worked out from the day on which they were said."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from core.language.date_compounds import CompoundForms
from core.language.lexicon import Language, language_of
from core.language.tokens import Token
from core.memory.records import Span, When

Leaning = Literal["past", "nearest", "future"]

OVERDUE = timedelta(days=45)  # "by March 30", said in April, is late and not eleven months away


@dataclass(frozen=True, slots=True)
class DateMention:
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
        """Said without its year."""
        return self.options[-1].day - self.options[0].day > timedelta(days=300)

    def read(self, leaning: Leaning) -> When:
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
        when = self.read(leaning)
        return self.today if self.from_today else when.day, self.today if self.until_today else when.last


def find_dates(text: str, today: date, future: bool = False) -> list[DateMention]:
    language = language_of(text)
    return dates_in(language.tokens(text), language, today, "future" if future else "past")


def dates_in(
    tokens: Sequence[Token], language: Language, today: date, leaning: Leaning = "past"
) -> list[DateMention]:
    forms, found, i = CompoundForms(tokens, language, today), [], 0
    while i < len(tokens):
        if read := forms.longest(i):
            span = Span(tokens[i].span.start, tokens[read.end - 1].span.end)
            where, options, anchors = range(i, read.end), tuple(read.options), tuple(read.anchors)
            found.append(
                DateMention(span, where, options, today, leaning, read.until_today, read.from_today, anchors)
            )
        i = read.end if read else i + 1
    return found
