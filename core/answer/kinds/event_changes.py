"""What the person has told of a cancellation or a move that the calendar doesn't show."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from core.answer.writers.attribution import undated_title
from core.brain import Brain
from core.capture.meetings.agenda import DAY, Event, events_of
from core.capture.meetings.meeting import is_of_a_series
from core.capture.meetings.recurrence import starts
from core.errors import Unavailable
from core.facts.claims import sentence_fact
from core.language.dates.clock import time_phrases
from core.language.dates.phrases import find_dates
from core.language.requests.segments import Phrasing
from core.language.statements.jottings import cut
from core.language.text.sentences import sentences
from core.language.words.lexicon import language_of, says
from core.language.words.terms import terms
from core.memory.records import Fact, Source, blank

PASSAGES = 60  # that are read for a whole agenda
WEEK = timedelta(days=7)


def changes_to(brain: Brain, events: Sequence[Event]) -> dict[str, Fact]:
    """The latest sentence that cancels or moves each event, by the event's id. One search serves them all."""
    return {event.id: fact for event, fact in _changes(brain, events)}


def as_held(brain: Brain, past: Sequence[Event]) -> list[Event]:
    """Leaves out the events that a note cancelled or moved, before them or by the day after."""
    told = _changes(brain, past)
    off = {
        event.id for event, fact in told if fact.said <= event.end + DAY and _takes_it_off(brain, fact, event)
    }
    return [one for one in past if one.id not in off]


def called_off(brain: Brain, sources: Iterable[Source], now: datetime) -> set[str]:
    """The ids of those sources that are past events which a note cancelled or moved."""
    past = [one for one in sources if one.ends and one.said <= now]
    events = events_of(brain, past, min(one.said for one in past) - DAY, now + DAY) if past else []
    return {one.source.id for one in events} - {one.source.id for one in as_held(brain, events)}


def _changes(brain: Brain, events: Sequence[Event]) -> Iterator[tuple[Event, Fact]]:
    titles = {one.id: set(terms(undated_title(one.page))) for one in events}
    for fact in sorted(_sentences_like(brain, events), key=lambda fact: fact.said):
        for event in events if (words := what_it_calls_off(fact)) else ():
            title = titles[event.id]
            if title and (words <= title or title <= words) and _is_of_its_date(brain, fact, event):
                yield event, fact


def _takes_it_off(brain: Brain, change: Fact, event: Event) -> bool:
    """Whether it surely cancels the event, or moves it to another day."""
    named = find_dates(change.quote, change.said.date(), True, brain.day_first)
    undated = blank(change.quote, [one.span for one in named])  # "20 May" is no maybe
    if says(undated, "negation", "hedge", "condition"):
        return False
    moves_away = any(not one.when.holds(event.start.date()) for one in named[-1:])
    return says(change.quote, "cancel") or moves_away


def what_it_calls_off(fact: Fact) -> set[str]:
    """Gives the terms for what a sentence cancels or postpones, or none if it does neither.

    They are those of "the dentist" in "the dentist is cancelled" or "move the dentist to Friday". What
    follows a pause, such as a reason, is left out.
    """
    parts = [one.of(fact.quote) for one in cut(fact.quote)]
    cued = [n for n, part in enumerate(parts) if says(part, "postpone", "cancel")]
    return _terms_changed(" ".join(parts[: cued[0] + 1]), fact) if cued else set()


def _terms_changed(text: str, fact: Fact) -> set[str]:
    said = Phrasing(text)
    cues = (range(i, i + said.at(i, "postpone", "cancel")) for i in range(len(said.tokens)))
    dates = (date.tokens for date in find_dates(text, fact.said.date()))
    skipped = {i for found in (*cues, *dates, *time_phrases(said.tokens, said.language)) for i in found}
    return set(terms(" ".join(token.text for i, token in enumerate(said.tokens) if i not in skipped)))


def _sentences_like(brain: Brain, events: Sequence[Event]) -> Iterator[Fact]:
    """Sentences of the messages that have a title's words or a change's.

    A whole title weighs as much as one word for a change, so a note with both outranks the events' own pages.
    """
    weights: dict[str, float] = {}
    for title in {undated_title(one.page) for one in events}:
        own, cues = terms(title), language_of(title).words_of("postpone", "cancel")
        weights |= {term: max(1 / len(own), weights.get(term, 0)) for term in own}
        weights |= dict.fromkeys(terms(" ".join(cues)), 1.0)
    try:
        places = brain.index.by_words(brain.id, weights, PASSAGES) if weights else []
    except Unavailable:
        return
    for source in brain.memory.get_many(Source, [place.source for place in places]).values():
        if source.live and source.kind in ("note", "forward"):
            text = source.told
            found = [place for place in places if place.source == source.id]
            for span in sentences(text):
                if any(place.start < span.end and span.start < place.end for place in found):
                    yield sentence_fact(source, span).but(quote=span.of(text))


def _is_of_its_date(brain: Brain, change: Fact, event: Event) -> bool:
    """Whether a change names the event's day, or else came after its import and may mean no other date.

    A cancellation names the day that is off, but a move may name only the new one.
    """
    named = [one.when for one in find_dates(change.quote, change.said.date(), True, brain.day_first)]
    series, is_cancelled = event.source.series, says(change.quote, "cancel")
    if any(one.day <= event.start.date() <= one.last for one in named):
        return True
    if change.said < event.source.learned or named[0 if is_cancelled else 1 :]:
        return False
    if series:
        first = next(starts(series, change.said, event.start, brain.zone), None)
        return first == event.start
    return not is_of_a_series(event.page) or change.said <= event.start < change.said + WEEK
