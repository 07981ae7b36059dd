"""When one of the calendar's events is, how often and with whom: "when is yoga?", "who's in the sync?"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import partial

from core.answer.answer import Answer
from core.answer.citations import Citations, distinct
from core.answer.evidence import HITS as QUOTABLE
from core.answer.gaps import dont_know
from core.answer.inquiry import Inquiry
from core.answer.kinds.next_meetings import DATES, REACH, meetings_with, one_of_each
from core.answer.kinds.plans import LONGEST, event_line, latest_note, period_named
from core.answer.kinds.text_answers import answer_from_text
from core.answer.writers.attribution import undated_title
from core.capture.meetings.agenda import DAY, Event, events_between, events_of, with_attendees
from core.capture.meetings.meeting import (
    PLACED,
    REPEATS,
    SOME_DATES,
    TIMED,
    TITLED,
    is_of_a_series,
    records_of,
)
from core.facts.claims import sentence_fact
from core.language.dates.phrases import find_dates
from core.language.text.sentences import sentences
from core.language.words.lexicon import WordClass, says
from core.language.words.terms import terms
from core.memory.records import Fact, Page, Source
from core.search.retrieval import Hit, retrieve
from core.values import Span

HITS, NEAREST = 50, 5  # pages that a search gives, and those of them that may be meant by other words
PAGES = 200  # of the calendar, the nearest that are looked through
SHOWN, NAMED = 3, 20  # events, and the people of each

_PLACE = re.compile(rf"^{PLACED} +\S.*", re.MULTILINE)
_RULE = re.compile(rf"^{REPEATS}.*(?={SOME_DATES})", re.MULTILINE)


def asks_for_a_date(inquiry: Inquiry) -> bool:
    """Whether it asks when or where something will be, when it last was, or whether it is on in some days."""
    question = inquiry.question
    if question.is_past:
        return question.wants == "time" and question.says("last_time") and not question.period
    is_of_days = bool(question.period) and (question.is_yes_or_no or question.says("plans"))
    is_of_the_next = any(word.has("upcoming") and word.has("plan_talk") for word in question.words[:4])
    is_of_the_next &= not question.wants and (question.says("seeing") or not question.says("wh"))
    return question.wants in ("time", "place") or is_of_days or is_of_the_next


def answer_date(inquiry: Inquiry) -> Answer | None:
    """Gives the nearest date of the events that are meant, and a note that may have changed it."""
    question, wanted = inquiry.question, _telling_terms(inquiry)
    if not inquiry.brain.memory.has_meetings():
        return None
    if not (wanted or inquiry.unknown) and question.says("seeing", "plans"):
        return None if question.is_past else _next_meeting(inquiry)
    if not wanted and (not inquiry.named or (inquiry.people and not question.says("company"))):
        return None
    hits = retrieve(inquiry.brain, question.text, inquiry.now, HITS).hits
    titles = _titles_with(inquiry, wanted, hits) or _series_quoted(inquiry, hits)
    if not (own := {title for title in titles if not _is_anothers(inquiry, title)}):
        return _without_the_calendar(inquiry) if titles else _nearest_event(inquiry, wanted, hits)
    found = _sources(inquiry, hits, own)
    sources = [source for _, source in found]
    is_recurring = any(is_of_a_series(page) or source.series for page, source in found)
    if question.wants == "place" and not is_recurring:  # its own words answer
        return None
    if events := _dates(inquiry, sources, question.is_past):
        return _answer(inquiry, events, hits)
    is_over = is_recurring and not question.is_past
    return _answer(inquiry, _dates(inquiry, sources, True), hits, is_over) if is_over else None


def answer_invitees(inquiry: Inquiry) -> Answer | None:
    """Says whom an event invites: on the day asked about, or else on its nearest date."""
    brain, question, voice = inquiry.brain, inquiry.question, inquiry.voice
    sources = _events_meant(inquiry, "who_comes", "who_spoke")
    if sources and question.period:
        first, last = question.period.days("past" if question.is_past else "future")
        titles = {undated_title(page) for page, _ in sources}
        held = events_between(brain, first, min(last, first + LONGEST))
        events = [one for one in held if undated_title(one.page) in titles]
    else:
        events = _dates(inquiry, (source for _, source in sources), question.is_past)
    shown = [one for one in with_attendees(brain, one_of_each(events)[:SHOWN]) if one.attendees]
    citations, lines = Citations(brain.memory, voice), list[str]()
    for event in shown:
        names = [page.title for page in event.attendees[:NAMED]]
        names += [voice("more_speakers", count=len(rest))] if (rest := event.attendees[NAMED:]) else []
        lines += [event_line(inquiry, citations, event), voice("invited", names=voice.listed(names))]
    return citations.answer("ask", lines, entities=shown[0].attendees[:NAMED]) if shown else None


def answer_frequency(inquiry: Inquiry) -> Answer | None:
    """Quotes the rule of a series that goes on."""
    citations, lines = Citations(inquiry.brain.memory, inquiry.voice), list[str]()
    for page, source in _events_meant(inquiry, "wants_frequency"):
        goes_on = source.series and source.series.last >= inquiry.today and not source.cancelled
        if goes_on and not lines[SHOWN - 1 :] and (rule := _RULE.search(source.visible)):
            fact = sentence_fact(source, Span(*rule.span())).but(quote=rule[0])
            lines.append(f"{undated_title(page)}: {citations.quoted(fact)}")
    return citations.answer("ask", lines) if lines else None


def _events_meant(inquiry: Inquiry, *cues: WordClass) -> list[tuple[Page, Source]]:
    """The events whose titles have the question's other words.

    It searches as an answer from the notes would, so a question that is passed on reads nothing more.
    """
    hits = retrieve(inquiry.brain, inquiry.question.text, inquiry.now, QUOTABLE).hits
    return _sources(inquiry, hits, _titles_with(inquiry, _telling_terms(inquiry, *cues), hits))


def _telling_terms(inquiry: Inquiry, *cues: WordClass) -> set[str]:
    """The terms that a title must have: "lunch" and "dentist", but not "next" or "appointment"."""
    topic = inquiry.topic("seeing", "plans", "plan_talk", "last_time", "own_period", *cues)
    telling = [word for word in topic if word.has("contact_noun") or not word.has("meeting")]
    telling = [word for word in telling if not word.has("any_event")] or telling  # "the budget meeting"
    return {term for word in telling for term in terms(word.text)}


def _next_meeting(inquiry: Inquiry) -> Answer | None:
    brain, (since, until) = inquiry.brain, _period(inquiry) or (inquiry.now, inquiry.now + REACH)
    since, events = max(since, inquiry.now), list[Event]()
    if inquiry.pages:
        each = [meetings_with(inquiry, page, since) for page in inquiry.pages]
        events = [one for one in each[0] if all(one in others for others in each)]
    elif inquiry.question.says("plan_talk"):
        first = since.astimezone(brain.zone).date()
        timed = (one for one in events_between(brain, first, first + LONGEST) if not one.all_day)
        events = [one for one in timed if one.start >= since][:1]
    if not (events := [one for one in events if one.start < until]):
        return None
    hits = retrieve(brain, inquiry.question.text, inquiry.now, HITS).hits if inquiry.pages else []
    of_meeting = [hit for hit in hits if says(hit.span.of(hit.source.told), "seeing", "contact_noun")]
    return _answer(inquiry, events, of_meeting)


def _titles_with(inquiry: Inquiry, wanted: set[str], hits: Sequence[Hit]) -> set[str]:
    """The titles that have the question's words, and its names unless those people are invited."""
    may_attend, titles = inquiry.question.says("company", "seeing"), set()
    for hit in (one for one in hits if one.source.form == "event"):
        invited = set(hit.source.meant.values() if may_attend else ())
        absent = (
            name for name, pages in inquiry.named.items() if not any(invited & {*one.ids} for one in pages)
        )
        asked = wanted | {term for name in absent for term in terms(name.text)}
        if asked and asked <= set(terms(title := undated_title(hit.page))):
            titles.add(title)
    return titles


