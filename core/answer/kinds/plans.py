"""What lies ahead: the calendar's events, the plans that were jotted down, and what falls due."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import islice

from core.answer.answer import Answer
from core.answer.citations import Citations, distinct
from core.answer.gaps import missing
from core.answer.inquiry import Inquiry
from core.answer.kinds.event_changes import changes_to, what_it_calls_off
from core.answer.kinds.promise_lists import due_by, promise_lines
from core.answer.kinds.text_answers import answer_from_text
from core.answer.writers.attribution import undated_title
from core.capture.meetings.agenda import OVERNIGHT, Event, events_between
from core.capture.meetings.meeting import REPEATS
from core.facts.claims import sentence_fact
from core.facts.name_context import setting_for
from core.language.dates.clock import clock_times, time_in, time_phrases
from core.language.dates.phrases import find_dates
from core.language.grammar.parser import parse
from core.language.questions.question import Question
from core.language.statements.events import leaning_of_jotting
from core.language.text.sentences import sentences
from core.language.words.terms import terms
from core.language.words.units import Word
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
    if not (days := days_asked_for(inquiry)):
        return None
    brain, voice, (first, last) = inquiry.brain, inquiry.voice, days
    is_ahead = not inquiry.question.is_past
    entries: list[Event | Plan] = [*events_between(brain, first, last)]
    entries += jotted_plans(inquiry, first, last) if is_ahead else []
    due = [one for one in due_by(brain.memory, last) if one.due and first <= one.due] if is_ahead else []
    citations, listed, lines = Citations(brain.memory, voice), _listed(entries), list[str]()
    changes = changes_to(brain, [one for one in listed if isinstance(one, Event)])
    for one in listed:
        if isinstance(one, Plan):
            lines.append(f"• {voice.date(one.day)}: {citations.quoted(one.fact, LINE)}")
            continue
        lines.append(event_line(inquiry, citations, one, with_its_end=bool(_hours(inquiry.question))))
        lines += [latest_note(citations, changes[one.id])] if one.id in changes else []
    lines += [voice("more", count=len(entries) - LISTED)] if entries[LISTED:] else []
    lines += promise_lines(inquiry, citations, due)
    return citations.answer("ask", lines, commitments=[one.commitment for one in due]) if lines else None


def answer_free_days(inquiry: Inquiry) -> Answer:
    """For days with nothing planned. A note may still answer, but not an event that is on another day."""
    answer = answer_from_text(inquiry)
    sources = inquiry.brain.memory.get_many(Source, [fact.source for fact in answer.facts]).values()
    if answer.found and not any(one.form == "event" for one in sources):
        return answer
    return missing(inquiry.voice("nothing_then", period=period_named(inquiry)))


def days_asked_for(inquiry: Inquiry) -> tuple[date, date] | None:
    """The first and the last day whose agenda the question asks for, if it asks for one."""
    question, period = inquiry.question, inquiry.question.period
    is_asked = question.says("calendar") or (question.says("plans") and (period or _hours(question)))
    if not is_asked or inquiry.named or question.says("promises"):
        return None
    if set(question.topic("plans", "calendar", "plan_talk", "own_period")) - _hours(question):
        return None
    if question.is_past and not (period and question.says("calendar")):
        return None
    first, last = _days(inquiry)
    return (first, last) if first <= last <= first + LONGEST else None


def period_named(inquiry: Inquiry) -> str:
    first, last = map(inquiry.voice.date, _days(inquiry))
    return first if first == last else inquiry.voice("from_to", first=first, last=last)


def _days(inquiry: Inquiry) -> tuple[date, date]:
    question, today = inquiry.question, inquiry.today
    if question.period and question.is_past:
        return question.period.days("past")
    if not question.period:
        return today, today if _hours(question) else today + WEEK
    first, last = question.period.days("future")
    return max(first, today), last


def _hours(question: Question) -> set[Word]:
    """The words that give a time of day: "at 10", "morning", and both numbers of "from 2 to 4"."""
    words, language = question.words, question.language
    bare = (found for _, found in clock_times(words, language, bare=bool(question.period)))
    hours = {words[i] for found in (*time_phrases(words, language), *bare) for i in found}
    hours |= {word for word in words if time_in(word.text.partition("-")[2])}  # "2-4pm"
    return {word for word in hours if not word.date}


def _listed(entries: Sequence[Event | Plan]) -> list[Event | Plan]:
    """As many as there is room for, in order. Repeats give way, or a daily stand-up would hide Friday."""
    ordered, seen = sorted(entries, key=_start), Counter[object]()
    ranks = []
    for entry in ordered:
        seen[name := undated_title(entry.page) if isinstance(entry, Event) else entry.fact.quote] += 1
        ranks.append(seen[name])
    kept = sorted(range(len(ordered)), key=ranks.__getitem__)[:LISTED]
    return [ordered[n] for n in sorted(kept)]


def _start(entry: Event | Plan) -> tuple[date, time]:
    if isinstance(entry, Plan):
        return entry.day, entry.at or time()
    return entry.start.date(), entry.start.time()


def event_line(inquiry: Inquiry, citations: Citations, event: Event, with_its_end: bool = False) -> str:
    """An event's day, time and title. It cites the event's opening, or the sentence on how it repeats."""
    voice, source = inquiry.voice, event.source
    text = source.visible
    rule = max(text.rfind(f"\n{REPEATS}"), 0) if source.series else 0
    spans = (span for span in sentences(text) if span.start >= rule)
    # An event with no attendees has no facts to cite.
    mark = citations.mark(*(sentence_fact(source, one).but(quote=one.of(text)) for one in islice(spans, 1)))
    when = voice("all_day") if event.all_day else f"{event.start:%H:%M}"
    days, last = voice.date(event.start.date()), (event.end - OVERNIGHT).date()
    if with_its_end and last > event.start.date():
        days = voice("from_to", first=days, last=voice.date(last))
    elif with_its_end and not event.all_day and event.end > event.start:
        when += f"–{event.end:%H:%M}"
    return f"• {days}: {when} {undated_title(event.page)} {mark}".strip()


def latest_note(citations: Citations, fact: Fact) -> str:
    voice = citations.voice
    return voice("latest_note", date=voice.date(fact.said.date()), words=citations.quoted(fact, LINE))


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
    changes = [(fact.said, words) for fact in facts if plans and (words := what_it_calls_off(fact))]
    return [
        plan
        for plan in plans
        if not any(said > plan.fact.said and words <= set(terms(plan.fact.quote)) for said, words in changes)
    ]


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
