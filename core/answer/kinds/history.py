"""Questions about the past: how we met, when we last spoke, and what happened in a stretch of days."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from core.answer.answer import Answer
from core.answer.citations import SOURCE_LINE, Citations, distinct
from core.answer.evidence import candidates_from
from core.answer.gaps import dont_know, missing
from core.answer.inquiry import Inquiry
from core.answer.kinds.event_changes import as_held, called_off
from core.answer.kinds.next_meetings import last_meeting
from core.answer.kinds.plans import LONGEST, event_line
from core.answer.relevance.eligibility import events_of
from core.capture.meetings import agenda
from core.capture.meetings.agenda import Event
from core.facts.commands import without_commands
from core.facts.name_context import letter_of
from core.language.dates.phrases import DateMention, find_dates
from core.language.dates.stretches import days_after
from core.language.names.handles import handle
from core.language.speakers.turns import turns
from core.language.statements.events import MET
from core.language.voice import Voice
from core.language.words.lexicon import says
from core.memory.records import Fact, Page, Source
from core.memory.repository import Memory
from core.values import When

CONTACTS, EVENTS = 10, 200  # the newest facts that are read
LINE = 200  # characters

ROOM = 2000  # characters
NEARBY = 21  # days on either side, whose notes may tell of these days too

Entry = tuple[date, Fact]


def last_contact(inquiry: Inquiry, page: Page) -> Fact | None:
    """The latest meeting, call or message with them. Hearing about somebody isn't contact."""
    memory, me = inquiry.brain.memory, inquiry.asker
    theirs, own, recent = memory.together(
        partial(memory.incoming, page, MET, CONTACTS),
        partial(memory.outgoing, page, MET, CONTACTS),
        partial(memory.timeline_until, page, inquiry.today, CONTACTS),
    )
    met = [*(fact for fact in theirs if fact.subject == me), *(fact for fact in own if fact.object == me)]
    memory.expect(Source, (fact.source for fact in met))
    sources = memory.get_many(Source, [fact.source for fact in recent])
    wrote = {
        id
        for id, source in sources.items()
        if _is_from(inquiry, page, source) or _both_speak(inquiry, page, source)
    }
    met += [fact.but(when=None) for fact in recent if fact.source in wrote]
    records = memory.get_many(Source, [one.source for one in met]).values()
    off = called_off(inquiry.brain, records, inquiry.now)
    past = (fact for fact in dated(memory, met) if fact.day <= inquiry.today and fact.source not in off)
    return max(past, key=lambda fact: (fact.day, fact.said, -fact.span.start), default=None)


def _is_from(inquiry: Inquiry, page: Page, source: Source) -> bool:
    """Whether they wrote it, or it is the asker's mail to them."""
    if not (source.dated and (letter := letter_of(source))):
        return source.kind == "forward" and source.author == page.title
    sender, header = source.author or letter.sender, re.sub("\nCc: .*", "", source.text[: letter.body.start])
    is_own = not sender or handle(sender) in inquiry.labels
    return sender in (page.title, *page.aliases) or (is_own and page.title in header)


def _both_speak(inquiry: Inquiry, page: Page, source: Source) -> bool:
    speakers = {turn.speaker for turn in turns(source.visible)} if source.dated else set()
    return not (speakers.isdisjoint(inquiry.labels) or speakers.isdisjoint(page.handles))


def answer_last_contact(inquiry: Inquiry, page: Page) -> Answer:
    """Gives the last contact on record. A later meeting that only the calendar tells of comes first."""
    voice, memory = inquiry.voice, inquiry.brain.memory
    what, meeting = memory.both(partial(_last_words, inquiry, page), partial(last_meeting, inquiry, page))
    citations, lines, fact = Citations(memory, voice), list[str](), next(iter(what), None)
    if meeting and (not fact or meeting.start.date() > fact.day):
        lines += [voice("last_meeting", name=page.title), event_line(inquiry, citations, meeting)]
    if fact:
        day = voice.period(fact.when or When(fact.day))
        lines.append(voice("earlier_contact" if lines else "last_contact", name=page.title, date=day))
        lines += citations.quotes(what, 2 * LINE, LINE)
    return citations.answer("ask", lines, about=[page]) if lines else _no_contact(inquiry, page)


