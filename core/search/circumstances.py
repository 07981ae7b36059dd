"""Ranking by when and by whom a line was said: near the dates in the question, and by the person whom it
names.
"""

import math
import re
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from core.folding import words
from core.language.dates.forms import period
from core.language.dates.phrases import DateMention, find_dates
from core.language.speakers.turns import BOT, OWNER, labels_for, speaker_words
from core.language.words.lexicon import language_of
from core.ports.index import Days
from core.search.layout import Layout, Scores

MOST_PERIODS = 3
EARLY, LATE = 1.5, 7.0  # days over which nearness fades; people write of things after they happen
VAGUENESS = 0.15  # "three weeks ago" is out by about this share of three weeks
ODDS_NEAR = 3.0  # that the page wanted is dated near a date that the question names
OFF_TOPIC = 4.0  # the lift fades over this much of a gap in score
OTHER_YEAR = 0.7  # "in June" most likely means the last June, but may mean any

_WORD = re.compile(r"(\w+)(['’]s\b)?")


@dataclass(frozen=True, slots=True)
class Period:
    """Days that a question names, and how fast nearness to them fades before and after."""

    first: int  # ordinal days
    last: int
    early: float = EARLY
    late: float = LATE
    yearly: bool = False

    @property
    def days(self) -> Days:
        """The first and last day to search, widened by the `early` and `late` margins."""
        first, last = self.first - round(self.early), self.last + round(self.late)
        return date.fromordinal(max(first, 1)), date.fromordinal(min(last, date.max.toordinal()))

    def nearness(self, day: date) -> float:
        """Scores how near the day is to the period, from 0 (far off) to 1 (within it)."""
        ordinal = day.toordinal()
        years = round((ordinal - (self.first + self.last) / 2) / 365.25) if self.yearly else 0
        ordinal -= round(years * 365.25)
        gap = max((self.first - ordinal) / self.early, (ordinal - self.last) / self.late, 0)
        return math.exp(-gap) * (OTHER_YEAR if years else 1)


def periods_in(query: str, today: date) -> list[Period]:
    """Finds the first few periods that the query names.

    Those that haven't begun are left out, since nothing was written in them.
    """
    mentions = [mention for mention in find_dates(query, today) if mention.when.day <= today]
    return [_period(mention, mention.span.of(query), today) for mention in mentions[:MOST_PERIODS]]


def date_scores(nearness: Scores, by_text: Scores) -> Scores:
    """Scores each section for being near the dates asked about, and higher if few others are.

    It lifts the best page of that time and those nearly as good, but not whatever else was written
    then.
    """
    lift = np.log1p(ODDS_NEAR * nearness * len(nearness) / (nearness.sum() + 1))
    best = by_text[nearness >= nearness.max() / 2].max()
    scores: Scores = lift * np.exp(np.minimum(by_text - best, 0) / OFF_TOPIC)
    return scores


def _period(mention: DateMention, wording: str, today: date) -> Period:
    first, last = mention.when.day.toordinal(), mention.when.last.toordinal()
    if len(mention.options) > 1 or re.search(r"\d{4}", wording):
        return Period(first, last, yearly=(mention.options[-1].day - mention.options[0].day).days > 300)
    language = language_of(wording)
    if not language.find(language.tokens(wording), "ago"):
        # "Last month" often means the thirty days up to now.
        return Period(first, last, late=max(EARLY, last - first))
    # "Two months ago" is about this day of that month, and the further back, the looser.
    day = min(first + (today - period(today, mention.when.precision).day).days, last)
    slack = round(VAGUENESS * (today.toordinal() - day))
    return Period(day - slack, day + slack, max(EARLY, slack), max(EARLY, slack))


@dataclass(frozen=True, slots=True)
class Voices:
    """How the speakers in the candidates relate to the people whom the question is about."""

    others: NDArray[np.bool_]  # lines of a conversation that are by somebody the question isn't about
    named: NDArray[np.bool_]  # sections in which somebody whom the question names speaks
    first_person: str  # the question as they would put it


def voices(query: str, owner_name: str, layout: Layout) -> Voices:
    """Works out which speakers the query is about, and so which lines are by somebody else."""
    asked = {word.partition("'")[0] for word in words(query)}
    speakers = {speaker for section in layout.sections for speaker in section.content.speakers}
    named = {speaker for speaker in speakers if speaker.partition(" ")[0] in asked}
    subjects = set(named)
    if asked & speaker_words("asker"):
        subjects |= {OWNER, *labels_for(owner_name)}
    if asked & speaker_words("asked"):
        subjects.add(BOT)
    present = np.array([not subjects.isdisjoint(section.content.speakers) for section in layout.sections])
    others = np.array([bool(line.speaker) and line.speaker not in subjects for line in layout.lines])
    return Voices(
        others & present[layout.section_of_line],
        np.array([not named.isdisjoint(section.content.speakers) for section in layout.sections]),
        _in_first_person(query, {part for name in named for part in name.split()}),
    )


def _in_first_person(query: str, names: set[str]) -> str:
    def pronoun(word: re.Match[str]) -> str:
        return word[0] if names.isdisjoint(words(word[1])) else "my" if word[2] else "I"

    return re.sub(r"\b(?:I )+(I|my)\b", r"\1", _WORD.sub(pronoun, query)) if names else query
