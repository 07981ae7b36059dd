"""The calendar's meetings with a person or a company: those to come, and the last."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

from core.answer.inquiry import Inquiry
from core.answer.kinds.event_changes import as_held
from core.answer.writers.attribution import undated_title
from core.capture.meetings.agenda import DAY, Event, events_of
from core.capture.meetings.meeting import INVITED, TITLED, records_of
from core.folding import fold
from core.memory.records import Fact, Page, Source

FACTS = 40  # of their timeline, the nearest that are read
TITLES = 100  # of the calendar, the nearest that may name somebody who had no page at the import
DATES = 8  # of a series, enough for one not to have been moved or called off
REACH = timedelta(days=5 * 366)
ENDED = timedelta(days=366)  # how long after its end a series is still looked through

_WORD = re.compile(r"\w+(?:['’]\w+)?|[^\w\s]")


def first_reads(inquiry: Inquiry, page: Page) -> list[Callable[[], object]]:
    """What `meetings_with` reads first, for a caller that has other reads to make beside them."""
    memory, since = inquiry.brain.memory, inquiry.today - DAY
    return [
        partial(memory.timeline_from, page, since, FACTS),
        partial(memory.recurring, since),
        partial(memory.held_from, since, TITLES),
        partial(memory.expect_named, page.handles),
    ]


def meetings_with(inquiry: Inquiry, page: Page, start: datetime) -> list[Event]:
    """The nearest meetings from then on that invite them or have them in their title, earliest first."""
    brain, memory = inquiry.brain, inquiry.brain.memory
    since = start.astimezone(brain.zone).date() - DAY
    facts, series = memory.timeline_from(page, since, FACTS), memory.recurring(since)
    sources = _theirs(inquiry, page, facts, series, memory.held_from(since, TITLES))
    events = events_of(brain, sources, start, start + REACH, slice(DATES))
    return [one for one in events if one.start >= start]


def last_meeting(inquiry: Inquiry, page: Page) -> Event | None:
    """The latest such meeting that has begun, whether or not anybody is recorded as attending it."""
    memory, now, today = inquiry.brain.memory, inquiry.now, inquiry.today
    reads = (
        partial(memory.timeline_until, page, today, FACTS),
        partial(memory.recurring, today - ENDED),
        partial(memory.held_from, today, TITLES, backwards=True),
    )
    memory.read_ahead(*reads, partial(memory.expect_named, page.handles))
    sources = _theirs(inquiry, page, reads[0](), reads[1](), reads[2]())
    past = events_of(inquiry.brain, sources, now - REACH, now, slice(-DATES, None))
    return next(reversed(as_held(inquiry.brain, past[-DATES:])), None)


def _theirs(
    inquiry: Inquiry, page: Page, facts: Sequence[Fact], series: Sequence[Source], near: Sequence[Page]
) -> list[Source]:
    """Of their facts' sources, these series and these events, those that invite them or name them."""
    brain, memory = inquiry.brain, inquiry.brain.memory
    memory.expect(Page, (one.page for one in series))
    named = memory.named(page.handles)
    dated, titled = memory.both(
        partial(memory.get_many, Source, [fact.source for fact in facts]),
        partial(memory.each, partial(records_of, brain), [one for one in near if _names(one.title, named)]),
    )
    homes = memory.pages(one.page for one in series)
    titled += [one for one in series if one.page in homes and _names(homes[one.page].title, named)]
    titled += [dated[one.source] for one in facts if one.quote.startswith(TITLED) and one.source in dated]
    listed = {fact.source for fact in facts if fact.quote.startswith(INVITED)}
    return [
        *(one for one in titled if not (one.series or one).all_day),  # "Ana's birthday" is no meeting
        *(
            one
            for one in [*dated.values(), *series]
            if one.id in listed or {*page.ids} & {*one.meant.values()}
        ),
    ]


def one_of_each(events: Iterable[Event]) -> list[Event]:
    """Keeps the first event of each title."""
    firsts: dict[str, Event] = {}
    for event in events:
        firsts.setdefault(undated_title(event.page), event)
    return list(firsts.values())


def _names(title: str, named: Mapping[str, list[Page]]) -> bool:
    """Whether a title has one of these names, and nobody else goes by it."""
    return any(_has(title, name) and len(named[name]) == 1 for name in named)


def _has(title: str, name: str) -> bool:
    """Whether a title has the folded name. A single word must stand alone: "Ana Lopez" is another Ana."""
    written, parts = _WORD.findall(title), _WORD.findall(name)
    folded = [fold(word) for word in written]
    return any(
        folded[at : at + len(parts)] == parts
        and (parts[1:] or not (written[at].islower() or "".join(written[at + 1 : at + 2])[:1].isupper()))
        for at in range(len(folded))
    )