def _last_words(inquiry: Inquiry, page: Page) -> list[Fact]:
    """The last contact, and the next sentence on them in its source."""
    if not (fact := last_contact(inquiry, page)):
        return []
    told = inquiry.brain.memory.facts_of(fact.source)
    later = (one for one in told if one.span > fact.span and not one.hidden_by)
    return distinct([fact, *(one for one in later if set(one.about) & set(page.ids))])[:2]


def _no_contact(inquiry: Inquiry, page: Page) -> Answer:
    """Says that no note tells of a meeting, and shows the latest one on them, which may be of one."""
    voice, memory = inquiry.voice, inquiry.brain.memory
    unknown, citations = missing(voice("no_contact", name=page.title), about=[page]), Citations(memory, voice)
    latest = [
        voice("latest_note", date=voice.date(fact.said.date()), words=citations.quoted(fact))
        for fact in memory.timeline_until(page, inquiry.today, 1)
    ]
    answer = citations.answer("ask", [voice("no_contact", name=page.title), *latest], about=[page])
    return replace(answer, found=False, gaps=unknown.gaps)


def answer_origin(inquiry: Inquiry, page: Page) -> Answer:
    """Answers "how do I know Ana?" with any introduction or family tie, and the first words on her."""
    memory = inquiry.brain.memory
    oldest = sorted(memory.timeline(page, EVENTS), key=lambda fact: (fact.said, fact.span))
    telling = [
        fact for fact in oldest if fact.predicate in ("introduced", "family") and page.id in fact.about
    ]
    if not oldest:
        return dont_know(inquiry)
    citations = Citations(memory, inquiry.voice)
    return citations.answer(
        "ask", citations.quotes(distinct([*telling[:1], *oldest[:1]]), 2 * LINE), about=[page]
    )


def dated(memory: Memory, facts: list[Fact]) -> list[Fact]:
    """Drops the facts whose day is only the day on which an undated file was imported."""
    sources = memory.get_many(Source, {fact.source for fact in facts}).values()
    undated = {source.id for source in sources if not source.dated}
    return [fact for fact in facts if fact.source not in undated or fact.day != fact.said.date()]


def answer_period(inquiry: Inquiry, mention: DateMention) -> Answer:
    """Answers "what happened last week?" with a dated list."""
    first, last = _days(inquiry, mention)
    if entries := _with_events(inquiry, first, last):
        return _listed(inquiry, entries)
    return missing(
        inquiry.voice("nothing_then", period=_period_named(inquiry.voice, mention.when, first, last))
    )


def answer_where_i_was(inquiry: Inquiry, mention: DateMention) -> Answer | None:
    entries = _entries(inquiry, *_days(inquiry, mention))
    placed = [
        (day, fact) for day, fact in entries if any(one.has_a_place for one in events_of(inquiry, fact))
    ]
    return _listed(inquiry, placed) if placed else None


def answer_whom_i_met(inquiry: Inquiry, mention: DateMention) -> Answer | None:
    memory, (first, last) = inquiry.brain.memory, _days(inquiry, mention)
    facts = [
        fact
        for fact in reversed(dated(memory, memory.between(first, last, EVENTS)))
        if fact.predicate == MET and fact.subject == inquiry.asker
    ]
    people = list({page.id: page for page in memory.pages(fact.object for fact in facts).values()}.values())
    citations, heading = (
        Citations(memory, inquiry.voice),
        inquiry.voice.listed(page.title for page in people[:12]),
    )
    lines = [heading, *citations.quotes(distinct(facts), 500 - len(heading), LINE)]
    return citations.answer("ask", lines, entities=people) if people else None


def _days(inquiry: Inquiry, mention: DateMention) -> tuple[date, date]:
    """Gives the first and last day that the question asks about. "Since May" runs on to today."""
    if not (days := inquiry.question.days):
        return mention.days("past")
    return days.first, min(days.last, inquiry.today) if days.is_open else days.last


