"""The brief before a meeting, and the prompt for notes after it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial

from core.answer.answer import as_reply
from core.answer.briefs.brief import brief_on
from core.answer.inquiry import Inquiry, inquire
from core.answer.routes import ask
from core.answer.writers.attribution import undated_title
from core.capture.meetings.agenda import Event, events_on
from core.capture.meetings.meeting import records_of
from core.capture.spending import metered
from core.facts.name_context import name_of
from core.memory.records import Page, Source
from core.replies import Reply
from core.upkeep.notices.notice import Notice, Occasion

AHEAD = timedelta(minutes=30)
STILL_FRESH = timedelta(hours=3)  # after a meeting's end
ATTENDEES = 6  # more get no brief of their own
MENTIONS = 20


def briefs(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields an occasion for each meeting that starts soon. A moved one is briefed at its new time too."""
    for event in _around(inquiry, AHEAD):
        if event.start - AHEAD <= inquiry.now < event.start:
            yield Occasion(
                f"brief {event.page.id} {event.start.timestamp()}", partial(_brief, inquiry, event)
            )


def prompts(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields an occasion to ask for notes on each meeting that has just ended."""
    for event in _around(inquiry, -timedelta(hours=12)):
        if event.end <= inquiry.now < event.end + STILL_FRESH:
            yield Occasion(f"prompt {event.id}", partial(_prompt, inquiry, event))


def _around(inquiry: Inquiry, reach: timedelta) -> list[Event]:
    days = {inquiry.today, (inquiry.now + reach).astimezone(inquiry.brain.zone).date()}
    return [event for day in sorted(days) for event in events_on(inquiry.brain, day) if not event.all_day]


def _brief(inquiry: Inquiry, event: Event) -> Notice | None:
    if not (known := [person for person in event.attendees if _notes_on(inquiry, person)][:ATTENDEES]):
        return None
    names = inquiry.voice.listed(person.title for person in known)
    question = inquiry.voice("brief_question", names=names, title=undated_title(event.page))
    asked = inquire(
        metered(inquiry.brain, inquiry.now), question, inquiry.now, about=[one.id for one in known]
    )
    answer = ask(
        replace(asked, named={name_of(one): [one] for one in known}), lambda _: brief_on(inquiry, known)
    )
    heading = inquiry.voice("meeting_soon", time=f"{event.start:%H:%M}", title=undated_title(event.page))
    reply = as_reply(answer).led_by(f"{heading}\n\n")
    return Notice(reply, tuple(page.id for page in known), tuple(fact.id for fact in answer.facts[:MENTIONS]))


def _prompt(inquiry: Inquiry, event: Event) -> Notice | None:
    """Writes the request for notes on a meeting. None if it had no attendees, or has notes already."""
    people, voice = event.attendees[:ATTENDEES], inquiry.voice
    has_records = any(not (source.ends or source.series) for source in records_of(inquiry.brain, event.page))
    if not people or has_records:
        return None
    if any(note.said >= event.start for person in people for note in _notes_on(inquiry, person)):
        return None
    names = voice.listed(person.title for person in people)
    text = voice("meeting_over", title=undated_title(event.page), names=names)
    return Notice(Reply(intent="reminder", text=text), tuple(person.id for person in people))


def _notes_on(inquiry: Inquiry, person: Page) -> list[Source]:
    """Returns the sources that lately mention somebody, other than the calendar's own entries."""
    memory = inquiry.brain.memory
    facts = [*memory.timeline_until(person, inquiry.today, MENTIONS), *memory.open_promises(person, 1)]
    return [
        one
        for one in memory.get_many(Source, [fact.source for fact in facts]).values()
        if one.form != "event"
    ]
