"""Reminders at the time that was asked for, and the lists of promises that are due on a day."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from core.answer.answer import as_reply
from core.answer.citations import Citations
from core.answer.inquiry import Inquiry
from core.answer.kinds.promise_lists import Promise, as_they_stand, due_by
from core.brain import Brain
from core.language.dates.clock import FIRST_WORKING_HOUR, Clock, clock_in, delay_in
from core.language.requests.segments import Phrasing
from core.memory.records import OWNER, Fact
from core.upkeep.notices.notice import Notice, Occasion

MORNING, EVENING = time(9), time(17)
LATE = timedelta(days=2)  # a laptop that slept for longer leaves it to the digest
DAY = timedelta(days=1)

RECENT = timedelta(days=14)  # what is more overdue than this is counted, and no longer listed every morning


def reminders(inquiry: Inquiry) -> Iterator[Occasion]:
    """Yields an occasion for each promise whose reminder is due, or is late by less than LATE."""
    now = inquiry.now
    for promise, at in reminder_times(inquiry, ahead=1):  # another zone's day may differ
        fact = promise.fact
        if at <= now < at + (DAY / 2 if fact.repeats else LATE):
            key = f"reminder {fact.source} {fact.span.start} {fact.value} {at.timestamp()}"
            yield Occasion(key, partial(_reminder, inquiry, promise))


def reminder_times(inquiry: Inquiry, ahead: int) -> Iterator[tuple[Promise, datetime]]:
    """Yields the reminders of the last few days, and of as many days `ahead`, each with its time."""
    brain = inquiry.brain
    repeating = as_they_stand(brain.memory, brain.memory.repeating())
    for day in (inquiry.today + n * DAY for n in range(-LATE.days - 1, ahead + 1)):
        today = (one for one in repeating if one.fact.repeats and one.fact.repeats.falls_on(day))
        for promise in [*due_on(brain, day), *today]:
            if (at := reminder_time(promise, brain.zone, day)) and promise.fact.learned <= at:
                yield promise, at


def reminder_time(promise: Promise, zone: ZoneInfo, day: date) -> datetime | None:
    """Returns when to remind the owner of a promise of theirs that asks for it or gives a time.

    `day` is the one meant of a promise that repeats. Other promises get None, and are left to the digest.
    """
    latest, fact = promise.moved_by or promise.fact, promise.fact
    said, due = latest.said.astimezone(zone), day if fact.repeats else promise.due
    if OWNER not in promise.debtor.ids:
        return None
    if not fact.repeats and (delay := delay_in(latest.quote)):
        return (said.astimezone(UTC) + delay).astimezone(zone)
    if clock := clock_in(latest.quote) or clock_in(fact.quote):
        return _next_time(clock, due, said)
    if not (due and asks_for_a_reminder(fact.quote)):
        return None
    usual = (datetime.combine(due, hour, zone) for hour in (MORNING, EVENING))
    return next((at for at in usual if at > said), None)


def asks_for_a_reminder(text: str) -> bool:
    return Phrasing(text).says("to_do", "reminds_me")


def _next_time(clock: Clock, due: date | None, said: datetime) -> datetime:
    """The clock time on the due day, or with none the next such time. Midnight ends a day."""
    zone = ZoneInfo(clock.zone) if clock.zone else said.tzinfo
    at = datetime.combine(due or said.astimezone(zone).date(), clock.at, zone)
    if due and (due != said.date() or at > said or not clock.is_bare):
        return (at + DAY * (clock.at == time())).astimezone(said.tzinfo)
    halves = range(-1, 3) if clock.is_bare else (0, 2)
    later = (one for half in halves if (one := at + half * DAY / 2) > said)
    # Nobody means five in the morning by "at 5".
    return next(one for one in later if not clock.is_bare or one.hour >= FIRST_WORKING_HOUR).astimezone(
        said.tzinfo
    )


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
    repeating = as_they_stand(brain.memory, brain.memory.repeating())
    today = [one for one in repeating if one.fact.repeats and one.fact.repeats.falls_on(day)]
    return sorted([*today, *recent], key=lambda one: one.due or day, reverse=True), len(due) - len(recent)


def due_on(brain: Brain, day: date) -> list[Promise]:
    """Returns the open promises that fall due on that day, or were made on it with no date."""
    memory = brain.memory
    found = memory.due_on(day)
    moved = memory.get_many(Fact, [fact.target for fact in found]).values()
    promises = as_they_stand(memory, list({fact.id: fact for fact in (*found, *moved)}.values()))
    return [
        one for one in promises if one.status == "open" and one.due in (day, None) and not one.fact.repeats
    ]