def _series_quoted(inquiry: Inquiry, hits: Sequence[Hit]) -> set[str]:
    """The title of a series that is asked about in other words. A quote of it would give any of its dates."""
    if inquiry.question.is_past or inquiry.question.wants == "place":
        return set()
    series = {
        one.source.id: one.page for one in hits[:NEAREST] if one.source.series or is_of_a_series(one.page)
    }
    quoted = answer_from_text(inquiry).facts[:1] if series else []
    return {
        undated_title(series[one.source]) for one in quoted if one.source in series and _lists_a_date(one)
    }


def _lists_a_date(fact: Fact) -> bool:
    return fact.quote.startswith((TIMED, TITLED, REPEATS)) or bool(find_dates(fact.quote, fact.said.date()))


def _is_anothers(inquiry: Inquiry, title: str) -> bool:
    """Whether it asks for a birthday and names nobody, and the title names somebody other than the asker."""
    if inquiry.named or not all(word.has("birthday") for word in inquiry.topic("plan_talk")):
        return False
    own = set(terms(" ".join([inquiry.question.text, inquiry.author or " ".join(inquiry.brain.owner_names)])))
    return not set(terms(title)) <= own


def _without_the_calendar(inquiry: Inquiry) -> Answer | None:
    """Passes the question on, unless the calendar's entry for somebody else would then be quoted."""
    quoted = [fact.source for fact in answer_from_text(inquiry).facts[:1]]
    is_an_event = any(one.form == "event" for one in inquiry.brain.memory.get_many(Source, quoted).values())
    return dont_know(inquiry) if is_an_event else None


