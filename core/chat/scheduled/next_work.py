"""After a job, putting its work off until there will be more of it, and waking the work that it has made.

It looks ahead for the times at which a notice may fall due. One that turns out to have nothing costs an idle
tick, and one that is left out would lose a notice.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import get_args

from core.answer.inquiry import Inquiry
from core.capture.meetings.agenda import events_on
from core.memory.heartbeats import PhaseResult
from core.memory.migrations import OLD_MARKS, REREADING, Progress
from core.memory.records import Reviewer
from core.memory.timetable import Timetable
from core.repair.hiding import GRACE
from core.signals import Work
from core.upkeep.notices.digests import SUNDAY_EVENING, days_with_news
from core.upkeep.notices.meeting_notices import AHEAD
from core.upkeep.notices.reminders import DAY, reminder_times
from core.upkeep.preferences import digest_time

CHECK_UP = timedelta(days=30)  # between the rounds of a brain in which nothing changes

FAR, NEAR = 30, 1  # days that it looks ahead
FRESH = timedelta(days=15)  # after a write, each digest may have questions, and each Sunday a synthesis


def rest(timetable: Timetable, inquiry: Inquiry, work: Work, results: Sequence[PhaseResult]) -> None:
    """`inquiry.now` is when the job began. Work that has failed, or is left, stays due."""
    brain, now = inquiry.brain, inquiry.now
    if any(one.done and one.phase == "meetings" for one in results):
        timetable.wake(brain.id, now)
    if not (slot := timetable.slot(brain.id)):
        return
    flagged: list[Work] = [job for job in get_args(Reviewer) if brain.memory.to_review(job, 1)]
    if asleep := [job for job in flagged if slot.due[job] > now]:
        timetable.wake(brain.id, now, asleep)
    if slot.held.get(work, now) > now or work in flagged or any(one.error or one.left for one in results):
        return
    if work == "tick":
        until = _next_notice(inquiry, slot.held.get("enrich"))
    else:
        until = min([*(_eves if work == "enrich" else _nights)(inquiry), now + CHECK_UP])
    timetable.put_off(brain.id, work, until, now)


def _eves(inquiry: Inquiry) -> Iterator[datetime]:
    """The day before the next meeting whose people haven't been looked up yet."""
    for day in (inquiry.today + timedelta(days) for days in range(2, CHECK_UP.days + 2)):
        if events_on(inquiry.brain, day):
            yield datetime.combine(day - timedelta(1), time(), inquiry.brain.zone)
            return


def _nights(inquiry: Inquiry) -> Iterator[datetime]:
    memory = inquiry.brain.memory
    if any(memory.state(Progress, one).after is not None for one in (OLD_MARKS, REREADING)):
        yield inquiry.now
    yield from (one.at + GRACE for one in memory.erasable())
    yield from (one.expires for one in memory.expired(inquiry.now + CHECK_UP, 1) if one.expires)


def _next_notice(inquiry: Inquiry, written: datetime | None) -> datetime:
    """`written` is about when the brain was last written to."""
    is_fresh = written is not None and inquiry.now - written < FRESH
    ahead = NEAR if is_fresh else FAR
    coming = (at for at in _times(inquiry, ahead + 1, is_fresh) if at > inquiry.now)
    return min([*coming, inquiry.now + ahead * DAY])


def _times(inquiry: Inquiry, ahead: int, is_fresh: bool) -> Iterator[datetime]:
    brain, days = inquiry.brain, [inquiry.today + n * DAY for n in range(-1, ahead + 1)]
    yield from (at for _, at in reminder_times(inquiry, ahead))
    mornings: set[date] = set(days if is_fresh else days_with_news(inquiry, days))
    for day in days:
        for event in events_on(brain, day):
            mornings.add(day)
            yield from (event.start - AHEAD, event.start, event.end)
        if is_fresh and day.isoweekday() == 7:
            yield datetime.combine(day, SUNDAY_EVENING, brain.zone)
    morning = digest_time(brain)
    yield from (datetime.combine(day, morning, brain.zone) for day in mornings)
