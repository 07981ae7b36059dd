"""What needs attention: today's meetings, the open promises, and the upkeep's questions."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from starlette.responses import Response

from core.answer.briefs.brief import brief_on
from core.answer.briefs.dossier import voices_of
from core.answer.citations import distinct
from core.answer.filler import without_framing
from core.answer.inquiry import inquire
from core.answer.kinds.promise_lists import Promise, open_with
from core.capture.meetings.agenda import Event, events_on
from core.chat import browser
from core.errors import BadInput
from core.facts.commands import without_commands
from core.language.requests.list_edits import ListEdit
from core.language.voice import voice
from core.memory.records import OWNER, Outcome, Source
from core.upkeep.health import next_step, status, status_lines, troubles
from core.upkeep.open_questions import answer_to, pending_questions, settle
from handlers.web.answers import laid_out
from handlers.web.rendering import redirect
from handlers.web.visiting import Visitor

GLANCE, BRIEFS, QUESTIONS = 6, 4, 2  # how many are shown: of most things, and of these
AHEAD, LATELY = 7, timedelta(days=90)

_OUTCOMES: dict[str, Outcome] = {"done": "done", "dropped": "dropped", "moved": "moved"}


def today(visitor: Visitor) -> Response:
    brain, memory, day = visitor.brain, visitor.brain.memory, visitor.today
    facts = without_framing(memory, without_commands(memory, memory.between(day - LATELY, day, 10 * GLANCE)))
    promises, lately = open_with(memory, []), distinct(facts)[:GLANCE]
    meetings = list(islice(_next_meetings(visitor), GLANCE))
    people = {page.id: page for one in meetings for page in one.attendees}
    inquiry = inquire(brain.without_language_model(), "", visitor.now)  # opening Home must cost nothing
    named = memory.pages(id for fact in facts for id in fact.about if id != OWNER).values()
    return visitor.show(
        "home",
        is_empty=not memory.has_any(Source),
        troubles=troubles(brain, visitor.now),
        meetings=meetings,
        briefs={id: laid_out(brief_on(inquiry, [page])) for id, page in islice(people.items(), BRIEFS)},
        questions=pending_questions(brain, voice())[: QUESTIONS + 1],
        promises=promises[:GLANCE],
        more_promises=len(promises) > GLANCE,
        lately=lately,
        voices=voices_of(memory, lately),
        named=list({page.id: page for page in named if page.handles}.values())[:GLANCE],
    )


def _next_meetings(visitor: Visitor) -> Iterator[Event]:
    seen = set()
    for day in (visitor.today + timedelta(days) for days in range(AHEAD)):
        for event in events_on(visitor.brain, day):
            if event.end > visitor.now and event.id not in seen:
                yield event
            seen.add(event.id)


def listing(visitor: Visitor) -> Response:
    groups: dict[str, list[Promise]] = {"You owe": [], "Owed to you": [], "Between others": []}
    for one in open_with(visitor.brain.memory, []):
        to_me = not one.creditor or one.creditor.id == OWNER
        group = "You owe" if one.debtor.id == OWNER else "Owed to you" if to_me else "Between others"
        groups[group].append(one)
    return visitor.show("promises", groups=groups)


def change(visitor: Visitor) -> Response:
    if not (outcome := _OUTCOMES.get(visitor.field("outcome"))):
        raise BadInput("A promise can be done, moved or dropped.")
    edit = ListEdit(0, outcome, _day(visitor) if outcome == "moved" else None)
    words = f"Moved to {edit.day}" if edit.day else outcome.title()
    message = browser.typed(visitor.holder, visitor.field("form"), words, visitor.now)
    note = browser.change_promise(visitor.brain, message, visitor.field("promise"), edit)
    return redirect(visitor.back("/promises"), did=outcome if note else "nothing", note=note)


def _day(visitor: Visitor) -> date:
    try:
        return date.fromisoformat(visitor.field("day"))
    except ValueError:
        raise BadInput("Choose the day to move it to.") from None


def questions(visitor: Visitor, outcome: str = "", repair: str = "") -> Response:
    pending = pending_questions(visitor.brain, voice())
    return visitor.show("questions", questions=pending, outcome=outcome, repair=repair)


def answer(visitor: Visitor) -> Response:
    """The outcome quotes notes, so it is shown at once and travels in no address."""
    brain, question, choice = visitor.brain, visitor.field("question"), visitor.field("choice")
    outcome = settle(brain, question, choice, visitor.now, voice()).text.removesuffix(voice()("judged"))
    repair = answer_to(brain, question)
    return questions(visitor, outcome.strip(), repair.id if repair else "")


def health(visitor: Visitor) -> Response:
    brain = visitor.brain
    report = status(brain, visitor.now, brain.queues())
    lines = [line.partition(": ") for line in status_lines(report, brain.zone, voice())]
    return visitor.show(
        "health", troubles=report.troubles, next_step=next_step(brain, report, voice()), lines=lines
    )
