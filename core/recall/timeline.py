"""Questions about the history with one person: how we met, and when we last spoke."""

from core.language.contact import MET
from core.language.turns import turns
from core.language.voice import clipped
from core.memory.records import Fact, Page, Source, When
from core.memory.repository import Memory
from core.recall.citing import Answer, Citations, distinct
from core.recall.gaps import missing
from core.recall.inquiry import Inquiry

CONTACTS, EVENTS = 10, 200  # the newest facts that are read
LINE = 200  # characters


def last_contact(inquiry: Inquiry, page: Page) -> Fact | None:
    """The latest meeting, call or message with them. Hearing about somebody isn't contact."""
    memory, me = inquiry.brain.memory, inquiry.asker
    met = [fact for fact in memory.incoming(page, MET, CONTACTS) if fact.subject == me]
    met += [fact for fact in memory.outgoing(page, MET, CONTACTS) if fact.object == me]
    recent = memory.timeline_until(page, inquiry.today, CONTACTS)
    sources = memory.get_many(Source, [fact.source for fact in recent])
    wrote = {
        id for id, source in sources.items() if _is_from(page, source) or _both_speak(inquiry, page, source)
    }
    met += [fact.but(when=None) for fact in recent if fact.source in wrote]
    past = (fact for fact in dated(memory, met) if fact.day <= inquiry.today)
    return max(past, key=lambda fact: (fact.day, fact.said, -fact.span.start), default=None)


def _is_from(page: Page, source: Source) -> bool:
    return source.kind == "forward" and source.author == page.title


def _both_speak(inquiry: Inquiry, page: Page, source: Source) -> bool:
    speakers = {turn.speaker for turn in turns(source.visible)} if source.dated else set()
    return not (speakers.isdisjoint(inquiry.labels) or speakers.isdisjoint(page.handles))


def undated_title(meeting: Page) -> str:
    """The pages of a recurring meeting are told apart by a date, which is noise beside another."""
    return clipped(meeting.title.removesuffix(f" {meeting.held}"), 120)


def answer_last_contact(inquiry: Inquiry, page: Page) -> Answer:
    voice, memory = inquiry.voice, inquiry.brain.memory
    if not (fact := last_contact(inquiry, page)):
        return missing(voice("no_contact", name=page.title), about=[page])
    later = (one for one in memory.facts_of(fact.source) if one.span > fact.span and not one.hidden_by)
    what = distinct([fact, *(one for one in later if set(one.about) & set(page.ids))])[:2]
    heading = voice("last_contact", name=page.title, date=voice.period(fact.when or When(fact.day)))
    citations = Citations(memory, voice)
    return citations.answer("ask", [heading, *citations.quotes(what, 2 * LINE, LINE)], about=[page])


def answer_origin(inquiry: Inquiry, page: Page) -> Answer:
    """ "How do I know Ana?": who introduced her, or else the first thing that was said of her."""
    memory = inquiry.brain.memory
    oldest = sorted(memory.timeline(page, EVENTS), key=lambda fact: (fact.said, fact.span))
    telling = [
        fact for fact in oldest if fact.predicate in ("introduced", "family") and page.id in fact.about
    ]
    citations = Citations(memory, inquiry.voice)
    return citations.answer(
        "ask", citations.quotes(distinct([*telling[:1], *oldest[:1]]), 2 * LINE), about=[page]
    )


def dated(memory: Memory, facts: list[Fact]) -> list[Fact]:
    """Without those whose day is only the day on which an undated file was imported."""
    sources = memory.get_many(Source, {fact.source for fact in facts}).values()
    undated = {source.id for source in sources if not source.dated}
    return [fact for fact in facts if fact.source not in undated or fact.day != fact.said.date()]