def _entries(inquiry: Inquiry, first: date, last: date) -> list[Entry]:
    """Gives the facts of those days, each with its day, in the order in which they took place."""
    memory = inquiry.brain.memory
    if inquiry.pages:
        read = [fact for page in inquiry.pages for fact in memory.timeline(page, EVENTS)]
    else:
        stretches = (first, last), (days_after(first, -NEARBY), first), (last, days_after(last, NEARBY))
        read = [fact for one in stretches for fact in memory.between(*one, EVENTS)]
    facts = dated(memory, without_commands(memory, {fact.id: fact for fact in read}.values()))
    days = {fact.id: day for fact in facts if (day := _day_within(inquiry, fact, first, last))}
    within = (fact for fact in facts if fact.id in days)
    in_order = distinct(sorted(within, key=lambda fact: (days[fact.id], fact.said, fact.span)))
    return [(days[fact.id], fact) for fact in _without_others(inquiry, in_order)]


def _with_events(inquiry: Inquiry, first: date, last: date) -> list[tuple[date, Fact | Event]]:
    """The entries of those days, with each of the calendar's events in place of its fields.

    "What was on?" also gets the events that have no facts, such as the dates of a series.
    """
    brain, memory = inquiry.brain, inquiry.brain.memory
    wants_all = inquiry.question.says("was_on") and not inquiry.named and last - first <= LONGEST
    entries, events = memory.both(
        partial(_entries, inquiry, first, last),
        lambda: agenda.events_between(brain, first, last) if wants_all else [],
    )
    sources = memory.get_many(Source, {fact.source for _, fact in entries})
    held = {id: one for id, one in sources.items() if one.ends and first <= one.said.date() <= last}
    if held and not wants_all:
        times = [one.said for one in held.values()]
        events = agenda.events_of(brain, held.values(), min(times) - agenda.DAY, max(times) + agenda.DAY)
    told = (one for one in entries if one[1].source not in held)
    dated_events = ((one.start.date(), one) for one in as_held(brain, events))
    return sorted([*dated_events, *told], key=lambda one: one[0])


def _day_within(inquiry: Inquiry, fact: Fact, first: date, last: date) -> date | None:
    # "Last year" dates a fact to January 1st, which doesn't put it in that week.
    if first <= fact.day <= last and (fact.day == fact.said.date() or _ends_by(fact, last.toordinal())):
        return fact.day
    named = (
        one.when.day for one in find_dates(fact.quote, fact.said.date(), day_first=inquiry.brain.day_first)
    )
    if not any(days_after(first, -NEARBY) <= day <= days_after(last, NEARBY) for day in named):
        return None
    for event in events_of(inquiry, fact):
        if (
            (when := event.when)
            and when.precision == "day"
            and when.day <= last
            and first <= (event.last or when.day)
        ):
            return max(first, when.day)
    return None


def _without_others(inquiry: Inquiry, facts: Sequence[Fact]) -> Sequence[Fact]:
    """Where the asker asks what "I" did, drops what others in a chat or a room say of themselves."""
    if not inquiry.question.asks_of_self:
        return facts
    sources = inquiry.brain.memory.get_many(Source, {fact.source for fact in facts})
    said = candidates_from(inquiry, facts, sources)
    others = (one for one in said if inquiry.is_another(one.speaker) and says(one.wording, "speaker"))
    theirs = {fact.id for one in others for fact in one.facts}
    return [fact for fact in facts if fact.id not in theirs]


def _listed(inquiry: Inquiry, entries: Sequence[tuple[date, Fact | Event]]) -> Answer:
    voice = inquiry.voice
    citations, lines, room = Citations(inquiry.brain.memory, voice), list[str](), ROOM
    for day, entry in entries:
        words = entry.page.title if isinstance(entry, Event) else entry.quote
        if (room := room - min(len(words), LINE) - SOURCE_LINE - 20) < 0:
            lines.append(voice("more", count=len(entries) - len(lines)))
            break
        if isinstance(entry, Event):
            lines.append(event_line(inquiry, citations, entry))
            continue
        when = entry.when if entry.when and entry.when.day == day != entry.said.date() else When(day)
        lines.append(f"• {voice.period(when)}: {citations.quoted(entry, LINE)}")
    return citations.answer("ask", lines, about=inquiry.pages)


def _period_named(voice: Voice, when: When, first: date, last: date) -> str:
    if (first, last) == (when.day, when.last):
        return voice.period(when)
    return (
        voice("up_to", last=voice.date(last))
        if first == date.min
        else voice("from_to", first=voice.date(first), last=voice.date(last))
    )


def _ends_by(fact: Fact, day: int) -> bool:
    return fact.when is None or min(fact.when.last, fact.said.date()).toordinal() <= day + 6
