"""What the calendar holds for a day, and its meetings once they have taken place."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta
from functools import partial
from itertools import chain

from core.brain import Brain
from core.capture.imports.fingerprints import origin_id
from core.capture.meetings.attendance import attend
from core.capture.meetings.meeting import ALSO_INVITED, TITLED, records_of
from core.capture.meetings.recurrence import key_of_date, starts
from core.capture.steps import BATCH, QUICK_STEPS, run_steps
from core.facts import parties
from core.memory.records import OWNER, Page, Source, Tombstone
from core.ports.documents import Party
from core.values import Series

LASTING = 200  # events of several days that are looked through
OVERNIGHT = timedelta(hours=6)  # a party that ends by then is not on the next day too
DAY = timedelta(days=1)

_UNNAMED = re.compile(f"^{ALSO_INVITED} (.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Event:
    page: Page
    source: Source  # for a date that a rule gives, these two are the whole series'
    start: datetime  # in the brain's zone, as is the end
    end: datetime
    all_day: bool
    attendees: Sequence[Page] = ()  # less the owner

    @property
    def id(self) -> str:
        """Tells apart the dates of a series, which share a page."""
        return f"{self.page.id} {self.end.timestamp()}" if self.source.series else self.page.id


def events_on(brain: Brain, day: date) -> list[Event]:
    """Returns the uncancelled events on that day in the brain's zone, earliest first.

    One that began on an earlier day counts as lasting all of this one.
    """
    return with_attendees(brain, events_between(brain, day, day))


def events_between(brain: Brain, first: date, last: date) -> list[Event]:
    """As `events_on` for each of these days, but without the attendees."""
    if first.year == MINYEAR or last.year == MAXYEAR:  # the days around them don't exist
        return []
    memory, days = brain.memory, [first + n * DAY for n in range((last - first).days + 1)]
    mornings = [datetime.combine(day, time(), brain.zone) for day in days]
    months = {day.month for day in (first - 2 * DAY, *days, last + DAY)}
    found = memory.together(
        partial(memory.lasting_until, first - DAY, LASTING),
        partial(memory.recurring, first - DAY, months),
        lambda: memory.each(partial(records_of, brain), memory.each(memory.held_on, days)),
    )
    events = events_of(brain, chain(*found), mornings[0], mornings[-1] + DAY)
    on_each_day = (
        one if one.start >= morning else replace(one, start=morning, all_day=True)
        for morning in mornings
        for one in events
        if one.start.date() == morning.date() or one.start < morning < one.end - OVERNIGHT
    )
    return sorted(on_each_day, key=lambda one: one.start)


def events_of(
    brain: Brain, sources: Iterable[Source], since: datetime, until: datetime, keep: slice = slice(None)
) -> list[Event]:
    """Returns what these sources have between two moments, uncancelled and earliest first.

    `keep` picks among the dates of each series.
    """
    standing = {one.id: one for one in sources if one.live and not one.cancelled}.values()
    times = [(one, *_times(brain, one, one.ends), "") for one in standing if one.ends]
    for source, series in ((one, one.series) for one in standing if one.series):
        times += [
            (source, start, _end(series, start), origin_id(brain, key_of_date(series, start)))
            for start in list(starts(series, since - series.length, until, brain.zone))[keep]
        ]
    times = [one for one in times if one[1] < until and one[2] >= since]
    taken, pages = brain.memory.both(
        partial(_taken, brain, [origin for *_, origin in times if origin]),
        partial(brain.memory.pages, [source.page for source, *_ in times]),
    )
    events = (
        Event(
            pages[one.page],
            one,
            start.astimezone(brain.zone),
            end.astimezone(brain.zone),
            (one.series or one).all_day,
        )
        for one, start, end, origin in times
        if one.page in pages and origin not in taken
    )
    return sorted(events, key=lambda one: one.start)


def with_attendees(brain: Brain, events: Sequence[Event]) -> list[Event]:
    found = brain.memory.together(*(partial(_attendees, brain, one.source) for one in events))
    return [replace(one, attendees=people) for one, people in zip(events, found, strict=True)]


def mark_attended(brain: Brain, now: datetime) -> int:
    """Marks the invitees of meetings that have begun as attendees. Returns the number of meetings."""
    count = 0
    while begun := attend(brain, brain.memory.awaited(BATCH), now):
        run_steps(brain, begun, QUICK_STEPS)
        count += len(begun)
    return count


def _times(brain: Brain, source: Source, ends: datetime) -> tuple[datetime, datetime]:
    if source.all_day:
        return datetime.combine(source.said, time(), brain.zone), datetime.combine(ends, time(), brain.zone)
    return source.said, ends


def _end(series: Series, start: datetime) -> datetime:
    """Whole days end at midnight, and hours are as long on the night when the clocks change."""
    return (start if series.all_day else start.astimezone(UTC)) + series.length


def _taken(brain: Brain, origins: Sequence[str]) -> set[str]:
    """Of these dates of series, those that have a page of their own or were forgotten. No rule gives them.

    A page that only dropped out of a feed has no fingerprint, and leaves its date to the rule.
    """
    memory = brain.memory
    own, forgotten = memory.both(
        lambda: memory.together(*(partial(memory.read_from, origin) for origin in origins)),
        partial(memory.get_many, Tombstone, origins),
    )
    return {*(one.origin for one in own if one and one.content), *forgotten}


def _attendees(brain: Brain, source: Source) -> list[Page]:
    """Returns the people invited to an event, or else those named in its title, without the owner.

    Bare email addresses are looked up again, since they may be known by now.
    """
    ids = list(source.meant.values())
    for addresses in _UNNAMED.findall(source.visible)[:1]:
        found = (parties.by_address(brain, Party(addresses=(one,))) for one in addresses.split(", ")[:50])
        ids += [page.id for page in found if page]
    if not ids and not (source.series or source).all_day:  # "Lunch with Ana Ruiz" invites nobody
        titled = (fact for fact in brain.memory.facts_of(source.id) if fact.quote.startswith(TITLED))
        ids = [id for fact in titled if not fact.hidden_by for id in fact.about]
    people = {page.id: page for page in brain.memory.pages(ids).values() if page.type == "person"}
    return [page for id, page in people.items() if id != OWNER]