def _nearest_event(inquiry: Inquiry, wanted: set[str], hits: Sequence[Hit]) -> Answer | None:
    """Shows an event whose title is only part of what was asked, where no note comes near.

    "Yoga" may be "my yoga class", but needn't be "the yoga retreat".
    """
    titles = {undated_title(one.page) for one in hits if one.source.form == "event"}
    partial_ones = {title for title in titles if set() < set(terms(title)) <= wanted}
    if not partial_ones or inquiry.question.is_past or answer_from_text(inquiry).facts:
        return None
    sources = [source for _, source in _sources(inquiry, hits, partial_ones)]
    if not (events := one_of_each(_dates(inquiry, sources, is_past=False))[:SHOWN]):
        return None
    citations = Citations(inquiry.brain.memory, inquiry.voice)
    lines = [inquiry.voice("not_sure"), *(event_line(inquiry, citations, one) for one in events)]
    return replace(citations.answer("ask", lines), found=False, gaps=dont_know(inquiry).gaps)


def _sources(inquiry: Inquiry, hits: Sequence[Hit], titles: set[str]) -> list[tuple[Page, Source]]:
    """The events with these titles. A search gives only some of a series' many pages, and not the nearest."""
    brain, memory, is_past = inquiry.brain, inquiry.brain.memory, inquiry.question.is_past
    found = [hit.page for hit in hits if undated_title(hit.page) in titles]
    if any(map(is_of_a_series, found)):
        day = period[0].date() if (period := _period(inquiry)) else inquiry.today
        near, running = memory.both(
            partial(memory.held_from, day + (DAY if is_past else -DAY), PAGES, is_past),
            lambda: memory.pages(one.page for one in memory.recurring(day - LONGEST)),
        )
        found += [*near, *running.values()]
    pages = {page.id: page for page in found if undated_title(page) in titles}
    return [(pages[one.page], one) for one in memory.each(partial(records_of, brain), pages.values())]


def _period(inquiry: Inquiry) -> tuple[datetime, datetime] | None:
    question = inquiry.question
    if not question.period or question.is_past:
        return None
    first, last = question.period.days("future")
    since, until = (datetime.combine(day, time(), inquiry.brain.zone) for day in (first, last + DAY))
    return since, until


def _dates(inquiry: Inquiry, sources: Iterable[Source], is_past: bool) -> list[Event]:
    """The events that have begun, latest first; or those not yet over, or in the days asked about."""
    brain, now = inquiry.brain, inquiry.now
    if is_past:
        return events_of(brain, sources, now - REACH, now, slice(-DATES, None))[::-1]
    today = datetime.combine(inquiry.today, time(), brain.zone)
    since = max(period[0], today) if (period := _period(inquiry)) else now
    events = events_of(brain, sources, since, since + REACH, slice(DATES))
    return [one for one in events if one.end > since or one.start >= since]


def _answer(
    inquiry: Inquiry, events: Sequence[Event], hits: Sequence[Hit], is_over: bool = False
) -> Answer | None:
    if not events:
        return None
    voice, citations, period = inquiry.voice, Citations(inquiry.brain.memory, inquiry.voice), _period(inquiry)
    within = [one for one in events if period and one.start < period[1] and not is_over]
    shown = within[:DATES] or one_of_each(events)[:SHOWN]
    titles = voice.listed(undated_title(one.page) for one in shown)
    lines = [voice("not_then", titles=titles, period=period_named(inquiry))] if period and not within else []
    lines += [voice("recent")] if is_over else []
    for event in shown:
        lines.append(event_line(inquiry, citations, event, with_its_end=True))
        if inquiry.question.wants == "place":
            if not (place := _PLACE.search(event.source.visible)):
                return None
            lines.append(
                citations.quoted(sentence_fact(event.source, Span(*place.span())).but(quote=place[0]))
            )
    lines += [voice("no_later_date")] if is_over else []
    notes = sorted(_news(inquiry, shown[0], hits), key=lambda fact: fact.said, reverse=True)
    lines += [latest_note(citations, fact) for fact in distinct(notes)[:1]]
    people = [page for one in with_attendees(inquiry.brain, shown[:1]) for page in one.attendees]
    return citations.answer("ask", lines, about=inquiry.pages or people)


def _news(inquiry: Inquiry, event: Event, hits: Sequence[Hit]) -> Iterator[Fact]:
    """Sentences of notes and mail on the same matter that name a later day, or a change since the import."""
    asked = _telling_terms(inquiry) | set(terms(" ".join(inquiry.by_text)))
    wanted = asked or set(terms(undated_title(event.page)))
    is_past = inquiry.question.is_past
    for hit in hits:
        source = hit.source
        if source.form == "event" or source.kind == "web" or source.id == inquiry.own_source:
            continue
        for span in (one for one in sentences(source.told) if one.overlaps(hit.span)):
            text = span.of(source.told)
            if not wanted <= set(terms(text)):
                continue
            days = [
                one.when.last
                for one in find_dates(text, source.said.date(), not is_past, inquiry.brain.day_first)
            ]
            if is_past:
                is_news = source.dated and source.said > event.start
            else:
                is_a_change = source.said >= event.source.learned and says(
                    text, "postpone", "cancel", "change"
                )
                is_news = max(days) >= inquiry.today if days else is_a_change
            if is_news:
                yield sentence_fact(source, span).but(quote=text)
