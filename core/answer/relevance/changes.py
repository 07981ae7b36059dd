"""The signs that a later note changes what an earlier one says, as signals for the fitted model."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from core.answer.evidence import Note, read_as
from core.answer.inquiry import Inquiry
from core.answer.relevance.chances import Signals
from core.answer.relevance.expected_values import offers
from core.language.dates.phrases import find_dates
from core.language.questions.question import Wanted
from core.language.requests.segments import Phrasing
from core.language.words.lexicon import says
from core.memory.records import blank

_FIGURE = re.compile(r"([0-9][0-9,]{0,20}(?:\.[0-9]+)?)([kK]\b)?")


class _Values(NamedTuple):
    figures: set[float]  # other than those of dates
    has_a_date: bool


class Changes:
    """Compares later notes with one earlier note, whose values are read once."""

    def __init__(self, inquiry: Inquiry, earlier: Note) -> None:
        self.inquiry, self.earlier, self.values = inquiry, earlier, _values_in(inquiry, earlier)
        wants = inquiry.question.wants
        self.kinds = [wants] if wants else list(_kinds_in(inquiry, earlier))  # of value, that may change

    def signals(self, later: Note) -> Signals:
        inquiry, earlier = self.inquiry, self.earlier
        question, text, hit = inquiry.question, read_as(later.sentences), later.first.hit
        old, new = self.values, _values_in(inquiry, later)
        theirs, others = earlier.about - {inquiry.asker}, later.about - {inquiry.asker}
        people = {
            id for id, page in inquiry.brain.memory.pages(theirs | others).items() if page.type == "person"
        }
        return {
            "same_people": float(bool(theirs & others)),
            "other_people": float(bool(theirs & people and others & people and not theirs & others)),
            "change": float(
                says(text, "change", "reschedule", "cancel", "correct") or _opens_with_sorry(later)
            ),
            "new_value": float(any(offers(kind, text, earlier.terms, inquiry.today) for kind in self.kinds)),
            "like_figure": _likeness(old.figures - new.figures, new.figures - old.figures),
            "new_date": float(question.wants == "time" and old.has_a_date and new.has_a_date),
            "meaning": hit.meaning if hit and inquiry.is_legible else 0.0,
            "rank": math.log1p(later.first.rank),
            "legible": float(inquiry.is_legible),
            "is_past": float(question.is_past and not question.is_yes_or_no),
        }


def _values_in(inquiry: Inquiry, note: Note) -> _Values:
    text = read_as(note.sentences)
    dates = find_dates(text, note.source.said.date(), day_first=inquiry.brain.day_first)
    found = _FIGURE.findall(blank(text, [one.span for one in dates]))
    # "522k" may go on as "528" or as "528,000".
    figures = {float(one.replace(",", "")) * scale for one, k in found for scale in (1, 1000 if k else 1)}
    return _Values(figures - {0}, bool(dates))


def _likeness(old: set[float], new: set[float]) -> float:
    """How near the closest two figures are: 1 if almost equal, and 0 if one is half the other or less.

    A price that is revised stays about the same size. The price of something else seldom does.
    """
    return max([0, *(2 * min(pair) / max(pair) - 1 for pair in product(old, new))])


def _opens_with_sorry(note: Note) -> bool:
    """Whether it opens as a correction does. One that was offered and never confirmed is kept as a note."""
    said = Phrasing(note.source.text)
    is_cued = said.at(0, "second_thought", "correct") > 0 and said.norm(0) != "no"  # "no parking on Sundays"
    return is_cued and note.source.kind == "note"


def _kinds_in(inquiry: Inquiry, note: Note) -> Iterator[Wanted]:
    for kind in ("time", "number"):
        if offers(kind, read_as(note.sentences), (), inquiry.today):
            yield kind
