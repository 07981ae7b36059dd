"""Whether the lines of a conversation tell of the days that a question asks about."""

from collections.abc import Sequence

from core.language.dates import DateMention, find_dates
from core.language.questions import Question
from core.recall.retrieve import Hit

SLACK = 1  # day; "last weekend" is read as its Saturday, and people miscount
FORESIGHT = 60  # days; a plan this far ahead may be all that was said of something
FOLLOWING = 2  # lines; "I was away last week." "Where?" "Porto."


class Timing:
    def __init__(self, question: Question, hit: Hit, lines: Sequence[str]) -> None:
        self._is_near, self._said = "date" in hit.why, hit.source.said.date()
        days = question.days if hit.source.dated else None
        self._days = days.seen_from(self._said) if days and not days.is_open else None
        mentions = [find_dates(line, self._said) for line in lines] if self._days else []
        self._dated = {n for n, own in enumerate(mentions) if own}
        self._telling = {n for n in self._dated if self._takes_in(mentions[n])}
        # The question's words for the date, which no line need have if the conversation is of that date.
        self.settled = days.span.of(question.text) if days and (self._is_near or self._telling) else ""
        self._is_too_early = bool(
            days and question.is_past and not days.any_year and (days.first - self._said).days > FORESIGHT
        )

    def is_too_early(self, number: int) -> bool:
        """A chat in January hardly says what happened in June. But people do misremember the year."""
        return self._is_too_early and not self._follows_the_date(number)

    def is_told_by(self, text: str) -> bool:
        return bool(self._days) and self._takes_in(find_dates(text, self._said))

    def signals(self, number: int) -> dict[str, float]:
        is_of_another_day = number in self._dated and number not in self._telling
        return {
            "on_date": float((self._is_near and not is_of_another_day) or self._follows_the_date(number)),
            "tells_date": float(number in self._telling),
            "other_date": float(is_of_another_day),
        }

    def _takes_in(self, mentions: Sequence[DateMention]) -> bool:
        """With no tense to go by, Friday may be the last or the next."""
        readings = (when for one in mentions for when in (one.read("past"), one.read("nearest")))
        return any(self._days and self._days.is_told_by(when, SLACK) for when in readings)

    def _follows_the_date(self, number: int) -> bool:
        return not self._telling.isdisjoint(range(number - FOLLOWING, number + 1))
