"""The promises that a day's digest and reminders are about."""

from datetime import date, datetime, timedelta

from core.brain import Brain
from core.memory.records import Fact
from core.recall.commitments import Promise, as_they_stand, due_by

RECENT = timedelta(days=14)  # what is more overdue than this is counted, and no longer listed every morning


def plan_the_day(brain: Brain, now: datetime) -> int:
    """The number of tasks in the next digest. After noon, that is tomorrow's."""
    return len(tasks_on(brain, (now.astimezone(brain.zone) + timedelta(hours=12)).date())[0])


def tasks_on(brain: Brain, day: date) -> tuple[list[Promise], int]:
    """What is due or lately overdue, the latest first, and how many are older than that."""
    due = due_by(brain.memory, day)
    recent = [one for one in due if one.due and day - one.due <= RECENT]
    return sorted(recent, key=lambda one: one.due or day, reverse=True), len(due) - len(recent)


def due_on(brain: Brain, day: date) -> list[Promise]:
    """The open promises that fall due on that day, or were made on it with no date."""
    memory = brain.memory
    found = memory.due_on(day)
    moved = memory.get_many(Fact, [fact.target for fact in found]).values()
    promises = as_they_stand(memory, list({fact.id: fact for fact in (*found, *moved)}.values()))
    return [one for one in promises if one.status == "open" and one.due in (day, None)]
