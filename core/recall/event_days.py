"""When the thing that a question asks about took place, going by one sentence."""

from collections.abc import Sequence

from core.capture.context import setting_for
from core.language.events import Event, events_in
from core.language.parse import parse
from core.language.terms import terms
from core.memory.records import Fact, When
from core.recall.evidence import Candidate
from core.recall.inquiry import Inquiry


def events_of(inquiry: Inquiry, fact: Fact) -> list[Event]:
    """Read afresh. A fact keeps one date at most, and most of a long chat's sentences have no fact."""
    sentences = parse(fact.quote, setting_for(inquiry.brain, fact.said.date()))
    return [event for sentence in sentences for event in events_in(sentence)]


def event_meant(inquiry: Inquiry, events: Sequence[Event]) -> Event | None:
    asked = set(terms(inquiry.question.text))
    return max(events, key=lambda one: len(one.terms & asked), default=None)


def day_told(inquiry: Inquiry, sentence: Candidate) -> When | None:
    """By its own words, or else the day on which it was said."""
    fact = sentence.fact
    if not sentence.tells_of_its_day:
        return fact.when
    dated = [one for one in events_of(inquiry, fact) if one.when]
    if (meant := event_meant(inquiry, dated)) and (dated[1:] or not fact.when):
        return meant.when
    return fact.when or When(fact.said.date())
