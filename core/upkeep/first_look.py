"""What a brain is worth after its first import: who matters, what is ahead, and what seems open."""

from collections import Counter
from datetime import date, datetime, timedelta

from core.answer.kinds.promise_lists import as_they_stand
from core.answer.writers.attribution import undated_title
from core.brain import Brain
from core.capture.meetings.agenda import events_on
from core.language.voice import voice
from core.memory.records import OWNER, Page
from core.values import Frozen

STATE = "first-look"
FACTS, AHEAD, SHOWN, FEWEST = 3000, 14, 5, 3  # the newest that are read; days; lines; people


class _Shown(Frozen):
    day: date | None = None


def first_look(brain: Brain, now: datetime) -> str:
    """Written once, when the brain first knows a few people. Empty at any other time."""
    memory, say, today = brain.memory, voice(), now.astimezone(brain.zone).date()
    if memory.state(_Shown, STATE).day or len(people := _most_in_touch(brain, today)) < FEWEST:
        return ""
    memory.set_state(STATE, _Shown(day=today))
    days = (today + timedelta(n) for n in range(AHEAD))
    events = {
        one.id: one for day in days for one in events_on(brain, day) if one.end > now and not one.all_day
    }
    meetings = list(events.values())[:SHOWN]
    promises = as_they_stand(memory, memory.open_promises(limit=10 * SHOWN))
    promises.sort(key=lambda one: not (one.due and one.due >= today))
    sections = {
        "first_people": [say.listed(page.title for page in people)],
        "first_meetings": [
            f"{say.date(one.start.date())} {one.start:%H:%M}  {undated_title(one.page)}" for one in meetings
        ],
        "first_open": [one.line(say, today, OWNER) for one in promises[:SHOWN]],
    }
    blocks = [
        "\n".join([say(heading), *(f"• {line}" for line in lines)])
        for heading, lines in sections.items()
        if lines
    ]
    to_meet = [page for one in meetings for page in one.attendees if page in people] or people
    return "\n\n".join([*blocks, say("first_try", name=to_meet[0].title)])


def _most_in_touch(brain: Brain, today: date) -> list[Page]:
    """The people in the most notes, mails and meetings of late."""
    pairs = {(id, fact.source) for fact in brain.memory.between(date.min, today, FACTS) for id in fact.about}
    counts = Counter(id for id, _ in sorted(pairs))
    pages = brain.memory.pages(id for id, _ in counts.most_common(10 * SHOWN)).values()
    return list({one.id: one for one in pages if one.type == "person" and one.id != OWNER}.values())[:SHOWN]
