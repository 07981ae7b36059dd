"""Reminders at the time that was asked for, and the lists of promises that are due on a day."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from core.answer.citations import Citations
from core.answer.inquiry import Inquiry
from core.answer.kinds.promise_lists import Promise, as_they_stand, due_by
from core.answer.plain_text import as_reply
from core.brain import Brain
from core.language.dates.clock import delay_in, time_in
from core.language.requests.segments import Phrasing
from core.memory.records import OWNER, Fact
from core.upkeep.notices.notice import Notice, Occasion

MORNING, EVENING = time(9), time(17)
LATE = timedelta(days=2)  # a laptop that slept for longer leaves it to the digest
DAY = timedelta(days=1)

RECENT = timedelta(days=14)  # what is more overdue than this is counted, and no longer listed every morning


def reminders(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields an occasion for each promise whose reminder is due, or is late by less than LATE."""
    brain, now = inquiry.brain, inquiry.now
    for day in (inquiry.today - n * DAY for n in range(LATE.days, -1, -1)):
        for promise in due_on(brain, day):
            fact, at = promise.fact, reminder_time(promise, brain.zone)
            if at and fact.learned <= at <= now < at + LATE:
                key = f"reminder {fact.source} {fact.span.start} {fact.value} {at.timestamp()}"
                yield Occasion(key, partial(_reminder, inquiry, promise))


def reminder_time(promise: Promise, zone: ZoneInfo) -> datetime | None:
    """Returns when to remind the owner of a promise of theirs that asks for it or gives a time.

    Returns None for other promises, which are left to the digest.
    """
    latest = promise.moved_by or promise.fact
    said = latest.said.astimezone(zone)
    if OWNER not in promise.debtor.ids:
        return None
    if delay := delay_in(latest.quote):
        return (said.astimezone(UTC) + delay).astimezone(zone)
    stated = time_in(latest.quote) or time_in(promise.fact.quote)
    if stated:
        at = datetime.combine(promise.due or said.date(), stated, zone)
        return at if at > said or promise.due else at + DAY
    if not (promise.due and Phrasing(promise.fact.quote).says("to_do")):
        return None
    usual = (datetime.combine(promise.due, hour, zone) for hour in (MORNING, EVENING))
    return next((at for at in usual if at > said), None)


def _reminder(inquiry: Inquiry, promise: Promise) -> Notice:
    voice, citations = inquiry.voice, Citations(inquiry.brain.memory, inquiry.voice)
    line = f"{promise.line(voice, inquiry.today, OWNER)} {citations.mark(*promise.facts)}"
    answer = citations.answer("reminder", [voice("reminder"), line], commitments=[promise.commitment])
    return Notice(as_reply(answer), promise.fact.about, (promise.fact.id,), reminded=promise.fact.id)


def plan_the_day(brain: Brain, now: datetime) -> int:
    """Counts the tasks in the next digest. After noon, that is tomorrow's."""
    return len(tasks_on(brain, (now.astimezone(brain.zone) + timedelta(hours=12)).date())[0])


def tasks_on(brain: Brain, day: date) -> tuple[list[Promise], int]:
    """Returns the promises due or lately overdue, the latest first, and a count of the older ones."""
    due = due_by(brain.memory, day)
    recent = [one for one in due if one.due and day - one.due <= RECENT]
    return sorted(recent, key=lambda one: one.due or day, reverse=True), len(due) - len(recent)


def due_on(brain: Brain, day: date) -> list[Promise]:
    """Returns the open promises that fall due on that day, or were made on it with no date."""
    memory = brain.memory
    found = memory.due_on(day)
    moved = memory.get_many(Fact, [fact.target for fact in found]).values()
    promises = as_they_stand(memory, list({fact.id: fact for fact in (*found, *moved)}.values()))
    return [one for one in promises if one.status == "open" and one.due in (day, None)]
