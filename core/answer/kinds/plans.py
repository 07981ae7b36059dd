"""What lies ahead: the calendar's events, the plans that were jotted down, and what falls due."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import islice

from core.answer.answer import Answer
from core.answer.citations import Citations, distinct
from core.answer.inquiry import Inquiry
from core.answer.kinds.promise_lists import due_by, promise_lines
from core.answer.writers.attribution import undated_title
from core.capture.meetings.agenda import Event, events_on
from core.facts.claims import sentence_fact
from core.facts.name_context import setting_for
from core.language.dates.clock import time_in, time_phrases
from core.language.dates.phrases import find_dates
from core.language.grammar.parser import parse
from core.language.requests.segments import Phrasing
from core.language.statements.events import leaning_of_jotting
from core.language.text.sentences import sentences
from core.language.words.terms import terms
from core.memory.records import PROMISE, Fact, Source

READ = 300  # the newest facts
LISTED, LINE = 15, 160
WEEK, LONGEST = timedelta(days=7), timedelta(days=31)


@dataclass(frozen=True, slots=True)
class Plan:
    day: date
    at: time | None
    fact: Fact


def answer_plans(inquiry: Inquiry) -> Answer | None:
    """Lists the events, plans and promises of the days asked about. Gives None for other questions.

    It also gives None if it finds nothing, since "yoga is every Tuesday" may still answer.
    """
    if not (days := _days_asked_for(inquiry)):
        return None
    brain, voice, (first, last) = inquiry.brain, inquiry.voice, days
    each_day = (first + timedelta(days=n) for n in range((last - first).days + 1))
    events = [event for day in each_day for event in events_on(brain, day)]
    entries: list[tuple[date, time, Event | Plan]] = [
        *((event.start.date(), event.start.time(), event) for event in events),
        *((plan.day, plan.at or time(), plan) for plan in jotted_plans(inquiry, first, last)),
    ]
    due = [one for one in due_by(brain.memory, last) if one.due and first <= one.due]
    citations = Citations(brain.memory, voice)
    lines = [
        f"• {voice.date(day)}: {_described(inquiry, citations, entry)}"
        for day, _, entry in sorted(entries, key=lambda one: one[:2])[:LISTED]
    ]
    lines += [voice("more", count=len(entries) - LISTED)] if entries[LISTED:] else []
    lines += promise_lines(inquiry, citations, due)
    return citations.answer("ask", lines, commitments=[one.commitment for one in due]) if lines else None


def _days_asked_for(inquiry: Inquiry) -> tuple[date, date] | None:
    question, today = inquiry.question, inquiry.today
    period = question.period
    is_asked = question.says("calendar") or (period and question.says("plans"))
    if not is_asked or inquiry.named or question.is_past or question.says("promises"):
        return None
    if question.topic("plans", "calendar", "plan_talk", "own_period"):
        return None
    first, last = period.days("future") if period else (today, today + WEEK)
    first = max(first, today)
    return (first, last) if first <= last <= first + LONGEST else None


def _described(inquiry: Inquiry, citations: Citations, entry: Event | Plan) -> str:
    if isinstance(entry, Plan):
        return citations.quoted(entry.fact, LINE)
    records = (one for one in inquiry.brain.memory.sources_of(entry.page.id) if one.live and one.ends)
    # An event with no attendees has no facts to cite.
    openings = [
        sentence_fact(one, span).but(quote=span.of(one.visible))
        for one in records
        for span in islice(sentences(one.visible), 1)
    ]
    when = inquiry.voice("all_day") if entry.all_day else f"{entry.start:%H:%M}"
    mark = citations.mark(*openings[:1])
    return f"{when} {undated_title(entry.page)} {mark}".strip()


def jotted_plans(inquiry: Inquiry, first: date, last: date) -> list[Plan]:
    """Sentences of messages that point at one of these days, less those since moved or cancelled."""
    memory = inquiry.brain.memory
    facts = memory.between(date.min, last, READ)
    sources = memory.get_many(Source, {fact.source for fact in facts})
    told = {id for id, source in sources.items() if source.live and source.kind in ("note", "forward")}
    promised = {(one.source, one.span) for one in facts if one.predicate == PROMISE or one.target}
    facts = [one for one in facts if one.source in told and (one.source, one.span) not in promised]
    facts = distinct(one for one in facts if not one.hidden_by)
    dated = (fact for fact in facts if find_dates(fact.quote, fact.said.date()))
    plans = [plan for fact in dated for plan in _plans_in(inquiry, fact) if first <= plan.day <= last]
    changes = [(fact.said, words) for fact in facts if plans and (words := _what_it_calls_off(fact))]
    return [
        plan
        for plan in plans
        if not any(said > plan.fact.said and words <= set(terms(plan.fact.quote)) for said, words in changes)
    ]


def _what_it_calls_off(fact: Fact) -> set[str]:
    """Gives the terms for what a sentence cancels or postpones, or none if it does neither.

    They are those of "the dentist" in "the dentist is cancelled" or "move the dentist to Friday".
    """
    said = Phrasing(fact.quote)
    if not said.says("postpone", "cancel"):
        return set()
    cues = (range(i, i + said.at(i, "postpone", "cancel")) for i in range(len(said.tokens)))
    dates = (date.tokens for date in find_dates(fact.quote, fact.said.date()))
    skipped = {i for found in (*cues, *dates, *time_phrases(said.tokens, said.language)) for i in found}
    return set(terms(" ".join(token.text for i, token in enumerate(said.tokens) if i not in skipped)))


def _plans_in(inquiry: Inquiry, fact: Fact) -> Iterator[Plan]:
    for sentence in parse(fact.quote, setting_for(inquiry.brain, fact.said.date())):
        if sentence.says("cancel") or any(clause.negated for clause in sentence.clauses):
            continue
        is_past = any(clause.tense == "past" for clause in sentence.clauses) and not sentence.says("postpone")
        leaning = "future" if sentence.clauses else leaning_of_jotting(sentence)
        dates = [word.date.read(leaning) for word in sentence.words if word.date]
        for when in () if is_past else dates[-1:]:  # "moved from Monday to Friday"
            if when.precision == "day":
                yield Plan(when.day, time_in(fact.quote), fact)
